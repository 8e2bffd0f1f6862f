// The kinds that the timer search suggests: those that have run, and those that are only pending.

import { read } from "./api.js";
import { byId, setChildren } from "./dom.js";

const MOST_PENDING = 1000;

/** @type {string[]} */
let haveRun = [];
/** @type {Set<string>} */
let pending = new Set();
let isSurveying = false;

function show() {
  const names = [...new Set([...haveRun, ...pending])].sort();
  setChildren(
    byId("kind-names"),
    names.map((name) => new Option(name, name)),
  );
}

/** @param {string[]} kinds Those that have run lately. */
export function suggestKinds(kinds) {
  haveRun = kinds;
  show();
}

/** Walks the pending timers, in the millisecond of each pulse that searches share. */
async function survey() {
  /** @type {Set<string>} */
  const seen = new Set();
  /** @type {Record<string, string> | undefined} */
  let query = {};
  while (query && seen.size < MOST_PENDING) {
    /** @type {{kinds: string[], next: string | null}} */
    const { kinds, next } = await read(`/page/kinds?${new URLSearchParams(query)}`);
    for (const kind of kinds.slice(0, MOST_PENDING - seen.size)) {
      seen.add(kind);
      pending.add(kind);
    }
    query = next ? { from: next } : undefined;
    if (!query || seen.size === MOST_PENDING) pending = seen;
    show();
  }
}

export function clearSuggestions() {
  pending.clear();
  suggestKinds([]);
}

/** The game pays for a survey only when someone is about to search. */
export function startSuggestions() {
  byId("search-kind").addEventListener("focus", async () => {
    if (isSurveying) return;
    isSurveying = true;
    // The search works without suggestions, and says for itself what is wrong.
    await survey().catch(() => {});
    isSurveying = false;
  });
}
