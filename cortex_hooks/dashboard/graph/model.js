// The server's graph as bodies to lay out: notes, then the ghosts that broken links lead to.

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const SPACING = 16, ROUNDS = 8;

/** Nodes that were in `before` keep their places. */
export function build(data, byMeaning, before) {
  const ghosts = data.ghosts.map(({ title, from }) =>
    ({ id: `[[${title}]]`, title, isGhost: true, backlinks: from.length, from }));
  const nodes = [...data.nodes, ...ghosts].map((node, index) => ({
    ...node, index, x: NaN, y: NaN, vx: 0, vy: 0, isHeld: false, near: [],
    radius: node.isGhost ? 4 : Math.min(3.5 + 2.1 * Math.sqrt(node.backlinks), 22),
    words: plain(`${node.title} ${node.id}`),
  }));
  const broken = ghosts.flatMap(({ from }, n) => from.map((one) => [one, data.nodes.length + n]));
  const pairs = [...((byMeaning && data.alike) || data.edges), ...broken];
  const edges = [];
  const known = new Set();
  for (const [a, b] of pairs) {
    const key = Math.min(a, b) * nodes.length + Math.max(a, b);
    if (a === b || known.has(key)) continue;
    known.add(key);
    edges.push([nodes[a], nodes[b]]);
    nodes[a].near.push(nodes[b]);
    nodes[b].near.push(nodes[a]);
  }
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const groups = communities(nodes);
  place(groups, before?.byId);
  const ranked = nodes.toSorted((a, b) => b.backlinks - a.backlinks);
  return { nodes, edges, byId, groups, ranked };
}

/** Without case or accents. */
export function plain(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

/** Each node joins the group that it is tied to more than chance would have it. Largest first. */
function communities(nodes) {
  const group = nodes.map((node) => node.index);
  const degrees = nodes.map((node) => node.near.length);
  const total = degrees.reduce((sum, degree) => sum + degree, 0);
  const ties = new Int32Array(nodes.length);
  for (let round = 0; round < ROUNDS; round++) {
    for (const { index, near } of nodes) {
      degrees[group[index]] -= near.length;
      for (const other of near) ties[group[other.index]]++;
      let best = -Infinity;
      for (const other of near) {
        const theirs = group[other.index];
        const gain = ties[theirs] - (degrees[theirs] * near.length) / total;
        if (gain > best) (best = gain), (group[index] = theirs);
      }
      for (const other of near) ties[group[other.index]] = 0;
      degrees[group[index]] += near.length;
    }
  }
  const groups = [...Map.groupBy(nodes, (node) => group[node.index]).values()];
  groups.sort((a, b) => b.length - a.length);
  groups.forEach((members, rank) => members.forEach((node) => (node.group = rank)));
  return groups;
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
