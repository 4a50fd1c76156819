// Groups of nodes that are tied to each other more than chance would have it (Louvain's method).

const LEVELS = 3, ROUNDS = 5;

/** Gives each node its `group`, a rank by size, and returns the groups, the largest first. */
export async function findGroups(nodes, pause) {
  let groups = nodes.map((node) => [node]);
  for (let level = 0; level < LEVELS; level++) {
    await pause();
    groups = joined(groups);
  }
  groups.sort((a, b) => b.length - a.length);
  number(groups);
  return groups;
}

function number(groups) {
  groups.forEach((members, rank) => members.forEach((node) => (node.group = rank)));
}

/** Each part moves, as a whole, to the neighbouring group where it fits best. */
function joined(parts) {
  number(parts);
  const ends = parts.map((members) => members.flatMap((node) => node.near.map((o) => o.group)));
  const home = parts.map((_, part) => part), degrees = ends.map((list) => list.length);
  const total = degrees.reduce((sum, degree) => sum + degree, 0);
  const ties = new Int32Array(parts.length);
  for (let round = 0; round < ROUNDS; round++) {
    ends.forEach((others, part) => {
      const gain = (group) => ties[group] - (degrees[group] * others.length) / total;
      let best = home[part];
      degrees[best] -= others.length;
      for (const other of others) if (other !== part) ties[home[other]]++;
      for (const other of others) if (gain(home[other]) > gain(best)) best = home[other];
      for (const other of others) ties[home[other]] = 0;
      degrees[(home[part] = best)] += others.length;
    });
  }
  return [...Map.groupBy(parts, (_, part) => home[part]).values()].map((some) => some.flat());
}
