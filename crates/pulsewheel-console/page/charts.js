// The three charts. They share the recent pulses, and a cursor.

import { tickLabels } from "./axis.js";
import { byId, make, setText, typed } from "./dom.js";
import { causeName, count, time } from "./format.js";

/** @typedef {import("./api.js").Summary} Summary */

const PHASES = ["input", "events", "sweeps", "round", "upkeep", "output", "idle"];
const SHOWN = 240;
const zoom = typed("zoom", HTMLInputElement);

/** For each chart, in order: its element, and what its bars measure. */
const READINGS = /** @type {const} */ ([
  { id: "time-chart", measure: "time_ms" },
  { id: "backlog-chart", measure: "backlog" },
  { id: "debt-chart", measure: "debt_ms" },
]);

/** @type {Summary[]} */
let pulses = [];
/** The numbers of the first and last pulses that the charts have room for. */
let [first, last] = [1, SHOWN];
let selected = 0;
/** @type {uPlot[]} */
let charts = [];
/** Which chart the pointer is on, and how far across the window. @type {{chart: number, x: number} | undefined} */
let pointer;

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
  /** @type {Map<number, string>} */
  let labels = new Map();
  /** @type {uPlot.Options} */
  const options = {
    width: byId(id).clientWidth,
    height,
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: false }, sync: { key: "pulses" } },
    scales: {
      x: { time: false, range: () => [first - 0.5, last + 0.5] },
      y: { range: (_, __, most) => [0, top(most ?? 0)] },
    },
    axes: [
      {
        ...axis,
        size: 22,
        grid: { show: false },
        splits: (plot) => {
          labels = tickLabels(pulses, first, last, plot.bbox.width / uPlot.pxRatio);
          return [...labels.keys()];
        },
        values: () => [...labels.values()],
      },
      { ...axis, size: 58, space: 28, grid: line, values: (_, values) => values.map(show) },
    ],
    series: [{}, ...series.map((one) => ({ points: { show: false }, ...one }))],
  };
  byId(id).replaceChildren();
  return new uPlot(options, [[], ...series.map(() => [])], byId(id));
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
  if (selected >= first && selected <= last) {
    const size = 5 * uPlot.pxRatio;
    ctx.fillStyle = colour("text");
    ctx.fill(new Path2D(`M${x} ${bbox.top}l${-size} ${-1.5 * size}h${2 * size}z`));
  }
  ctx.restore();
}

/** Bars are thin, so the pointer takes the tallest of those near it, on the chart that it is on. */
function pointedAt() {
  const [plot, reading] = pointer ? [charts[pointer.chart], READINGS[pointer.chart]] : [];
  if (!pointer || !plot || !reading) return undefined;
  const left = pointer.x - plot.over.getBoundingClientRect().left;
  const away = (/** @type {Summary} */ pulse) => Math.abs(plot.valToPos(pulse.number, "x") - left);
  const reach = Math.max(5, plot.over.clientWidth / (last - first + 1) / 2);
  const near = pulses.filter((pulse) => away(pulse) <= reach);
  return near.sort((a, b) => b[reading.measure] - a[reading.measure] || away(a) - away(b))[0];
}

function showPointed() {
  const pulse = pointedAt();
  const lines = {
    pointed: "Click a pulse, or use the arrow keys, to see its timeline.",
    "pointed-backlog": "Point at a bar to read it.",
  };
  if (pulse) {
    const left = `${count(pulse.backlog)}, debt ${time(pulse.debt_ms)}.`;
    const tick = `Tick ${count(pulse.tick)}`;
    lines.pointed = `${tick}: ${time(pulse.time_ms)}, led by ${causeName(pulse.cause)}. Backlog ${left}`;
    lines["pointed-backlog"] = `${tick}: backlog ${left}`;
  }
  for (const [id, text] of Object.entries(lines)) setText(byId(id), text);
}

function build() {
  for (const old of charts.splice(0)) old.destroy();
  if (byId("time-chart").clientWidth === 0) return;
  const topTime = (/** @type {number} */ most) =>
    1.12 * Math.max(most, zoom.checked ? 0.001 : (pulses.at(-1)?.period_ms ?? 1));
  // Each phase is drawn with the total up to it, over those that come after.
  const times = chart("time-chart", 240, PHASES.toReversed().map(bars), time, topTime);
  times.hooks.draw = [drawMarks];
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
  // uPlot keeps its labels until a scale changes, and none does while the first pulses arrive.
  for (const plot of charts) plot.redraw(false, true);
  showPointed();
}

/** Shows the latest pulses of a running game. @param {Summary[]} recent */
export function showLatest(recent) {
  last = Math.max(recent.at(-1)?.number ?? 0, SHOWN);
  first = last - SHOWN + 1;
  pulses = recent.filter((pulse) => pulse.number >= first);
  draw();
}

/** Shows all the pulses of a capture. @param {Summary[]} all */
export function showAll(all) {
  [pulses, first, last] = [all, all[0]?.number ?? 1, all.at(-1)?.number ?? SHOWN];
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
  READINGS.forEach(({ id }, chart) => {
    const point = (/** @type {MouseEvent} */ event) => {
      pointer = event.type === "mouseleave" ? undefined : { chart, x: event.clientX };
      showPointed();
    };
    const click = (/** @type {MouseEvent} */ event) => {
      // Enter makes a click too, and must not undo what the arrow keys chose.
      if (event.detail === 0) return;
      point(event);
      const pulse = pointedAt() ?? pulses.at(-1);
      if (pulse) pick(pulse.number);
    };
    byId(id).addEventListener("mousemove", point);
    byId(id).addEventListener("mouseleave", point);
    // uPlot takes a click for the end of a drag, and keeps it to itself, unless it is caught on the way in.
    byId(id).addEventListener("click", click, { capture: true });
  });
  /** @param {number} step In pulses. An infinite one goes to an end. */
  const move = (step) => {
    const found = pulses.findIndex((pulse) => pulse.number === selected);
    const wanted = (found < 0 ? pulses.length - 1 : found) + step;
    const pulse = pulses[Math.max(0, Math.min(wanted, pulses.length - 1))];
    if (pulse) pick(pulse.number);
  };
  byId("time-chart").addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!step) return;
    event.preventDefault();
    move(step);
  });
  byId("earlier").addEventListener("click", () => move(-1));
  byId("later").addEventListener("click", () => move(1));
  zoom.addEventListener("change", draw);
  new ResizeObserver(build).observe(byId("pointed"));
  new MutationObserver(build).observe(document.documentElement, { attributeFilter: ["data-theme"] });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", build);
}
