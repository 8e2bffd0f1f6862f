// Keeps the page in step with the game, and knows which pulse is being looked at.

import { explain, Refusal, read, takeTokenFromAddress } from "./api.js";
import { markPulse, showCharts, startCharts } from "./charts.js";
import { askForToken, showControls, startControls } from "./controls.js";
import { byId } from "./dom.js";
import { showOverview, showSlowest, showState } from "./overview.js";
import { showTables } from "./tables.js";
import { showNoTimeline, showTimeline } from "./timeline.js";
import { clearTimers, startTimers } from "./timers.js";

const KEPT = 1200;
const POLL_MS = 250;
const TABLES_EVERY_MS = 1000;
const PATIENCE_MS = 4000;

/** @type {import("./api.js").Summary[]} */
let recent = [];
let instance = "";
let selected = 0;
/** Until the user picks a pulse, the timeline follows the first of the slow ones. */
let hasPicked = false;
let tablesShownAt = 0;
/** @type {Date | undefined} */
let heardAt;

/** @param {number} number */
async function select(number) {
  selected = number;
  markPulse(number);
  try {
    /** @type {import("./api.js").Pulse} */
    const pulse = await read(`/page/pulses/${number}`);
    if (number === selected) showTimeline(pulse);
  } catch (error) {
    if (number === selected) showNoTimeline(`There is no timeline: ${explain(error)}.`);
  }
}

/** @param {number} number */
function pick(number) {
  hasPicked = true;
  void select(number);
}

async function refresh() {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const after = recent.at(-1)?.number ?? 0;
  /** @type {import("./api.js").Live} */
  const live = await read(`/page/live?after=${after}`, { signal });
  if (live.instance !== instance) {
    [instance, recent, selected, hasPicked] = [live.instance, [], 0, false];
    clearTimers();
    if (after > 0) return;
  }
  heardAt = new Date();
  recent = [...recent, ...live.pulses].slice(-KEPT);
  const slowest = live.slow[0]?.number;
  if (!hasPicked && slowest && slowest !== selected) void select(slowest);
  showOverview(live.status, recent);
  showControls(live);
  showSlowest(live.slow, selected);
  showCharts(recent);
  if (performance.now() - tablesShownAt >= TABLES_EVERY_MS || tablesShownAt === 0) {
    showTables(await read("/page/tables", { signal }), live.has_token);
    tablesShownAt = performance.now();
  }
}

/** @param {unknown} error */
function showFailure(error) {
  showControls();
  if (error instanceof Refusal && error.status === 401) {
    showState("Locked", "warn");
    askForToken("This console needs");
    return;
  }
  const age = heardAt ? ` What you see is from ${heardAt.toLocaleTimeString()}.` : "";
  showState("Connection lost", "bad", `Connection lost: ${explain(error)}.${age} Trying again.`);
}

async function poll() {
  const succeeded = await refresh().then(
    () => true,
    (error) => showFailure(error),
  );
  document.querySelector("main")?.classList.toggle("stale", !succeeded);
  setTimeout(poll, succeeded && !document.hidden ? POLL_MS : 4 * POLL_MS);
}

takeTokenFromAddress();
addEventListener("hashchange", takeTokenFromAddress);
startControls();
startCharts(pick);
startTimers();
byId("slowest").addEventListener("click", ({ target }) => {
  const number = target instanceof Element && target.closest("button")?.dataset.key;
  if (number) pick(Number(number));
});
void poll();
