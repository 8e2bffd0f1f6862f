// The buttons that act on the game or save part of it, and the theme.

import { control, read, request } from "./api.js";
import { byId, make, setChildren, setText, typed } from "./dom.js";
import { notify, notifyFailure } from "./notice.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 10];
const CAPTURES_ARE_OFF =
  "Captures are off, as the game has named no folder for them. " +
  "Call ConsoleConfig::captures, or give “pulsewheel simulate --live” the flag --captures DIR.";
const speed = typed("speed", HTMLSelectElement);
let isFrozen = false;
let hasCaptures = false;

/** @param {object} order @param {string} [ifDone] */
async function give(order, ifDone = "") {
  try {
    const { problem } = await control(order);
    notify(problem ? `An invariant is broken: ${problem}` : ifDone, problem ? "bad" : "good");
  } catch (error) {
    notifyFailure("That", error);
  }
}

async function takeCapture() {
  if (!hasCaptures) return notify(CAPTURES_ARE_OFF, "");
  notify("Taking a capture.", "");
  try {
    /** @type {{path: string}} */
    const { path } = await read("/page/capture", { method: "POST" });
    notify(`The capture is in ${path} on the game's machine. Open it with “pulsewheel view”.`, "");
  } catch (error) {
    notifyFailure("The capture", error);
  }
}

/** @param {string} path @param {string} name */
async function download(path, name) {
  try {
    const link = make("a", "");
    link.href = URL.createObjectURL(await (await request(path)).blob());
    link.download = name;
    link.click();
    URL.revokeObjectURL(link.href);
    notify("", "");
  } catch (error) {
    notifyFailure("The download", error);
  }
}

/** @param {string} selector @param {unknown} isEnabled */
function enable(selector, isEnabled) {
  for (const input of document.querySelectorAll(selector)) input.toggleAttribute("disabled", !isEnabled);
}

/** @param {import("./api.js").Live} [live] Left out while there is no connection. */
export function showControls(live) {
  const factor = live?.status.speed;
  enable("#trace, #workload, #search-start", live);
  enable("#check, #jobs button", live?.has_token);
  enable("#freeze, #step, #speed", live?.has_token && factor);
  // With captures off, it only explains them.
  enable("#capture", live && (live.has_token || !live.captures));
  if (!live) return;
  hasCaptures = live.captures;
  isFrozen = live.status.frozen;
  setText(byId("freeze"), isFrozen ? "Thaw" : "Freeze");
  const factors = [...new Set([...SPEEDS, factor ?? 1])].sort((a, b) => a - b);
  setChildren(
    speed,
    factors.map((one) => new Option(`${one}×`, String(one))),
  );
  if (speed.dataset.shown !== String(factor)) speed.value = speed.dataset.shown = String(factor ?? 1);
}

function startTheme() {
  const theme = typed("theme", HTMLSelectElement);
  document.documentElement.dataset.theme = theme.value = localStorage.getItem("theme") ?? "system";
  theme.addEventListener("change", () => {
    document.documentElement.dataset.theme = theme.value;
    localStorage.setItem("theme", theme.value);
  });
}

export function startControls() {
  startTheme();
  byId("freeze").addEventListener("click", () => give({ action: isFrozen ? "thaw" : "freeze" }));
  byId("step").addEventListener("click", () => give({ action: "step" }));
  byId("check").addEventListener("click", () => give({ action: "check" }, "All invariants hold."));
  byId("capture").addEventListener("click", takeCapture);
  byId("trace").addEventListener("click", () => download("/api/trace", "pulses.trace.json"));
  byId("workload").addEventListener("click", () => download("/page/workload", "workload.toml"));
  speed.addEventListener("change", async () => {
    await give({ action: "speed", factor: Number(speed.value) });
    delete speed.dataset.shown;
  });
  byId("jobs").addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    void give({ action: "job", key: target.dataset.key, enabled: target.dataset.enable === "true" });
  });
}
