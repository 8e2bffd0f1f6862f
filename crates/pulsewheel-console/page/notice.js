// The banner that says how the last thing that the user asked for went.

import { explain, whenBack } from "./api.js";
import { byId, setText } from "./dom.js";

let shown = new AbortController();

/** Good news fades. Any other stays until the next. @param {string} text @param {"good" | "bad" | ""} kind */
export function notify(text, kind) {
  const notice = byId("notice");
  setText(notice, text);
  notice.className = `banner ${kind}`;
  notice.hidden = !text;
  shown.abort();
  shown = new AbortController();
  const { signal } = shown;
  if (kind === "good") setTimeout(() => signal.aborted || notify("", ""), 8000);
}

/** @param {string} what @param {unknown} error */
export function notifyFailure(what, error) {
  notify(`${what} failed: ${explain(error)}.`, "bad");
  whenBack(error, () => notify("The console is back. Try that again.", "good"), shown.signal);
}
