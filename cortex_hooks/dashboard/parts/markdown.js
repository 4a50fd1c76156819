// A note's body, from the server's tree. Only these tags are made, and only a link has attributes.

import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { noteLink } from "./widgets.js";

const TAGS = new Set(
  "p em strong s code pre ul ol li blockquote hr br table thead tbody tr th td".split(" "));

export function markdown(nodes) {
  return nodes.map((node) => {
    if (typeof node === "string") return node;
    const children = markdown(node.children);
    if (node.tag === "wikilink") {
      return node.note
        ? noteLink(node.note, children, "a.wikilink")
        : h("span.wikilink.broken", { title: t("note.unwritten") }, children);
    }
    if (node.tag === "a" && /^https?:\/\//i.test(node.href)) {
      const safely = { target: "_blank", rel: "noopener noreferrer" };
      return h("a", { href: node.href, title: node.href, ...safely }, children);
    }
    if (/^h[1-6]$/.test(node.tag)) return h(node.tag < "h3" ? "h3" : "h4", children);
    return h(TAGS.has(node.tag) ? node.tag : "span", children);
  });
}
