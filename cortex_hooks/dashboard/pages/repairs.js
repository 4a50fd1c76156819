// Proposed repairs with their diffs, and those that were applied.

import { get, post } from "../core/api.js";
import { h } from "../core/dom.js";
import { emit } from "../core/events.js";
import { t, term } from "../core/i18n.js";
import { dialog, toast } from "../parts/dialogs.js";
import { diff } from "../parts/diff.js";
import { icon } from "../parts/icons.js";
import { action, panel } from "../parts/panel.js";
import { empty, moment, noteChips, pill, sentence } from "../parts/widgets.js";

export function repairs(signal) {
  return panel({ load: () => get("repairs"), draw, signal, when: "review notes" });
}

function draw({ proposals, applied }) {
  return [
    proposals.length ? h("ul.plain", proposals.map(proposal)) : empty("check", "repairs.empty"),
    applied.length > 0 && [h("h3", t("repairs.applied")), h("ul.plain", applied.map(done))],
  ];
}

function proposal(repair) {
  const label = repair.read_only ? t("repairs.patch") : [icon("check"), t("approve")];
  return h("li.item.repair",
    h("header", h("h3", term("repair", repair.kind)), repair.read_only && pill(t("flag.read-only")),
      action("button.tinted", { "data-key": repair.id }, label, () => approve(repair))),
    h("p.detail", { lang: "en" }, repair.title),
    diff(repair.diff));
}

function done(repair) {
  const undo = action("button", { "data-key": `undo ${repair.id}` }, t("undo"), async () => {
    await post("undo", { name: repair.id });
    toast(t("undo.done"));
    emit("review");
  });
  return h("li.item.applied",
    h("header", h("h3", term("repair", repair.kind)),
      repair.can_be_undone ? undo : pill(t("repairs.final"))),
    h("footer", noteChips(repair.notes), h("small", moment(repair.at))));
}

async function approve(repair) {
  if (repair.kind === "redact" && !repair.read_only) {
    const warning = h("p", t("redact.text", { id: repair.notes[0] }));
    if (!(await dialog(t("redact"), warning, t("redact.yes")))) return;
  }
  const result = await post("approve", { name: repair.id });
  if (result.patch) return void showPatch(result);
  toast(t("approve.done"));
  emit("review");
}

async function showPatch({ id, patch, root }) {
  const file = `cortex-${id}.patch`;
  const address = URL.createObjectURL(new Blob([patch], { type: "text/x-diff" }));
  const text = h("pre", { tabindex: 0 }, patch);
  async function copy({ currentTarget: button }) {
    const isCopied = await navigator.clipboard?.writeText(patch).then(() => true, () => false);
    if (!isCopied) getSelection().selectAllChildren(text);
    button.textContent = t(isCopied ? "copy.done" : "copy.selected");
  }
  await dialog(t("patch"), [
    sentence(t("patch.text", { file })), root && h("p", h("code", root)), text,
    h("div.tools", h("button", { onclick: copy }, t("copy")),
      h("a.button.primary", { href: address, download: file }, t("download"))),
  ]);
  URL.revokeObjectURL(address);
}
