// What has been said so far. Everything goes in as text, never as markup.

const MOST_LINES = 3000;
/** In pixels. On a zoomed page the end is never reached exactly. */
const NEAR_THE_END = 4;

export class Log {
  #view;
  #latest;
  /** @type {HTMLElement | undefined} The last line, while it waits for an answer. */
  #prompt;
  #isFollowing = true;
  #last = { top: 0, shape: "" };

  /**
   * @param {HTMLElement} view
   * @param {HTMLElement} latest The button that leads back to the end.
   */
  constructor(view, latest) {
    this.#view = view;
    this.#latest = latest;
    latest.addEventListener("click", () => this.follow());
    view.addEventListener("scroll", () => this.#noticeScrolling());
    new ResizeObserver(() => this.#settle()).observe(view);
  }

  get hasSelection() {
    const selection = getSelection();
    return selection?.type === "Range" && this.#view.contains(selection.anchorNode);
  }

  /** @param {string} text From the game. What follows its last line break is a prompt. */
  show(text) {
    this.#change(() => {
      const lines = text.split("\n");
      const prompt = lines.pop();
      // A prompt that got no answer gives way to the new one.
      if (prompt) this.#prompt?.remove();
      else this.#endPrompt();
      for (const line of lines) this.#add(`${line}\n`);
      this.#prompt = prompt ? this.#add(prompt) : undefined;
    });
  }

  /** @param {string} line What the player sent, which goes after the prompt. */
  echo(line) {
    this.#change(() => {
      this.#prompt ??= this.#add("");
      this.#prompt.appendChild(document.createElement("kbd")).append(line);
      this.#endPrompt();
    });
  }

  /** @param {string} text From the page itself. */
  notice(text) {
    this.#change(() => {
      this.#endPrompt();
      this.#add(`${text}\n`).className = "notice";
    });
  }

  follow() {
    if (this.hasSelection) getSelection()?.removeAllRanges();
    this.#isFollowing = true;
    this.#settle();
  }

  /** @param {1 | -1} step 1 is down. */
  turnPage(step) {
    this.#view.scrollBy(0, step * 0.9 * this.#view.clientHeight);
  }

  /** @param {string} text */
  #add(text) {
    const line = document.createElement("span");
    line.append(text);
    return this.#view.appendChild(line);
  }

  #endPrompt() {
    this.#prompt?.append("\n");
    this.#prompt = undefined;
  }

  /** @param {() => void} write */
  #change(write) {
    // The event for a scroll may still be on its way.
    this.#noticeScrolling();
    write();
    this.#dropOldest();
    this.#settle();
  }

  #dropOldest() {
    const view = this.#view;
    const excess = view.childElementCount - MOST_LINES;
    if (excess <= 0) return;
    const fromEnd = view.scrollHeight - view.scrollTop;
    for (let line = 0; line < excess; line++) view.firstChild?.remove();
    view.scrollTop = view.scrollHeight - fromEnd;
  }

  get #isAtEnd() {
    const { scrollHeight, scrollTop, clientHeight } = this.#view;
    return scrollHeight - scrollTop - clientHeight < NEAR_THE_END;
  }

  get #shape() {
    const { scrollHeight, clientWidth, clientHeight } = this.#view;
    return `${clientWidth} by ${clientHeight} of ${scrollHeight}`;
  }

  /** Only the reader stops the following. A change of shape can also move the view off the end. */
  #noticeScrolling() {
    const { top, shape } = this.#last;
    if (this.#shape !== shape) return this.#settle();
    if (this.#isAtEnd) this.#isFollowing = true;
    else if (this.#view.scrollTop < top) this.#isFollowing = false;
    this.#notePlace();
  }

  #settle() {
    if (this.#isFollowing && !this.hasSelection) this.#view.scrollTop = this.#view.scrollHeight;
    this.#notePlace();
  }

  #notePlace() {
    this.#last = { top: this.#view.scrollTop, shape: this.#shape };
    this.#latest.hidden = this.#isAtEnd;
  }
}
