// The game at a glance: its state, the headline figures, and the slowest pulses.

import { byId, make, setChildren, setText } from "./dom.js";
import { causeName, count, percent, severity, time } from "./format.js";

/** @typedef {import("./api.js").Status} Status @typedef {import("./api.js").Summary} Summary */

/** @param {string} state @param {string} kind @param {string} [trouble] Why the figures are old. */
export function showState(state, kind, trouble = "") {
  setText(byId("state"), state);
  byId("state").className = kind;
  document.title = `${state} · pulsewheel`;
  setText(byId("trouble"), trouble);
  byId("trouble").hidden = !trouble;
}

/** @param {Status} status @param {Summary[]} recent */
export function showOverview(status, recent) {
  const period = status.period_ms / (status.speed ?? 1);
  const lately = recent.slice(-20);
  if (status.frozen) showState("Frozen", "warn");
  else if (status.silent_ms > Math.max(3000, 3 * period)) {
    const silence = `The game thread has not published for ${Math.round(status.silent_ms / 1000)} s.`;
    showState("Stalled", "bad", `${silence} It is stuck in a pulse, or is not running.`);
  } else if (lately.some((pulse) => severity(pulse) === "bad")) showState("Overrunning", "bad");
  else if (status.backlog > 0) showState("Catching up", "warn");
  else showState("Running", "good");

  const works = recent.map((pulse) => pulse.time_ms).sort((a, b) => a - b);
  const quantile = (/** @type {number} */ share) => works[Math.ceil(share * works.length) - 1] ?? 0;
  setChildren(byId("figures"), [
    figure("Tick", count(status.tick), `${time(period)} each`),
    figure("Pulse time, median", time(quantile(0.5)), `${percent(quantile(0.5), period)} of a pulse`),
    figure(
      "Pulse time, p99",
      time(quantile(0.99)),
      `of the last ${count(works.length)} pulses`,
      quantile(0.99) > period,
    ),
    figure(
      "Overflows",
      count(status.overflows),
      status.dropped === null
        ? "of the pass alone"
        : `dropped ${count(status.dropped)}, panics ${count(status.panics ?? 0)}`,
      status.overflows + (status.dropped ?? 0) > 0,
    ),
    figure(
      "Pending timers",
      count(status.pending),
      `paused ${count(status.paused)}, held ${count(status.held)}, owners ${count(status.owners)}`,
    ),
    figure("Backlog", count(status.backlog), `debt ${time(status.debt_ms)}`),
  ]);
}

/** @param {string} title @param {string} value @param {string} detail @param {boolean} [isBad] */
function figure(title, value, detail, isBad) {
  const parts = [make("dd", isBad ? "figure bad" : "figure", value), make("dd", "faint", detail)];
  return make("div", "", make("dt", "", title), ...parts);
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
