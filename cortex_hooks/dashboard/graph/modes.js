// The ways to colour the graph. Each gives a node's class, and each class a colour and a label.

import { t, term } from "../core/i18n.js";
import { kindColour } from "../parts/widgets.js";
import { labelOf } from "./model.js";

const AGES = [["week", 7], ["month", 30], ["quarter", 91], ["year", 365], ["older", Infinity]];
const HUES = 8;

const among = (names, colour, label) => (name) =>
  ({ name, colour: colour(name), label: label(name), order: names.indexOf(name) });

const tier = among(["hot", "warm", "cold"], (name) => name, (name) => t(`tier.${name}`));
const span = among(AGES.map(([name]) => name), (name) => `age-${name}`, (n) => t(`span.${n}`));
const severity = among(["critical", "warning", "info", "good"], (name) => name,
  (name) => t(`severity.${name}`));

/** [a node's class, that class's looks]. */
export const MODES = {
  links: [
    (node) => node.kind,
    (name) => ({ colour: kindColour(name), label: term("kind", name), order: kindColour(name) }),
  ],
  meaning: [
    (node) => (node.near.length ? node.group : -1),
    (rank, members) => ({
      colour: rank < 0 ? "faint" : `hue-${rank % HUES}`,
      // A group goes by the name of its most linked note. Past the first few, colours repeat.
      label: rank >= 0 && rank < HUES
        && labelOf(members.reduce((a, b) => (b.backlinks > a.backlinks ? b : a))),
      order: rank,
    }),
  ],
  heat: [(node) => (node.heat >= 0.65 ? "hot" : node.heat >= 0.25 ? "warm" : "cold"), tier],
  age: [(node) => AGES.find(([, days]) => Date.now() / 1000 - node.dated < days * 86400)[0], span],
  health: [(node) => node.health ?? "good", severity],
};

/** Gives each node its `colour`, and returns the classes for a legend. */
export function classify(model, mode) {
  const [classOf, looksOf] = MODES[mode];
  const notes = model.nodes.filter((node) => !node.isGhost);
  const classes = [...Map.groupBy(notes, classOf)].map(([name, members]) => {
    const looks = looksOf(name, members);
    for (const node of members) node.colour = looks.colour;
    return { ...looks, size: members.length };
  });
  return classes.filter((one) => one.label).sort((a, b) => (a.order < b.order ? -1 : 1));
}
