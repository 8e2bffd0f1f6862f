// The three charts. They share the recent pulses, and a cursor.

import { byId, make, setText, typed } from "./dom.js";
import { causeName, count, time } from "./format.js";

/** @typedef {import("./api.js").Summary} Summary */

const PHASES = ["input", "events", "sweeps", "round", "upkeep", "output", "idle"];
const HINT = "Click a pulse, or use the arrow keys, to see its timeline.";
const SHOWN = 240;
const zoom = typed("zoom", HTMLInputElement);

/** @type {Summary[]} */
let pulses = [];
let selected = 0;
/** @type {uPlot[]} */
let charts = [];

/** A canvas cannot read the page's colours itself. @param {string} name */
function colour(name) {
  const probe = document.body.appendChild(make("i", ""));
  probe.style.color = `var(--${name})`;
  const resolved = getComputedStyle(probe).color;
  probe.remove();
  return resolved;
}

/**
 * @param {string} id @param {number} height @param {uPlot.Series[]} series
 * @param {(value: number) => string} show @param {(most: number) => number} top
 */
function chart(id, height, series, show, top) {
  const line = { stroke: colour("line"), width: 1 };
  const axis = { stroke: colour("faint"), font: "11px system-ui", ticks: { show: false } };
  /** @type {uPlot.Options} */
  const options = {
    width: byId(id).clientWidth,
    height,
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: false }, sync: { key: "pulses" } },
    scales: {
      x: {
        time: false,
        range: (_, __, last) => [Math.max(last, SHOWN) - SHOWN + 0.5, Math.max(last, SHOWN) + 0.5],
      },
      y: { range: (_, __, most) => [0, top(most ?? 0)] },
    },
    axes: [
      {
        ...axis,
        size: 22,
        grid: { show: false },
        splits: roundTicks,
        values: (_, numbers) => numbers.map(tickOf),
      },
      { ...axis, size: 58, space: 28, grid: line, values: (_, values) => values.map(show) },
    ],
    series: [{}, ...series.map((one) => ({ points: { show: false }, ...one }))],
  };
  byId(id).replaceChildren();
  return new uPlot(options, [[], ...series.map(() => [])], byId(id));
}

/** Pulses are placed by their numbers, which never jump, and labelled with their ticks.
 * @param {number} number */
function tickOf(number) {
  const pulse = pulses.find((pulse) => pulse.number === number);
  return pulse ? count(pulse.tick) : "";
}

/** @param {uPlot} plot */
function roundTicks(plot) {
  const gap = plot.width > 600 ? 20 : 80;
  return pulses.filter((pulse) => pulse.tick % gap === 0).map((pulse) => pulse.number);
}

/** @param {string} name @returns {uPlot.Series} */
function bars(name) {
  return { fill: colour(name), width: 0, paths: uPlot.paths.bars?.({ size: [0.85, 20, 1] }) };
}

/** @param {uPlot} plot */
function drawMarks(plot) {
  const { ctx, bbox } = plot;
  const deadline = pulses.at(-1)?.period_ms ?? 0;
  const y = plot.valToPos(deadline, "y", true);
  ctx.save();
  ctx.fillStyle = ctx.strokeStyle = colour("bad");
  if (deadline > 0 && y >= bbox.top) {
    ctx.lineWidth = uPlot.pxRatio;
    ctx.setLineDash([5 * uPlot.pxRatio]);
    ctx.stroke(new Path2D(`M${bbox.left} ${y}h${bbox.width}`));
    ctx.textAlign = "right";
    ctx.textBaseline = "bottom";
    ctx.fillText(`deadline, ${time(deadline)}`, bbox.left + bbox.width, y - 3);
  }
  const x = plot.valToPos(selected, "x", true);
  if (x >= bbox.left) {
    const size = 5 * uPlot.pxRatio;
    ctx.fillStyle = colour("text");
    ctx.fill(new Path2D(`M${x} ${bbox.top}l${-size} ${-1.5 * size}h${2 * size}z`));
  }
  ctx.restore();
}

/** Bars are thin, so the pointer takes the tallest of those near it. @param {uPlot} plot */
function pointedAt(plot) {
  const left = plot.cursor.left ?? -1;
  const near = pulses.filter((pulse) => left >= 0 && Math.abs(plot.valToPos(pulse.number, "x") - left) <= 5);
  return near.sort((a, b) => b.time_ms - a.time_ms)[0];
}

function build() {
  for (const old of charts) old.destroy();
  const topTime = (/** @type {number} */ most) =>
    1.12 * Math.max(most, zoom.checked ? 0.001 : (pulses.at(-1)?.period_ms ?? 1));
  // Each phase is drawn with the total up to it, over those that come after.
  const times = chart("time-chart", 240, PHASES.toReversed().map(bars), time, topTime);
  times.hooks.draw = [drawMarks];
  times.hooks.setCursor = [
    (plot) => {
      const pulse = pointedAt(plot);
      const about =
        pulse &&
        `Tick ${count(pulse.tick)}: ${time(pulse.time_ms)}, led by ${causeName(pulse.cause)}. Backlog ${count(pulse.backlog)}, debt ${time(pulse.debt_ms)}.`;
      setText(byId("pointed"), about ?? HINT);
    },
  ];
  charts = [
    times,
    chart("backlog-chart", 165, [bars("events")], count, (most) => Math.max(1.1 * most, 10)),
    chart("debt-chart", 165, [bars("events")], time, (most) => Math.max(1.1 * most, 1)),
  ];
  draw();
}

function draw() {
  const numbers = pulses.map((pulse) => pulse.number);
  const upTo = (/** @type {number} */ phases) =>
    pulses.map((pulse) => pulse.phases_ms.slice(0, phases).reduce((sum, ms) => sum + ms));
  const [times, backlog, debt] = charts;
  times?.setData([numbers, ...PHASES.map((_, index) => upTo(PHASES.length - index))]);
  backlog?.setData([numbers, pulses.map((pulse) => pulse.backlog)]);
  debt?.setData([numbers, pulses.map((pulse) => pulse.debt_ms)]);
}

/** @param {Summary[]} recent */
export function showCharts(recent) {
  pulses = recent.slice(-SHOWN);
  draw();
}

/** @param {number} number */
export function markPulse(number) {
  selected = number;
  draw();
}

/** @param {(number: number) => void} pick */
export function startCharts(pick) {
  for (const phase of PHASES) {
    byId("phases")
      .appendChild(make("li", "", phase))
      .style.setProperty("--phase", `var(--${phase})`);
  }
  const timeChart = byId("time-chart");
  // uPlot takes a click for the end of a drag, and keeps it to itself, unless it is caught on the way in.
  timeChart.addEventListener(
    "click",
    (event) => {
      // Enter makes a click too, and must not undo what the arrow keys chose.
      if (event.detail === 0) return;
      const pulse = (charts[0] && pointedAt(charts[0])) ?? pulses.at(-1);
      if (pulse) pick(pulse.number);
    },
    { capture: true },
  );
  timeChart.addEventListener("keydown", (event) => {
    const last = pulses.length - 1;
    const found = pulses.findIndex((pulse) => pulse.number === selected);
    const at = found < 0 ? last : found;
    const pulse = pulses[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key] ?? -1];
    if (!pulse) return;
    event.preventDefault();
    pick(pulse.number);
  });
  setText(byId("pointed"), HINT);
  zoom.addEventListener("change", draw);
  new ResizeObserver(build).observe(byId("pointed"));
  new MutationObserver(build).observe(document.documentElement, { attributeFilter: ["data-theme"] });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", build);
}
