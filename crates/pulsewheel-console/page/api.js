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
 * @typedef {{instance: string, has_token: boolean, status: Status, pulses: Summary[],
 *   slow: Summary[]}} Live
 */

/** The console answered, and said no. */
export class Refusal extends Error {
  /** @param {number} status @param {string} why */
  constructor(status, why) {
    super(why);
    this.status = status;
  }
}

/** @param {string} token */
export function useToken(token) {
  // Encoded, since a header cannot hold every character that can be pasted. A real token is unchanged.
  sessionStorage.setItem("token", encodeURIComponent(token.trim()));
}

/** Moves a token out of the address bar, where it would be bookmarked and shared. */
export function takeTokenFromAddress() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    useToken(token);
    history.replaceState(null, "", location.pathname);
  }
}

/** @param {string} path @param {RequestInit} [options] @returns {Promise<Response>} */
export async function request(path, options = {}) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(path, {
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    signal: AbortSignal.timeout(15_000),
    ...options,
  });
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
