// Elements from plain values. A string is always text: nothing here parses HTML.

const SVG = "http://www.w3.org/2000/svg";

/** h("a.chip", { href }, "text"). `onclick` listens; `vars` sets CSS variables. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return dress(document.createElement(tag), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return dress(document.createElementNS(SVG, tag), classes, rest);
}

/** Replace the children. Focus and open <details> carry over to those with the same `data-key`. */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  const open = [...element.querySelectorAll("details[open] > [data-key]")];
  element.replaceChildren();
  append(element, children);
  const twin = (old) => element.querySelector(`[data-key="${CSS.escape(old.dataset.key ?? "")}"]`);
  for (const summary of open) twin(summary)?.parentElement.setAttribute("open", "");
  if (focused) (twin(focused) ?? element.closest("[tabindex]"))?.focus({ preventScroll: true });
  return element;
}

function dress(element, classes, rest) {
  element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "vars") {
      for (const [key, one] of Object.entries(value)) element.style.setProperty(`--${key}`, one);
    } else if (name.startsWith("aria-")) element.setAttribute(name, value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  append(element, rest);
  return element;
}

function append(element, children) {
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child);
  }
}
