// notes, review: they have changed. recalls, status: the poll has news. back: the server is again
// within reach. route, language, theme: the reader has changed them.

const bus = new EventTarget();

export function emit(name) {
  bus.dispatchEvent(new Event(name));
}

/** `names` are separated by spaces. Listening ends with `signal`. */
export function on(names, listener, signal) {
  for (const name of names.split(" ")) bus.addEventListener(name, () => listener(), { signal });
}
