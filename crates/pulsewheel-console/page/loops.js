// The overview of many loops, worst first.

import { read } from "./api.js";
import { bar, byId, figure, flagged, make, setChildren, setText, showTable, showView, typed } from "./dom.js";
import { count, letters, percent, time } from "./format.js";
import { showState } from "./overview.js";

/**
 * @typedef {import("./api.js").Status & {name: string | null, state: string, load: number,
 *   worst_ms: number}} Loop
 * @typedef {{total: number, states: Record<string, number>, loops: Loop[]}} Loops
 */

const MOST_SHOWN = 100;
const nameFilter = typed("loop-filter", HTMLInputElement);
const stateFilter = typed("state-filter", HTMLSelectElement);

/** Worst first. */
const STATES = [
  { state: "stalled", title: "Stalled", kind: "bad", meaning: "stuck, or not being run" },
  { state: "overrunning", title: "Overrunning", kind: "bad", meaning: "overflowed in the last 10 s" },
  { state: "behind", title: "Catching up", kind: "warn", meaning: "with a backlog" },
  { state: "running", title: "Running", kind: "good", meaning: "keeping up" },
  { state: "frozen", title: "Frozen", kind: "", meaning: "game time stands still" },
  { state: "stopped", title: "Stopped", kind: "", meaning: "told to stop" },
];

/** @type {import("./dom.js").Column<Loop>[]} */
const COLUMNS = [
  ["Loop", link, "text"],
  ["State", stateOf, "text"],
  ["Load", (loop) => percent(loop.load, 1)],
  ["", (loop) => bar(loop.load > 1 ? "bad" : "events", 0, Math.min(loop.load, 1)), "track"],
  ["Worst pulse", (loop) => time(loop.worst_ms)],
  ["Overflows", (loop) => flagged(loop.overflows, "bad")],
  ["Backlog", (loop) => flagged(loop.backlog, "warn")],
  ["Pending timers", (loop) => count(loop.pending)],
  ["Tick", (loop) => count(loop.tick)],
];

/** @type {Loops} */
let latest = { total: 0, states: {}, loops: [] };
/** @type {Loop[]} */
let shown = [];

/** @param {Loop} loop */
function link({ name }) {
  const element = make("a", "", name ?? "(unnamed)");
  element.href = element.dataset.key = name === null ? "/" : `/?${new URLSearchParams({ loop: name })}`;
  element.title = name ?? "";
  return element;
}

/** @param {Loop} loop */
function stateOf(loop) {
  const known = STATES.find(({ state }) => state === loop.state);
  return make("span", known?.kind ?? "", known?.title ?? loop.state);
}

/** Rows must not change places under someone who is about to follow a link. */
function isHeld() {
  return byId("loops").querySelector("a:hover, a:focus-visible") !== null;
}

function needsEveryLoop() {
  return Boolean(nameFilter.value || stateFilter.value) || isHeld();
}

/** @param {boolean} keepsOrder */
function showList(keepsOrder) {
  const { loops, total } = latest;
  if ((keepsOrder || nameFilter.value || stateFilter.value) && loops.length < total) return;
  if (keepsOrder) {
    const byName = new Map(loops.map((loop) => [loop.name, loop]));
    shown = shown.map((loop) => byName.get(loop.name) ?? { ...loop, state: "Ended" });
    setText(byId("loops-shown"), "The order is held while you are on a name.");
  } else {
    const [name, state] = [letters(nameFilter.value), stateFilter.value];
    const matches = loops.filter(
      (loop) => letters(loop.name ?? "").includes(name) && (!state || loop.state === state),
    );
    shown = matches.slice(0, MOST_SHOWN);
    const matching = name || state ? matches.length : total;
    const advice = matching > shown.length ? " Filter to see the others." : "";
    setText(byId("loops-shown"), `Showing ${count(shown.length)} of ${count(total)}.${advice}`);
  }
  showTable("loops", COLUMNS, shown, total > 0 ? "No loop matches." : "No loop is running.");
}

/** @param {AbortSignal} signal */
export async function showLoops(signal) {
  latest = await read(needsEveryLoop() ? "/page/loops" : `/page/loops?most=${MOST_SHOWN}`, { signal });
  showView("loops");
  const counted = STATES.map((one) => ({ ...one, loops: latest.states[one.state] ?? 0 }));
  const worst = counted.find(({ loops }) => loops > 0);
  showState(worst ? `${count(worst.loops)} ${worst.title.toLowerCase()}` : "No loops", worst?.kind ?? "");
  setChildren(
    byId("loop-states"),
    counted.map(({ title, loops, meaning, kind }) => figure(title, count(loops), meaning, loops ? kind : "")),
  );
  showList(isHeld());
}

/** The filters are kept for the way back from a loop's page. */
export function startLoops() {
  stateFilter.append(new Option("Any", ""), ...STATES.map(({ state, title }) => new Option(title, state)));
  for (const filter of [nameFilter, stateFilter]) {
    filter.value = sessionStorage.getItem(filter.id) ?? "";
    filter.addEventListener("input", () => {
      sessionStorage.setItem(filter.id, filter.value);
      showList(false);
    });
  }
}
