// The token: where it comes from, how it is sent, and asking for it.

import { byId, setText, typed } from "./dom.js";

/** @param {string} token */
function useToken(token) {
  // Encoded, since a header cannot hold every character that can be pasted. A real token is unchanged.
  sessionStorage.setItem("token", encodeURIComponent(token.trim()));
}

/** Moves a token out of the address bar, where it would be bookmarked and shared. */
function takeTokenFromAddress() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    useToken(token);
    history.replaceState(null, "", location.pathname + location.search);
  }
}

/** @returns {Record<string, string>} */
export function authorization() {
  const token = sessionStorage.getItem("token");
  return token ? { Authorization: `Bearer ${token}` } : {};
}

/** If a token that the console has accepted is refused later, the game has restarted. */
export function noteTokenAccepted() {
  sessionStorage.setItem("accepted", sessionStorage.getItem("token") ?? "");
}

/** @param {string} what What needs the token, or nothing to stop asking. */
export function askForToken(what) {
  byId("unlock").hidden = !what;
  const token = sessionStorage.getItem("token");
  const refusal =
    token === sessionStorage.getItem("accepted")
      ? "The game has restarted with a new token. "
      : "That token is wrong, or is from before a restart. ";
  const advice = "Open the address that the game printed when it started, or paste it here.";
  setText(byId("locked"), `${token ? refusal : ""}${what} the token. ${advice}`);
}

export function startToken() {
  takeTokenFromAddress();
  addEventListener("hashchange", takeTokenFromAddress);
  const form = typed("unlock", HTMLFormElement);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const { value } = typed("token", HTMLInputElement);
    useToken(value.split("#token=").at(-1) ?? value);
    form.reset();
  });
}
