// Labels for the charts' axis. Pulses are placed by their numbers, which never jump, and labelled with
// their ticks, which can.

import { count } from "./format.js";

const LETTER_PX = 7;
const MARGIN_PX = 28;

/** The smallest of 1, 2, 5, 10, 20... that is not below `least`. @param {number} least */
function roundUp(least) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(least)));
  return power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
}

/**
 * Round ticks, far enough apart to be read, by the numbers of their pulses.
 * @param {{number: number, tick: number}[]} pulses
 * @param {number} first @param {number} last The numbers at the ends of the axis.
 * @param {number} width Its length in pixels.
 * @returns {Map<number, string>}
 */
export function tickLabels(pulses, first, last, width) {
  const labels = new Map();
  const latest = pulses.at(-1);
  if (!latest || !(width > 0)) return labels;
  const toCome = Array.from({ length: last - latest.number }, (_, index) => ({
    number: latest.number + index + 1,
    tick: latest.tick + index + 1,
  }));
  const room = count((toCome.at(-1) ?? latest).tick).length * LETTER_PX + MARGIN_PX;
  const leastGap = ((last - first + 1) * room) / width;
  const step = roundUp(leastGap);
  let [tickBefore, labelled] = [(pulses[0] ?? latest).tick - 1, -Infinity];
  for (const { number, tick } of [...pulses, ...toCome]) {
    const passesRoundTick = Math.floor(tick / step) !== Math.floor(tickBefore / step);
    if (passesRoundTick && number - labelled >= leastGap) {
      labels.set(number, count(tick));
      labelled = number;
    }
    tickBefore = tick;
  }
  return labels;
}
