// The page of one loop, running or captured. It knows which pulse is being looked at.

import { explain, read, whenBack } from "./api.js";
import { showCapture } from "./capture.js";
import { markPulse, showAll, showLatest, startCharts } from "./charts.js";
import { showControls } from "./controls.js";
import { byId, showView } from "./dom.js";
import { showFigures, showHealth, showSlowest, showState } from "./overview.js";
import { clearSuggestions, startSuggestions } from "./suggestions.js";
import { showTables } from "./tables.js";
import { showNoTimeline, showTimeline } from "./timeline.js";
import { clearTimers, startTimers } from "./timers.js";

/** @typedef {import("./api.js").Summary} Summary */

const KEPT = 1200;
const TABLES_EVERY_MS = 1000;

/** @type {Summary[]} */
let recent = [];
/** @type {Summary[]} */
let slow = [];
let selected = 0;
let selection = new AbortController();
/** Until the user picks a pulse, the timeline follows a capture's moment, or the first of the slow ones. */
let hasPicked = false;
let tablesShownAt = -Infinity;

/** @param {number} number */
async function select(number) {
  selection.abort();
  selection = new AbortController();
  const { signal } = selection;
  selected = number;
  markPulse(number);
  showSlowest(slow, number);
  try {
    /** @type {import("./api.js").Pulse} */
    const pulse = await read(`/page/pulses/${number}`);
    if (!signal.aborted) showTimeline(pulse);
  } catch (error) {
    if (signal.aborted) return;
    showNoTimeline(`There is no timeline: ${explain(error)}.`);
    whenBack(error, () => select(number), signal);
  }
}

/** @param {number} number */
function pick(number) {
  hasPicked = true;
  void select(number);
}

/** The number of the latest pulse that the page has. */
export function latestPulse() {
  return recent.at(-1)?.number ?? 0;
}

/** For when another game or loop has taken this one's place. */
export function forgetLoop() {
  [recent, slow, selected, hasPicked, tablesShownAt] = [[], [], 0, false, -Infinity];
  selection.abort();
  markPulse(0);
  showNoTimeline("");
  clearTimers();
  clearSuggestions();
}

/** @param {import("./api.js").Live} live @param {AbortSignal} signal */
export async function showLoop(live, signal) {
  const { status, capture } = live;
  [recent, slow] = [[...recent, ...live.pulses].slice(-KEPT), live.slow];
  showView(capture ? "capture" : "loop");
  if (capture) {
    showState("Capture", "");
    showCapture(capture, recent);
    showAll(recent);
  } else {
    showHealth(status, recent);
    showLatest(recent);
  }
  showFigures(status, recent);
  showControls(live);
  showSlowest(slow, selected);

  const followed = capture?.pulse ?? slow[0]?.number;
  if (!followed) showNoTimeline(status.pulse === 0 ? "No pulse has run yet." : "No timeline has been kept.");
  else if (!hasPicked && followed !== selected) void select(followed);

  if (performance.now() - tablesShownAt >= TABLES_EVERY_MS) {
    showTables(await read("/page/tables", { signal }), live);
    tablesShownAt = performance.now();
  }
}

export function startLoop() {
  startCharts(pick);
  startTimers();
  startSuggestions();
  for (const id of ["slowest", "moment"]) {
    byId(id).addEventListener("click", ({ target }) => {
      const number = target instanceof Element && target.closest("button")?.dataset.key;
      if (number) pick(Number(number));
    });
  }
}
