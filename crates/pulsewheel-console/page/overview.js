// The game at a glance: its state, the headline figures, and the slowest pulses.

import { loopName } from "./api.js";
import { byId, figure, make, setChildren, setText } from "./dom.js";
import { causeName, count, percent, severity, time } from "./format.js";

/** @typedef {import("./api.js").Status} Status @typedef {import("./api.js").Summary} Summary */

/** @param {string} state @param {string} kind @param {string} [trouble] Why the figures are old. */
export function showState(state, kind, trouble = "") {
  setText(byId("state"), state);
  byId("state").className = kind;
  document.title = [state, loopName, "pulsewheel"].filter(Boolean).join(" · ");
  setText(byId("trouble"), trouble);
  byId("trouble").hidden = !trouble;
}

/** At the speed that the game runs at. @param {Status} status */
function periodOf(status) {
  return status.period_ms / (status.speed ?? 1);
}

/** A frozen game still publishes, so silence comes first. @param {Status} status @param {Summary[]} recent */
export function showHealth(status, recent) {
  if (status.silent_ms > Math.max(3000, 3 * periodOf(status))) {
    const silence = `The game thread has not published for ${Math.round(status.silent_ms / 1000)} s.`;
    const freeze = status.frozen ? " If it comes back, it will be frozen." : "";
    showState("Stalled", "bad", `${silence} It is stuck in a pulse, or is not running.${freeze}`);
  } else if (status.frozen) showState("Frozen", "warn");
  else if (recent.slice(-20).some((pulse) => severity(pulse) === "bad")) showState("Overrunning", "bad");
  else if (status.backlog > 0) showState("Catching up", "warn");
  else showState("Running", "good");
}

/** @param {Status} status @param {Summary[]} recent */
export function showFigures(status, recent) {
  const period = periodOf(status);
  const deepest = recent.toSorted((a, b) => b.backlog - a.backlog)[0];
  const works = recent.map((pulse) => pulse.time_ms).sort((a, b) => a - b);
  const quantile = (/** @type {number} */ share) => works[Math.ceil(share * works.length) - 1] ?? 0;
  setChildren(byId("figures"), [
    figure("Tick", count(status.tick), `${time(period)} each`),
    figure("Pulse time, median", time(quantile(0.5)), `${percent(quantile(0.5), period)} of a pulse`),
    figure(
      "Pulse time, p99",
      time(quantile(0.99)),
      `of the last ${count(works.length)} pulses`,
      quantile(0.99) > period ? "bad" : "",
    ),
    figure(
      "Overflows",
      count(status.overflows),
      status.dropped === null
        ? "of the pass alone"
        : `dropped ${count(status.dropped)}, panics ${count(status.panics ?? 0)}`,
      status.overflows + (status.dropped ?? 0) > 0 ? "bad" : "",
    ),
    figure(
      "Pending timers",
      count(status.pending),
      `paused ${count(status.paused)}, held ${count(status.held)}, owners\u00a0${count(status.owners)}`,
    ),
    figure("Backlog", count(status.backlog), `debt ${time(status.debt_ms)}`),
    figure(
      "Deepest backlog",
      count(deepest?.backlog ?? 0),
      `${deepest?.backlog ? `at tick ${count(deepest.tick)}, ` : ""}of the last ${count(recent.length)} pulses`,
    ),
  ]);
}

/** @param {Summary[]} slowest @param {number} selected */
export function showSlowest(slowest, selected) {
  const rows = slowest.map((pulse) => {
    const button = make(
      "button",
      "",
      make("span", severity(pulse), time(pulse.time_ms)),
      make("span", "", causeName(pulse.cause)),
      make("span", "faint", `tick ${count(pulse.tick)}`),
    );
    button.dataset.key = String(pulse.number);
    button.ariaCurrent = String(pulse.number === selected);
    return make("li", "", button);
  });
  setChildren(byId("slowest"), rows);
}
