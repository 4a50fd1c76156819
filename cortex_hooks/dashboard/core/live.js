// Polls /api/activity while the tab is visible, and tells the pages what has changed.

import { get } from "./api.js";
import { emit } from "./events.js";

const PAUSES = { live: 1000, away: 2000, limited: 5000, expired: 5000 };
const STATUSES = { 0: "away", 401: "expired", 502: "away", 503: "away", 504: "away" };
const PATIENCE = 15000;
const BLIND_REFRESH = 60000; // for a token that may not poll
const MOST_RECALLS = 200;

/** `recalls` has the newest first, and is null before the first answer. */
export const live = { status: "connecting", error: null, recalls: null, review: null };

let timer, marks, round = 0, refreshedAt = Date.now();

/** Start again from nothing, as for another project. */
export function follow() {
  Object.assign(live, { error: null, recalls: null, review: null });
  marks = null;
  poll();
}

async function poll() {
  clearTimeout(timer);
  const mine = ++round;
  if (document.hidden && live.recalls) return;
  // A server that was away may have come back with another history.
  const after = live.error ? 0 : (live.recalls?.[0]?.id ?? 0);
  const news = await get("activity", { after }, AbortSignal.timeout(PATIENCE)).catch((e) => e);
  if (mine !== round) return;
  const before = { ...live };
  live.error = news instanceof Error ? news : null;
  live.status = live.error ? (STATUSES[news.status] ?? "limited") : "live";
  timer = setTimeout(poll, PAUSES[live.status]);
  if (!live.error) take(news, after);
  const isSame = live.status === before.status && live.error?.message === before.error?.message;
  if (!isSame || (live.recalls && !before.recalls)) emit("status");
  if (isCutOff(before) && !isCutOff(live)) emit("back");
  if (live.status === "limited" && Date.now() - refreshedAt > BLIND_REFRESH) {
    refreshedAt = Date.now();
    emit("notes");
  }
}

export function isCutOff({ status }) {
  return status === "away" || status === "expired";
}

function take(news, after) {
  const before = marks;
  live.recalls = [...news.recalls, ...(after ? live.recalls : [])].slice(0, MOST_RECALLS);
  live.review = news.review;
  marks = { recalls: live.recalls[0]?.id, notes: news.version, review: news.review?.at };
  for (const name in before) if (before[name] !== marks[name]) emit(name);
}

document.addEventListener("visibilitychange", poll);
