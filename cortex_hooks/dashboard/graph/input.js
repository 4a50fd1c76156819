// Pointer, wheel, fingers and keys on the graph.

import { stillness } from "../core/theme.js";

const CLICK_SLACK = 4, PAN_STEP = 80, DRAG_HEAT = 0.08;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export const ZOOM_STEP = 1.4;

/** `open` is given a node, or null for a click on nothing. `reach` hears of a keyboard step. */
export function listen(stage, { open, reach }) {
  const { canvas, camera } = stage;
  const pointers = new Map();
  let press = null;

  function point(node) {
    if (node === stage.focus) return;
    stage.focus = node;
    canvas.classList.toggle("pointing", Boolean(node));
    stage.redraw();
  }

  function release(event) {
    pointers.delete(event.pointerId);
    const held = stage.model?.byId.get(press?.id);
    if (held) held.isHeld = false;
    if (press && !press.hasMoved && event.type === "pointerup") {
      point(null);
      open(held ?? null);
    }
    press = null;
  }

  canvas.addEventListener("pointerdown", ({ pointerId, offsetX: x, offsetY: y, button }) => {
    if (button) return;
    canvas.setPointerCapture(pointerId);
    pointers.set(pointerId, { x, y });
    if (pointers.size === 1) press = { x, y, id: stage.nodeAt(x, y)?.id, hasMoved: false };
  });

  canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    const last = pointers.get(pointerId);
    if (!last) return point(stage.nodeAt(x, y));
    if (press && !press.hasMoved && Math.hypot(x - press.x, y - press.y) < CLICK_SLACK) return;
    if (press) press.hasMoved = true;
    pointers.set(pointerId, { x, y });
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    const held = stage.model?.byId.get(press?.id);
    if (other) {
      const span = (from) => Math.hypot(from.x - other.x, from.y - other.y) || 1;
      camera.scale(span({ x, y }) / span(last), other.x, other.y);
    } else if (held) {
      Object.assign(held, camera.toWorld(x, y), { isHeld: true });
      camera.pan(0, 0);
      if (!stillness.matches) stage.layout.warm(DRAG_HEAT);
    } else camera.pan(x - last.x, y - last.y);
    stage.moved();
  });

  canvas.addEventListener("pointerup", release);
  canvas.addEventListener("pointercancel", release);
  canvas.addEventListener("pointerleave", () => point(null));
  canvas.addEventListener("blur", () => point(null));

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    camera.scale(Math.exp(-pixels / 500), event.offsetX, event.offsetY);
    stage.moved();
  }, { passive: false });

  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !stage.model) return;
    const arrow = ARROWS[event.key], from = stage.focus ?? stage.selected;
    const zoom = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP }[event.key];
    if (arrow && event.shiftKey) {
      camera.pan(-arrow[0] * PAN_STEP, -arrow[1] * PAN_STEP);
      stage.moved();
    } else if (arrow) {
      const next = from ? toward(stage.model.nodes, from, arrow) : stage.model.ranked[0];
      if (next) point(next), stage.follow(next.id), reach(next);
    } else if (zoom) camera.scale(zoom), stage.moved();
    else if (event.key === "0") stage.follow("all");
    else if (event.key === "Enter" && from) open(from);
    else return;
    event.preventDefault();
  });
}

/** The nearest node in a direction; one that lies off to the side counts as farther. */
function toward(nodes, from, [dx, dy]) {
  let found = null, least = Infinity;
  for (const node of nodes) {
    const ahead = (node.x - from.x) * dx + (node.y - from.y) * dy;
    const cost = ahead + 2 * Math.abs((node.x - from.x) * dy - (node.y - from.y) * dx);
    if (ahead > 0 && cost < least) [found, least] = [node, cost];
  }
  return found;
}
