// The tables of kinds, sweeps, tasks, jobs and queues.

import { bar, byId, flagged, make, setText, showTable } from "./dom.js";
import { count, time } from "./format.js";
import { suggestKinds } from "./suggestions.js";

/**
 * @typedef {{calls: number, p50_ms: number, p99_ms: number, worst_ms: number, panics: number}} Timing
 * @typedef {{name: string, calls: number, total_ms: number, worst_ms: number, late: number[]}} Kind
 * @typedef {{name: string, every: number, offset: number, heavy: boolean, time: Timing}} Sweep
 * @typedef {{name: string, category: string, time: Timing}} Task
 * @typedef {{name: string, interval: number, time: Timing | null,
 *   last_failure: {at: number, panic: string | null} | null,
 *   health: {enabled: boolean, next: number | null, completed: number, failures: number, missed: number}}} Job
 * @typedef {{window: number | null, kinds: Kind[], sweeps: Sweep[], tasks: Task[], jobs: Job[],
 *   maintenance: Record<string, number> | null, mailbox: Record<string, number> | null}} Tables
 */
/** @template Row @typedef {import("./dom.js").Column<Row>} Column */

/** @type {Column<{time: Timing}>[]} */
const TIMING = [
  ["Calls", (row) => count(row.time.calls)],
  ["Median", (row) => time(row.time.p50_ms)],
  ["p99", (row) => time(row.time.p99_ms)],
  ["Worst", (row) => time(row.time.worst_ms)],
  ["Panics", (row) => flagged(row.time.panics, "bad")],
];

/** @param {Tables} tables @param {import("./api.js").Live} live */
export function showTables(tables, live) {
  showKinds(tables);
  /** @type {Column<Sweep>[]} */
  const sweeps = [
    ["Sweep", (sweep) => sweep.name, "text"],
    ["Every", (sweep) => count(sweep.every)],
    ["Offset", (sweep) => count(sweep.offset)],
  ];
  showTable("sweeps", [...sweeps, ...TIMING], tables.sweeps, "There are no sweeps.");
  /** @type {Column<Task>[]} */
  const tasks = [
    ["Name", (task) => task.name, "text"],
    ["", (task) => make("span", "faint", task.category === task.name ? "" : task.category), "text"],
  ];
  showTable("tasks", [...tasks, ...TIMING], tables.tasks, "There is no pulse loop.");
  showJobs(tables.jobs, live);
  showQueues(tables);
}

/** @param {Tables} tables */
function showKinds({ kinds, window }) {
  const total = kinds.reduce((sum, kind) => sum + kind.total_ms, 0);
  /** @type {Column<Kind>[]} */
  const lateness = ["1 late", "2–3", "4–15", "16+"].map((title, index) => [
    title,
    (kind) => flagged(kind.late[index + 1] ?? 0, index < 2 ? "warn" : "bad"),
  ]);
  /** @type {Column<Kind>[]} */
  const costs = [
    ["Kind", (kind) => kind.name, "text"],
    ["Share of time", (kind) => bar("events", 0, kind.total_ms / total), "text"],
    ["Total", (kind) => time(kind.total_ms)],
    ["Mean", (kind) => time(kind.total_ms / kind.calls)],
    ["Worst", (kind) => time(kind.worst_ms)],
    ["Calls", (kind) => count(kind.calls)],
    ["On time", (kind) => count(kind.late[0] ?? 0)],
  ];
  showTable(
    "kinds",
    [...costs, ...lateness],
    kinds,
    window === null ? "Analytics are off." : "No events ran.",
  );
  setText(byId("window"), window ? `over the last ${count(window)} ticks; lateness is in ticks` : "");
  suggestKinds(kinds.map((kind) => kind.name));
}

/** @param {Job[]} jobs @param {import("./api.js").Live} live */
function showJobs(jobs, live) {
  const toggle = (/** @type {Job} */ { name, health }) => {
    const button = make("button", "", health.enabled ? "Disable" : "Enable");
    Object.assign(button.dataset, { key: name, enable: String(!health.enabled) });
    button.ariaLabel = `${button.textContent} ${name}`;
    button.disabled = !live.has_token;
    return button;
  };
  const next = (/** @type {Job} */ { health }) => {
    if (!health.enabled) return make("span", "warn", "disabled");
    return health.next === null ? "none" : count(health.next);
  };
  const failure = (/** @type {Job} */ { last_failure: last }) =>
    last ? `tick ${count(last.at)}: ${last.panic ?? "asked to retry"}` : "";
  /** @type {Column<Job>[]} */
  const columns = [
    ["Job", (job) => job.name, "text"],
    ["Every", (job) => count(job.interval)],
    ["Next tick", next],
    ["Runs", (job) => count(job.health.completed)],
    ["Worst", (job) => (job.time ? time(job.time.worst_ms) : "")],
    ["Missed", (job) => flagged(job.health.missed, "warn")],
    ["Failures", (job) => flagged(job.health.failures, "bad")],
    ["Last failure", failure, "text"],
  ];
  if (!live.capture) columns.push(["", toggle]);
  showTable("jobs", columns, jobs, "There are no jobs.");
}

/** @param {Tables} tables */
function showQueues({ maintenance, mailbox }) {
  /** @type {[string, number?, number?][]} */
  const rows = [
    ["Waiting", maintenance?.pending, mailbox?.waiting],
    ["Done", maintenance?.runs, mailbox?.applied],
    ["Merged", maintenance?.collapsed],
    ["Refused", undefined, mailbox?.refused],
    ["Found it full", maintenance?.capacity_failures, mailbox?.full],
  ];
  /** @type {Column<[string, number?, number?]>[]} */
  const columns = [
    ["Requests", ([name]) => name, "text"],
    ["Maintenance", ([, number]) => (number === undefined ? "" : count(number))],
    ["Mailbox", ([, , number]) => (number === undefined ? "" : count(number))],
  ];
  showTable("queues", columns, maintenance ? rows : [], "This game has no such queues.");
}
