// A unified diff, with the changed part of a changed line marked.

import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";

const TAGS = { "+": "ins", "-": "del" };

export function diff(text) {
  const lines = text.replace(/\n$/, "").split("\n");
  let isInHunk = false;
  const rows = lines.map((line, n) => {
    if (line.startsWith("diff --git ")) {
      isInHunk = false;
      return h("span.file", line.match(/^diff --git a\/(.*) b\//)?.[1] ?? line);
    }
    if (line.startsWith("@@")) {
      const gap = isInHunk && h("span", "⋯");
      isInHunk = true;
      return gap;
    }
    if (!isInHunk) return line.startsWith("rename to ") && h("ins", h("i", "→"), line.slice(10));
    const twin = { "-": lines[n + 1], "+": lines[n - 1] }[line[0]];
    const isEdit = twin?.[0] === { "-": "+", "+": "-" }[line[0]] && twin;
    const content = isEdit ? marked(line.slice(1), twin.slice(1)) : line.slice(1);
    return h(TAGS[line[0]] ?? "span", h("i", line[0]), content);
  });
  return h("div.diff", { tabindex: 0, role: "group", "aria-label": t("repairs.diff") }, rows);
}

function marked(line, twin) {
  const [ours, theirs] = [line, twin].map((text) => text.split(/([^\p{L}\p{N}])/u));
  const most = Math.min(ours.length, theirs.length);
  let head = 0, tail = 0;
  while (head < most && ours[head] === theirs[head]) head++;
  while (head + tail < most && ours.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const part = (from, to) => ours.slice(from, to).join(""), end = ours.length - tail;
  return [part(0, head), h("mark", part(head, end)), part(end)];
}
