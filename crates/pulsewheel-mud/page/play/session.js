// One visit to the game, and the rules for what may be a password.
//
// A player can type faster than the server can ask. So during the login, all that is typed ahead of a
// question counts as secret, and waits here until that question has come.

import { Link } from "./link.js";

/** How the game's own prompt ends, and none of the login's questions. */
const GAME_PROMPT = "> ";

export class Session {
  hasLoggedIn = false;
  hasEnded = false;
  /** @type {"name" | "secret" | "command" | undefined} What the server is waiting for. */
  #wanted;
  #hasTyped = false;
  /** @type {{line: string, isSecret: boolean}[]} */
  #typedAhead = [];
  #log;
  #link;

  /**
   * @param {import("./log.js").Log} log
   * @param {() => void} onChange
   */
  constructor(log, onChange) {
    this.#log = log;
    this.#link = new Link(
      (message) => {
        this.#receive(message);
        onChange();
      },
      (why) => {
        this.hasEnded = true;
        this.#typedAhead = [];
        log.notice(why);
        onChange();
      },
    );
  }

  /** Whether a line that is begun now could be a password. The very first is always a name. */
  get mayBeSecret() {
    return this.#wanted ? this.#wanted === "secret" : this.#hasTyped;
  }

  /**
   * @param {string} line
   * @param {boolean} isSecret
   */
  send(line, isSecret) {
    this.#hasTyped = true;
    this.#typedAhead.push({ line, isSecret });
    this.#answer();
  }

  /** @param {import("./link.js").Message} message */
  #receive({ text, secret }) {
    this.#log.show(text);
    if (text.endsWith("\n")) return;
    this.hasLoggedIn ||= text.endsWith(GAME_PROMPT);
    if (secret) this.#wanted = "secret";
    else this.#wanted = this.hasLoggedIn ? "command" : "name";
    this.#answer();
  }

  #answer() {
    while (this.#wanted) {
      const typed = this.#typedAhead.shift();
      if (!typed) return;
      if (typed.isSecret && this.#wanted === "name") {
        this.#typedAhead = [];
        this.#log.notice("That may have been a password, so it was not sent. Type your name.");
        return;
      }
      this.#link.send(typed.line);
      this.#log.echo(typed.isSecret ? "" : typed.line);
      if (this.#wanted !== "command") this.#wanted = undefined;
    }
  }
}
