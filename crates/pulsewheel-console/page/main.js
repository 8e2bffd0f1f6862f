// Keeps the page in step with the console, chooses what it shows, and says when it cannot.

import { connection, explain, loopName, Refusal, read } from "./api.js";
import { showControls, startControls } from "./controls.js";
import { byId, setText } from "./dom.js";
import { forgetLoop, latestPulse, showLoop, startLoop } from "./loop.js";
import { showLoops, startLoops } from "./loops.js";
import { notify } from "./notice.js";
import { showState } from "./overview.js";
import { askForToken, noteTokenAccepted, startToken } from "./token.js";

const POLL_MS = 250;
const SLOW_POLL_MS = 1000;
const PATIENCE_MS = 4000;
const wantsOverview = new URLSearchParams(location.search).has("loops");

let instance = "";
/** @type {Date | undefined} */
let heardAt;

/** @returns {Promise<number>} How long to wait before the next. */
async function refresh() {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const after = wantsOverview ? Number.MAX_SAFE_INTEGER : latestPulse();
  /** @type {import("./api.js").Live} */
  const live = await read(`/page/live?after=${after}`, { signal });
  if (live.instance !== instance) {
    instance = live.instance;
    forgetLoop();
    notify("", "");
    if (after > 0) return refresh();
  }
  heardAt = new Date();
  if (live.has_token) noteTokenAccepted();
  const isOverview = loopName === null && !live.capture && (wantsOverview || live.overview);
  askForToken(live.has_token || live.capture || isOverview ? "" : "The controls need");
  byId("place").hidden = isOverview || (loopName === null && live.loops === 0);
  await (isOverview ? showLoops(signal) : showLoop(live, signal));
  connection.dispatchEvent(new Event("heard"));
  return isOverview || live.capture || document.hidden ? SLOW_POLL_MS : POLL_MS;
}

/** @param {unknown} error */
function showFailure(error) {
  const status = error instanceof Refusal ? error.status : undefined;
  const age = heardAt ? ` What you see is from ${heardAt.toLocaleTimeString()}.` : "";
  showControls();
  askForToken(status === 401 ? "This console needs" : "");
  if (status === 401) showState("Locked", "warn");
  else if (status === 404 && loopName !== null) {
    const news = heardAt ? "This loop has ended." : "No loop has this name. It may have ended.";
    const hope = "If another takes its name, it will show here.";
    showState(heardAt ? "Ended" : "Not found", "warn", `${news}${age} ${hope}`);
  } else showState("Connection lost", "bad", `Connection lost: ${explain(error)}.${age} Trying again.`);
}

async function poll() {
  const wait = await refresh().catch(showFailure);
  document.body.classList.toggle("stale", !wait);
  setTimeout(poll, wait ?? SLOW_POLL_MS);
}

setText(byId("loop-name"), loopName ?? "");
byId("place").hidden = loopName === null;
startToken();
startControls();
startLoop();
startLoops();
void poll();
