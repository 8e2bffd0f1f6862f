// One pulse: a sentence on why it took as long as it did, and its spans in order.

import { bar, byId, make, setChildren, setText, showTable } from "./dom.js";
import { causeName, count, percent, severity, time } from "./format.js";

/** @typedef {import("./api.js").Pulse} Pulse @typedef {import("./api.js").Span} Span */

/** @param {Pulse} pulse */
export function showTimeline(pulse) {
  const { tick, time_ms } = pulse.summary;
  setText(byId("timeline-title"), `Timeline of tick ${count(tick)}`);
  byId("verdict").replaceChildren(...verdict(pulse));
  const causes = pulse.causes.map((cause) => make("li", "", `${causeName(cause)} ${time(cause.time_ms)}`));
  setChildren(byId("causes"), causes);

  /** @type {import("./dom.js").Column<Span>[]} */
  const columns = [
    ["What", (span) => "\u2003".repeat(Math.min(span.depth, 8)) + span.name, "text"],
    ["", (span) => make("span", "faint", span.category === span.name ? "" : span.category), "text"],
    ["Time", (span) => time(span.length_ms)],
    [
      `0 to ${time(time_ms)}`,
      (span) => bar(span.phase ?? "idle", span.start_ms / time_ms, span.length_ms / time_ms),
      "track",
    ],
  ];
  showTable("spans", columns, rows(pulse), "");
}

/** @param {string} why */
export function showNoTimeline(why) {
  setText(byId("timeline-title"), "Timeline");
  setText(byId("verdict"), why);
  setChildren(byId("causes"), []);
  setChildren(byId("spans"), []);
}

/** @param {Pulse} pulse @returns {(string | Node)[]} */
function verdict({ summary, late_ms, events, limit, omitted }) {
  const { time_ms, period_ms, cause, backlog } = summary;
  const over =
    time_ms > period_ms ? `, ${time(time_ms - period_ms)} past its deadline` : ` of its ${time(period_ms)}`;
  const parts = ["It took ", make("strong", severity(summary), time(time_ms)), `${over}.`];
  if (cause)
    parts.push(
      ` ${percent(cause.time_ms, time_ms)} of the pulse was `,
      make("strong", "", causeName(cause)),
      ".",
    );
  if (limit)
    parts.push(` The ${limit} budget ended its pass: it ran ${count(events)} and left ${count(backlog)}.`);
  if (late_ms > period_ms / 10) parts.push(` It began ${time(late_ms)} late.`);
  if (omitted > 0) parts.push(` Shorter spans left out: ${count(omitted)}.`);
  return parts;
}

/** The spans of its work. The kinds of event follow the pass, laid end to end, though their calls
 * were mixed together. @param {Pulse} pulse @returns {Span[]} */
function rows({ spans, kinds }) {
  const jobs = new Set(spans.filter((span) => span.category === "job").map((span) => span.name));
  const pass = spans.find((span) => span.category === "events");
  let start = pass?.start_ms ?? 0;
  const kindRows = kinds
    .filter((kind) => !jobs.has(kind.name))
    .map(({ name, calls, total_ms }) => {
      start += total_ms;
      return {
        name,
        category: `× ${count(calls)}`,
        phase: "events",
        depth: 1,
        start_ms: start - total_ms,
        length_ms: total_ms,
      };
    });
  return spans.filter((span) => span.phase).flatMap((span) => (span === pass ? [span, ...kindRows] : [span]));
}
