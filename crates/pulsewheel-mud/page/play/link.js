// One connection to the game, which notices when it has died.

const QUIET_MS = 10_000;
const TIME_TO_ANSWER_MS = 20_000;

/** @typedef {{text: string, secret: boolean}} Message */

export class Link {
  #socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/ws`);
  #timer = 0;
  #onEnd;

  /**
   * @param {(message: Message) => void} onMessage
   * @param {(why: string) => void} onEnd
   */
  constructor(onMessage, onEnd) {
    this.#onEnd = onEnd;
    let why = "The game cannot be reached.";
    this.#socket.onmessage = ({ data }) => {
      why = "The connection is lost.";
      this.#watch();
      /** @type {Message} */
      const message = JSON.parse(data);
      if (message.text) onMessage(message);
    };
    this.#socket.onclose = ({ wasClean }) => this.#end(wasClean ? "The connection is closed." : why);
    this.#watch();
  }

  /** @param {string} line */
  send(line) {
    this.#socket.send(line);
  }

  /** A script can neither send a ping nor see one, so the server answers an empty binary message. */
  #watch() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(new ArrayBuffer(0));
      this.#timer = setTimeout(() => this.#end("The game does not answer."), TIME_TO_ANSWER_MS);
    }, QUIET_MS);
  }

  /** @param {string} why */
  #end(why) {
    clearTimeout(this.#timer);
    // On a dead link the close event would be a long time coming.
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    this.#onEnd(why);
  }
}
