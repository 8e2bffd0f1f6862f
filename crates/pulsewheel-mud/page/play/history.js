// Earlier commands. They are kept in memory only, so the next user of the browser finds none.

const MOST_KEPT = 200;

export class CommandHistory {
  /** @type {string[]} The newest is first. */
  #commands = [];
  /** Which of them is in the field, or -1 for the draft. */
  #place = -1;
  #draft = "";

  /** @param {string} command */
  add(command) {
    if (command.trim() && command !== this.#commands[0]) {
      this.#commands = [command, ...this.#commands].slice(0, MOST_KEPT);
    }
    this.rewind();
  }

  rewind() {
    this.#place = -1;
  }

  /**
   * Returns what belongs in the field next. Stepping past the newest command brings the draft back.
   * @param {1 | -1} step 1 is earlier.
   * @param {string} typed What is in the field now.
   */
  recall(step, typed) {
    const place = this.#place + step;
    if (place < -1 || place >= this.#commands.length) return typed;
    if (this.#place === -1) this.#draft = typed;
    this.#place = place;
    return this.#commands[place] ?? this.#draft;
  }
}
