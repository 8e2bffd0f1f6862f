// Building the page. Whatever comes from the game goes in as text, never as markup.

import { count } from "./format.js";

/** @template {HTMLElement} T @param {string} id @param {new () => T} type @returns {T} */
export function typed(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`#${id} is missing`);
  return element;
}

/** @param {string} id @returns {HTMLElement} */
export function byId(id) {
  return typed(id, HTMLElement);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {...(string | Node)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** Leaves equal text alone, so that it stays selected and is not announced again.
 * @param {HTMLElement} element @param {string} text */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Shows the parts whose `data-views` name this view, and hides the rest.
 * @param {"loop" | "loops" | "capture"} view */
export function showView(view) {
  for (const part of document.querySelectorAll("[data-views]")) {
    part.toggleAttribute("hidden", !part.getAttribute("data-views")?.split(" ").includes(view));
  }
}

/** Changes only the parts that differ, and keeps the focus on the element with the same `data-key`.
 * @param {HTMLElement} parent @param {HTMLElement[]} children */
export function setChildren(parent, children) {
  const focused = document.activeElement;
  const key = focused instanceof HTMLElement && parent.contains(focused) && focused.dataset.key;
  morph(parent, children);
  if (key && !focused.isConnected) {
    const twin = parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
    if (twin instanceof HTMLElement) twin.focus({ preventScroll: true });
  }
}

/** @param {Element} parent @param {Element[]} children */
function morph(parent, children) {
  children.forEach((child, index) => {
    const old = parent.children[index];
    if (!old) parent.append(child);
    else if (old.isEqualNode(child)) return;
    else if (old.matches("tbody, tr") && old.tagName === child.tagName) morph(old, [...child.children]);
    else old.replaceWith(child);
  });
  while (parent.children.length > children.length) parent.lastElementChild?.remove();
}

/** @param {string} phase @param {number} start @param {number} length As shares of the track. */
export function bar(phase, start, length) {
  const element = make("div", "bar");
  element.style.setProperty("--phase", `var(--${phase})`);
  element.style.marginLeft = `${(100 * start).toFixed(1)}%`;
  element.style.width = `${(100 * length).toFixed(1)}%`;
  return element;
}

/** A count that should be zero. @param {number} number @param {string} kind */
export function flagged(number, kind) {
  return make("span", number > 0 ? kind : "faint", count(number));
}

/** @param {string} title @param {string} value @param {string} detail @param {string} [kind] */
export function figure(title, value, detail, kind = "") {
  const parts = [make("dd", `figure ${kind}`, value), make("dd", "faint", detail)];
  return make("div", "", make("dt", "", title), ...parts);
}

/** A heading, what goes under it for one row, and a class for both.
 * @template Row @typedef {[string, (row: Row) => string | Node, string?]} Column */

/** @template Row @param {string} id @param {Column<Row>[]} columns @param {Row[]} rows @param {string} ifEmpty */
export function showTable(id, columns, rows, ifEmpty) {
  const head = make("tr", "", ...columns.map(([title, , kind]) => make("th", kind ?? "", title)));
  const body = rows.map((row) =>
    make("tr", "", ...columns.map(([, show, kind]) => cell(show(row), kind ?? ""))),
  );
  const parts = [make("thead", "", head), make("tbody", "", ...body)];
  setChildren(byId(id), rows.length > 0 ? parts : [make("caption", "faint text", ifEmpty)]);
}

/** @param {string | Node} content @param {string} kind */
function cell(content, kind) {
  const element = make("td", kind, content);
  if (kind === "text" && typeof content === "string") element.title = content;
  return element;
}
