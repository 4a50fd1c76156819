// The address: #/PAGE?project=…&note=…, and whatever else a page keeps there.

export function route() {
  const [page, query] = location.hash.slice(2).split("?");
  return { project: "", note: "", ...Object.fromEntries(new URLSearchParams(query)), page };
}

/** This address with some changes. Another page keeps only the project. */
export function href(changes) {
  const now = route();
  const { page, ...rest } = { ...(changes.page ? { project: now.project } : now), ...changes };
  const query = new URLSearchParams(Object.entries(rest).filter(([, value]) => value)).toString();
  return `#/${page}${query && "?"}${query}`;
}

export function go(changes) {
  location.hash = href(changes);
}

/** Change the address without a step in the history. */
export function remember(changes) {
  history.replaceState(null, "", href(changes));
}
