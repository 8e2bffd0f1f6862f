// The play page: ties the field, the buttons and the keys to the log and the session.

import { CommandHistory } from "./play/history.js";
import { Log } from "./play/log.js";
import { Session } from "./play/session.js";

/** In bytes. The server hangs up on a longer one. */
const LONGEST_LINE = 1024;

const button = (/** @type {string} */ id) => /** @type {HTMLButtonElement} */ (document.getElementById(id));
const form = /** @type {HTMLFormElement} */ (document.getElementById("form"));
const field = /** @type {HTMLInputElement} */ (document.getElementById("field"));
const view = /** @type {HTMLElement} */ (document.getElementById("log"));

const log = new Log(view, button("latest"));
const commands = new CommandHistory();
let session = new Session(log, refresh);

const isMasked = () => field.type === "password";
const canRecall = () => session.hasLoggedIn && !session.hasEnded && !isMasked();

function refresh() {
  const { hasEnded, hasLoggedIn, mayBeSecret } = session;
  if (hasEnded && isMasked()) field.value = "";
  // What was begun under the mask stays under it, whatever the server says meanwhile.
  const type = mayBeSecret || (isMasked() && field.value) ? "password" : "text";
  if (field.type !== type) field.type = type;
  if (isMasked()) field.ariaLabel = "Password";
  else field.ariaLabel = hasLoggedIn ? "Command" : "Name";
  const isTooLong = new TextEncoder().encode(field.value).length > LONGEST_LINE;
  field.setCustomValidity(isTooLong ? `A line is at most ${LONGEST_LINE} bytes.` : "");
  field.readOnly = button("send").hidden = hasEnded;
  button("reconnect").hidden = !hasEnded;
  button("earlier").disabled = button("later").disabled = !canRecall();
}

function send() {
  const line = field.value;
  if (canRecall()) commands.add(line);
  session.send(line, isMasked());
  startAfresh();
}

function reconnect() {
  session = new Session(log, refresh);
  log.notice("Connecting…");
  commands.rewind();
  startAfresh();
}

function startAfresh() {
  field.value = "";
  refresh();
  log.follow();
}

/** @param {1 | -1} step */
function recall(step) {
  if (!canRecall()) return;
  field.value = commands.recall(step, field.value);
  refresh();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!session.hasEnded) send();
  // One who was logging in may still be typing a password, which must not become the next name.
  else if (session.hasLoggedIn) reconnect();
});
button("reconnect").addEventListener("click", () => {
  reconnect();
  field.focus();
});
button("earlier").addEventListener("click", () => recall(1));
button("later").addEventListener("click", () => recall(-1));
// A button that took the focus would close a phone's keyboard.
form.addEventListener("mousedown", (event) => {
  if (event.target !== field) event.preventDefault();
});

field.addEventListener("input", refresh);
// Undoing could bring a deleted password back without its mask.
field.addEventListener("beforeinput", (event) => {
  if (event.inputType.startsWith("history")) event.preventDefault();
});
field.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "ArrowUp") recall(1);
  else if (event.key === "ArrowDown") recall(-1);
  else if (event.key === "PageUp") log.turnPage(-1);
  else if (event.key === "PageDown") log.turnPage(1);
  else return;
  event.preventDefault();
});

// Typing and pasting go to the field from anywhere. Copying, scrolling and pressing a button do not.
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (target instanceof HTMLButtonElement && (key === "Enter" || key === " ")) return;
  const isShortcut = (event.ctrlKey && !event.altKey) || event.metaKey;
  if (isShortcut ? key === "v" : /^(.|Enter|Backspace|Dead|Process)$/u.test(key)) field.focus();
});
view.addEventListener("click", () => {
  if (!log.hasSelection) field.focus();
});

// Safari lays its keyboard over the page, and does not make the page shorter.
visualViewport?.addEventListener("resize", function () {
  document.body.style.setProperty("--visible-height", `${this.height * this.scale}px`);
  if (this.scale === 1) scrollTo(0, 0);
});

refresh();
field.disabled = false;
field.focus();
