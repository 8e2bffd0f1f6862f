// A plain terminal for the game. What the server sends goes in as text, never as markup.

const MOST_KEPT = 2000;
const log = /** @type {HTMLPreElement} */ (document.querySelector("pre"));
const input = /** @type {HTMLInputElement} */ (document.querySelector("input"));
const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/ws`);

/** @param {string} text */
function show(text) {
  const wasAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
  log.append(text);
  while (log.childNodes.length > MOST_KEPT) log.firstChild?.remove();
  if (wasAtEnd) log.scrollTop = log.scrollHeight;
}

socket.addEventListener("message", ({ data }) => {
  /** @type {{text: string, secret: boolean}} */
  const { text, secret } = JSON.parse(data);
  show(text);
  input.type = secret ? "password" : "text";
});

socket.addEventListener("close", () => {
  show("\nThe connection is closed. Reload the page to connect again.\n");
  input.disabled = true;
});

input.form?.addEventListener("submit", (event) => {
  event.preventDefault();
  if (socket.readyState !== WebSocket.OPEN) return;
  socket.send(input.value);
  show(input.type === "password" ? "\n" : `${input.value}\n`);
  input.value = "";
});
