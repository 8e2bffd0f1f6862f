// Talking to the console, and the shapes of its answers. Every time is in milliseconds.

/**
 * @typedef {{category: string, name: string, time_ms: number}} Cause
 * @typedef {{number: number, tick: number, time_ms: number, period_ms: number, phases_ms: number[],
 *   backlog: number, debt_ms: number, cause: Cause | null}} Summary
 * @typedef {{name: string, category: string, phase: string | null, depth: number, start_ms: number,
 *   length_ms: number}} Span
 * @typedef {{summary: Summary, late_ms: number, events: number, limit: string | null, causes: Cause[],
 *   spans: Span[], omitted: number,
 *   kinds: {name: string, calls: number, total_ms: number, worst_ms: number}[]}} Pulse
 * @typedef {{pulse: number, tick: number, overflows: number, dropped: number | null, panics: number | null,
 *   pending: number, paused: number, held: number, owners: number, backlog: number, debt_ms: number,
 *   period_ms: number, frozen: boolean, speed: number | null, silent_ms: number}} Status
 * @typedef {{tick: number, name: string | null, category: string | null, lasted_ms: number}} Hang
 * @typedef {{reason: string, at: string, loop: string | null, pulse: number | null,
 *   hang: Hang | null}} Capture
 * @typedef {{instance: string, has_token: boolean, status: Status, pulses: Summary[], slow: Summary[],
 *   loops: number, overview: boolean, captures: boolean, capture: Capture | null}} Live
 */

import { authorization } from "./token.js";

/** The named loop that this page is about, if it is about one. */
export const loopName = new URLSearchParams(location.search).get("loop");

/** Its event "heard" follows each poll that succeeds. */
export const connection = new EventTarget();

/** What a proxy answers when the console is away. */
const GATEWAY_ERRORS = [502, 504];

/** The console answered, and said no. */
export class Refusal extends Error {
  /** @param {number} status @param {string} why */
  constructor(status, why) {
    super(why);
    this.status = status;
  }
}

/** @param {string} path @param {RequestInit} [options] @returns {Promise<Response>} */
export async function request(path, options = {}) {
  const url = new URL(path, location.origin);
  if (loopName !== null) url.searchParams.set("loop", loopName);
  const response = await fetch(url, {
    headers: authorization(),
    signal: AbortSignal.timeout(15_000),
    ...options,
  });
  if (GATEWAY_ERRORS.includes(response.status)) throw new Error(response.statusText);
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response;
}

/** @template T @param {string} path @param {RequestInit} [options] @returns {Promise<T>} */
export async function read(path, options) {
  return (await request(path, options)).json();
}

/** @param {object} order @returns {Promise<{ok: boolean, problem?: string}>} */
export function control(order) {
  return read("/api/control", { method: "POST", body: JSON.stringify(order) });
}

/** @param {unknown} error @returns {string} */
export function explain(error) {
  return error instanceof Refusal ? error.message : "the console cannot be reached";
}

/** Whatever says that the console is away must stop saying so once it is back.
 * @param {unknown} error @param {() => void} retract @param {AbortSignal} signal Ends the wait. */
export function whenBack(error, retract, signal) {
  const isAway = !(error instanceof Refusal) || error.status === 401;
  if (isAway) connection.addEventListener("heard", retract, { once: true, signal });
}
