// The buttons that act on the game, the token that they need, and the theme.

import { control, explain, request, useToken } from "./api.js";
import { byId, make, setChildren, setText, typed } from "./dom.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 10];
const speed = typed("speed", HTMLSelectElement);
let isFrozen = false;
let noticeTimer = 0;

/** Bad news stays until the next order. @param {string} text @param {string} kind */
function notify(text, kind) {
  const notice = byId("notice");
  setText(notice, text);
  notice.className = `banner ${kind}`;
  notice.hidden = !text;
  clearTimeout(noticeTimer);
  if (kind === "good") noticeTimer = setTimeout(() => notify("", ""), 8000);
}

/** @param {object} order @param {string} [ifDone] */
async function give(order, ifDone = "") {
  try {
    const { problem } = await control(order);
    notify(problem ? `An invariant is broken: ${problem}` : ifDone, problem ? "bad" : "good");
  } catch (error) {
    notify(`That failed: ${explain(error)}.`, "bad");
  }
}

async function downloadTrace() {
  try {
    const link = make("a", "");
    link.href = URL.createObjectURL(await (await request("/api/trace")).blob());
    link.download = "pulses.trace.json";
    link.click();
    URL.revokeObjectURL(link.href);
  } catch (error) {
    notify(`The download failed: ${explain(error)}.`, "bad");
  }
}

/** @param {string} what What needs the token, or nothing to stop asking. */
export function askForToken(what) {
  byId("unlock").hidden = !what;
  const wasRefused = sessionStorage.getItem("token")
    ? " The one given is wrong, or is from before a restart."
    : "";
  setText(byId("locked"), `${what} the token from the address that the game printed.${wasRefused}`);
}

/** @param {import("./api.js").Live} [live] Left out while there is no connection. */
export function showControls(live) {
  const factor = live?.status.speed;
  typed("check", HTMLButtonElement).disabled = !live?.has_token;
  for (const input of [typed("freeze", HTMLButtonElement), typed("step", HTMLButtonElement), speed]) {
    input.disabled = !live?.has_token || !factor;
  }
  if (!live) return;
  askForToken(live.has_token ? "" : "The controls need");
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
  byId("trace").addEventListener("click", downloadTrace);
  speed.addEventListener("change", async () => {
    await give({ action: "speed", factor: Number(speed.value) });
    delete speed.dataset.shown;
  });
  byId("jobs").addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    void give({ action: "job", key: target.dataset.key, enabled: target.dataset.enable === "true" });
  });
  byId("unlock").addEventListener("submit", (event) => {
    event.preventDefault();
    const { value } = typed("token", HTMLInputElement);
    useToken(value.split("#token=").at(-1) ?? value);
  });
}
