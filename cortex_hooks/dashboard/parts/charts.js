// Charts. Each has its figures as text too.

import { h, svg } from "../core/dom.js";
import { number } from "../core/i18n.js";

const clamp = (share) => Math.min(Math.max(share, 0), 1);

export function meter(share, colour = "accent") {
  const vars = { share: clamp(share), colour: `var(--${colour})` };
  return h("span.meter", { vars, "aria-hidden": true });
}

/** Rows of [label, value, colour, text]. */
export function bars(rows, most = Math.max(...rows.map((row) => row[1]), 1)) {
  return h("div.bars", rows.map(([label, value, colour, text = number(value)]) =>
    [h("span", [label]), meter(value / most, colour), h("b", text)]));
}

/** Parts of one whole, each [value, colour]. */
export function stack(parts) {
  return h("div.stack", { "aria-hidden": true }, parts.filter(([value]) => value > 0).map(
    ([value, colour]) => h("i", { vars: { grow: value, colour: `var(--${colour})` } })));
}

/** Points are [value, what it says when pointed at]. */
export function columns(label, points, colour = "accent") {
  const most = Math.max(...points.map(([value]) => value), 1);
  const attributes = { role: "img", "aria-label": label, vars: { colour: `var(--${colour})` } };
  return h("div.columns", attributes, points.map(([value, title]) =>
    h("i", { title, "data-zero": !value, vars: { share: value / most } })));
}

/** Points as for `columns`, evenly spaced, on a scale from `low` to `high`. */
export function line(label, points, low, high) {
  const x = (n) => (points.length > 1 ? (100 * n) / (points.length - 1) : 100);
  const y = (value) => 100 - (100 * (value - low)) / (high - low);
  const steps = points.map(([value], n) => `L${x(n)} ${y(value)}`);
  const path = `M0 ${y(points[0][0])}${steps.join("")}`;
  const drawing = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
    svg("path.area", { d: `${path}V100H0z` }), svg("path.stroke", { d: path }));
  const dots = points.map(([value, title], n) =>
    h("i", { title, vars: { x: `${x(n)}%`, y: `${y(value)}%` } }));
  const scale = h("div.scale", [high, (high + low) / 2, low].map((v) => h("span", number(v))));
  const plot = h("div.plot", { "data-dense": points.length > 30 }, drawing, dots);
  return h("div.line", { role: "img", "aria-label": label }, scale, plot);
}

export function ring(score, colour, label) {
  const circle = { cx: 50, cy: 50, r: 44, pathLength: 100 };
  const drawing = svg("svg", { viewBox: "0 0 100 100", "aria-hidden": true },
    svg("circle", circle), svg("circle.arc", { ...circle, "stroke-dasharray": `${score} 100` }));
  const vars = { colour: `var(--${colour})` };
  return h("div.ring", { vars }, drawing, h("strong", number(score)), h("small", label));
}
