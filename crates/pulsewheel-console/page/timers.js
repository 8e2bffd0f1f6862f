// Looking up pending timers. The game looks at only so many between two pulses, so one page may take
// several requests.

import { explain, read } from "./api.js";
import { byId, setText, showTable, typed } from "./dom.js";
import { count, scale } from "./format.js";

/**
 * @typedef {{kind: string, deadline: string, late: number, priority: string, paused: boolean,
 *   repeats: boolean, key: string | null, owner: string | null, target: string | null,
 *   tie: string | null, owner_path: string[], held: boolean, time_scale: number, pauses_tie: boolean,
 *   holds_tie: boolean, waiting: boolean}} Timer
 */

const PAGE = 50;
const back = typed("search-back", HTMLButtonElement);
const on = typed("search-on", HTMLButtonElement);

/** @type {import("./dom.js").Column<Timer>[]} */
const COLUMNS = [
  ["Kind", (timer) => timer.kind, "text"],
  ["Due on tick", (timer) => (timer.waiting ? "" : BigInt(timer.deadline).toLocaleString("en"))],
  ["Late", (timer) => (timer.late > 0 ? count(timer.late) : "")],
  ["Owner", (timer) => timer.owner ?? ""],
  ["Part", (timer) => timer.owner_path.join(" / "), "text"],
  ["Time scale", (timer) => (timer.time_scale === 1 ? "" : scale(timer.time_scale))],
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

/** The query for each page that has been reached. @type {Record<string, string>[]} */
let starts = [];
let page = 0;
let search = new AbortController();

/** @param {number} wanted */
async function showPage(wanted) {
  search.abort();
  search = new AbortController();
  const { signal } = search;
  /** @type {Timer[]} */
  const timers = [];
  let query = starts[wanted];
  try {
    while (query && timers.length < PAGE) {
      setText(byId("search-state"), `Looking: ${count(timers.length)} so far.`);
      const most = String(PAGE - timers.length);
      /** @type {{timers: Timer[], next: string | null}} */
      const found = await read(`/page/timers?${new URLSearchParams({ ...query, most })}`, { signal });
      timers.push(...found.timers);
      query = found.next ? { ...query, from: found.next } : undefined;
    }
  } catch (error) {
    if (!signal.aborted) setText(byId("search-state"), `The search failed: ${explain(error)}.`);
    return;
  }
  page = wanted;
  starts = [...starts.slice(0, page + 1), ...(query ? [query] : [])];
  back.disabled = page === 0;
  on.disabled = !query;
  setText(
    byId("search-state"),
    `Page ${page + 1}${query ? "" : ", the last"}. Timers are not in order of firing.`,
  );
  showTable("timers", COLUMNS, timers, "No timer matches.");
}

export function clearTimers() {
  search.abort();
  back.disabled = on.disabled = true;
  byId("search-state").replaceChildren();
  byId("timers").replaceChildren();
}

export function startTimers() {
  byId("search").addEventListener("submit", (event) => {
    event.preventDefault();
    const fields = ["kind", "owner"].map((name) => [name, typed(`search-${name}`, HTMLInputElement).value]);
    starts = [Object.fromEntries(fields.filter(([, value]) => value))];
    void showPage(0);
  });
  back.addEventListener("click", () => showPage(page - 1));
  on.addEventListener("click", () => showPage(page + 1));
}
