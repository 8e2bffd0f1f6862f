// Looking up pending timers. The game looks at only so many between two pulses, so one page may take
// several requests.

import { explain, read, whenBack } from "./api.js";
import { byId, setText, showTable, typed } from "./dom.js";
import { count, letters, scale } from "./format.js";

/**
 * @typedef {{kind: string, deadline: string, late: number, priority: string, paused: boolean,
 *   repeats: boolean, key: string | null, owner: string | null, target: string | null,
 *   tie: string | null, owner_path: string[], held: boolean, effective_time_scale: number, pauses_tie: boolean,
 *   holds_tie: boolean, waiting: boolean}} Timer
 */

const PAGE = 50;
const state = byId("search-state");
const back = typed("search-back", HTMLButtonElement);
const on = typed("search-on", HTMLButtonElement);

/** @type {import("./dom.js").Column<Timer>[]} */
const COLUMNS = [
  ["Kind", (timer) => timer.kind, "text"],
  ["Due on tick", (timer) => (timer.waiting ? "" : BigInt(timer.deadline).toLocaleString("en"))],
  ["Late", (timer) => (timer.late > 0 ? count(timer.late) : "")],
  ["Owner", (timer) => timer.owner ?? ""],
  ["Part", (timer) => timer.owner_path.join(" / "), "text"],
  ["Time scale", (timer) => (timer.effective_time_scale === 1 ? "" : scale(timer.effective_time_scale))],
  ["Target", (timer) => timer.target ?? ""],
  ["Tie", (timer) => timer.tie ?? ""],
  ["Key", (timer) => timer.key ?? ""],
  ["Notes", notes, "text"],
];

/** @param {Timer} timer */
function notes(timer) {
  return [
    timer.priority !== "Ordinary" && "urgent",
    timer.repeats && "repeats",
    timer.waiting && "waiting",
    timer.paused && "paused",
    timer.held && "held",
    timer.pauses_tie && "pauses its tie",
    timer.holds_tie && "holds its tie",
  ]
    .filter(Boolean)
    .join(", ");
}

/** All that the search has found so far. @type {Timer[]} */
let found = [];
/** What to ask for next, unless the search is complete. @type {Record<string, string> | undefined} */
let query;
let typedKind = "";
let page = 0;
let search = new AbortController();

/** It looks for one timer more than the page holds, so that Next never leads to an empty one.
 * @param {number} wanted */
async function showPage(wanted) {
  search.abort();
  search = new AbortController();
  const { signal } = search;
  page = wanted;
  try {
    while (query && !hasNextPage()) {
      showFound();
      /** @type {{timers: Timer[], next: string | null}} */
      const answer = await read(`/page/timers?${new URLSearchParams(query)}`, { signal });
      found.push(...answer.timers);
      query = answer.next ? { ...query, from: answer.next } : undefined;
    }
    showFound();
  } catch (error) {
    if (signal.aborted) return;
    clearTimers();
    setText(state, `The search failed: ${explain(error)}.`);
    whenBack(error, () => setText(state, "The console is back. Look up again."), search.signal);
  }
}

function hasNextPage() {
  return found.length > (page + 1) * PAGE;
}

function showFound() {
  const timers = found.slice(page * PAGE, (page + 1) * PAGE);
  const isLooking = query && !hasNextPage();
  const isForgiven = timers.some(({ kind }) => kind !== typedKind && letters(kind) === letters(typedKind));
  const forgiven = isForgiven ? ` No kind is exactly “${typedKind}”, so case and spaces were ignored.` : "";
  const place = `Page ${page + 1}${hasNextPage() ? "" : ", the last"}. Timers are not in order of firing.`;
  setText(state, isLooking ? `Looking: ${count(found.length)} so far.` : place + forgiven);
  back.disabled = page === 0;
  on.disabled = !hasNextPage();
  showTable("timers", COLUMNS, timers, isLooking ? "" : "No timer matches.");
}

export function clearTimers() {
  search.abort();
  search = new AbortController();
  found = [];
  back.disabled = on.disabled = true;
  state.replaceChildren();
  byId("timers").replaceChildren();
}

export function startTimers() {
  byId("search").addEventListener("submit", (event) => {
    event.preventDefault();
    clearTimers();
    typedKind = typed("search-kind", HTMLInputElement).value;
    query = { kind: typedKind, owner: typed("search-owner", HTMLInputElement).value };
    void showPage(0);
  });
  back.addEventListener("click", () => showPage(page - 1));
  on.addEventListener("click", () => showPage(page + 1));
}
