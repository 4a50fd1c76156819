// The server's graph as bodies to lay out: notes, then the ghosts that broken links lead to.

import { findGroups } from "./groups.js";

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const SPACING = 16, LONGEST_LABEL = 26, SMALLEST_MAINLAND = 6, STAGE_MS = 4;

/** Made in stages, between which the page goes on. Nodes of `before` keep their places. */
export async function build(data, before) {
  const pause = pacer();
  const ghosts = data.ghosts.map(({ title, from }) =>
    ({ id: `[[${title}]]`, title, backlinks: from.length }));
  const nodes = [...data.nodes, ...ghosts].map((note, n) => body(note, n, n >= data.nodes.length));
  await pause();
  const broken = data.ghosts.flatMap(({ from }, n) => from.map((i) => [i, data.nodes.length + n]));
  const edges = connect(nodes, [...(data.alike ?? data.edges), ...broken]);
  const groups = await findGroups(nodes, pause);
  await pause();
  for (const members of groups) {
    const isIsland = members.length < SMALLEST_MAINLAND
      && members.every((node) => node.near.every((other) => other.group === node.group));
    for (const node of members) node.isIsland = isIsland;
  }
  place(groups, before?.byId);
  const weight = (node) => node.backlinks + (node.isGhost ? 1.5 : 0);
  const ranked = nodes.toSorted((a, b) => weight(b) - weight(a));
  const byId = new Map(nodes.map((node) => [node.id, node]));
  await pause();
  return { nodes, edges, byId, ranked, isAlike: Boolean(data.alike) };
}

/** A function that waits for the next frame, once enough of this one has been used. */
function pacer() {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < STAGE_MS) return;
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    since = performance.now();
  };
}

/** Every field is here from the start, which keeps the loops over thousands of them fast. */
function body(note, index, isGhost) {
  const { id, title, backlinks, kind, heat, health, dated, dated_by, current } = note;
  return {
    id, title, backlinks, kind, heat, health, dated, dated_by, current, index, isGhost,
    radius: isGhost ? 4.5 : Math.min(3.5 + 2.4 * Math.sqrt(backlinks), 22),
    x: NaN, y: NaN, vx: 0, vy: 0, sx: NaN, sy: NaN, sr: NaN, near: [], group: 0,
    isHeld: false, isIsland: false, isInView: false,
    colour: null, label: null, labelWidth: null, words: null,
  };
}

function connect(nodes, pairs) {
  const edges = [], known = new Set();
  for (const [a, b] of pairs) {
    const key = Math.min(a, b) * nodes.length + Math.max(a, b);
    if (a === b || known.has(key)) continue;
    known.add(key);
    edges.push([nodes[a], nodes[b]]);
    nodes[a].near.push(nodes[b]);
    nodes[b].near.push(nodes[a]);
  }
  return edges;
}

/** Those whose title or id holds every word, the most linked first. */
export function matching(model, text) {
  const words = plain(text).split(/\s+/);
  return model.ranked.filter((node) => {
    node.words ??= plain(`${node.title} ${node.id}`);
    return words.every((word) => node.words.includes(word));
  });
}

/** Without case or accents. */
function plain(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

/** A title that is too long gives way to the file's name, if that is short, or is cut. */
export function labelOf({ id, title }) {
  const name = id.slice(id.lastIndexOf("/") + 1), letters = [...title];
  if (letters.length <= LONGEST_LABEL) return title;
  if (name.length <= LONGEST_LABEL && /\p{L}{3}/u.test(name)) {
    return name.replace(/[-_]/g, " ").replace(/^./u, (first) => first.toUpperCase());
  }
  return `${letters.slice(0, LONGEST_LABEL).join("").replace(/[\s,:;]+\S{0,9}$/, "")}…`;
}

/** Groups start apart, on a spiral, which spares the layout most of its untangling. */
function place(groups, before) {
  const spiral = (turn, room) => [Math.cos, Math.sin].map(
    (axis) => SPACING * Math.sqrt(room + 0.5) * axis(turn * GOLDEN_ANGLE));
  let placed = 0;
  groups.forEach((members, rank) => {
    const [x, y] = spiral(rank, rank ? placed + members.length / 2 : 0);
    members.forEach((node, n) => {
      const [dx, dy] = spiral(n, n / 2);
      const old = before?.get(node.id);
      const friend = node.near.map((other) => before?.get(other.id)).find(Boolean);
      node.x = old?.x ?? (friend?.x ?? x) + dx;
      node.y = old?.y ?? (friend?.y ?? y) + dy;
    });
    placed += members.length;
  });
}
