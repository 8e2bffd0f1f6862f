// The banner over a capture: why and when it was taken, and what was stuck.

import { byId, setText } from "./dom.js";
import { causeName, count, time } from "./format.js";

/** @typedef {import("./api.js").Capture} Capture @typedef {import("./api.js").Summary} Summary */

/** @type {Record<string, string>} */
const REASONS = {
  overflow: "Captured because a pulse overflowed",
  hang: "Captured because the game hung",
  request: "Captured on request",
};

/** @param {Capture} capture @param {Summary[]} pulses */
export function showCapture(capture, pulses) {
  const moment = pulses.find((pulse) => pulse.number === capture.pulse);
  const at = new Date(capture.at).toLocaleString("en", { dateStyle: "medium", timeStyle: "long" });
  const source = capture.loop === null ? "" : ` from the loop “${capture.loop}”`;
  const held = `${count(pulses.length)} ${pulses.length === 1 ? "pulse" : "pulses"}`;
  const story = [
    what(capture, moment),
    `This capture was taken${source} on ${at}, holds ${held}, and can only be read.`,
  ];
  setText(byId("capture-why"), REASONS[capture.reason] ?? "Captured");
  setText(byId("capture-story"), story.join(" ").trim());
  byId("moment").hidden = !moment;
  byId("moment").dataset.key = String(capture.pulse);
}

/** @param {Capture} capture @param {Summary | undefined} moment */
function what({ reason, hang }, moment) {
  if (hang) {
    const { name, category } = hang;
    const place = name === null ? "" : ` in ${causeName({ name, category: category ?? name })}`;
    const shown = moment
      ? ` The moment is the last pulse that was kept before it, tick ${count(moment.tick)}.`
      : "";
    return `Tick ${count(hang.tick)} had been stuck${place} for ${time(hang.lasted_ms)}.${shown}`;
  }
  if (reason !== "overflow" || !moment) return "";
  const cause = moment.cause ? `, led by ${causeName(moment.cause)}` : "";
  return `Tick ${count(moment.tick)} took ${time(moment.time_ms)}${cause}. It had ${time(moment.period_ms)}.`;
}
