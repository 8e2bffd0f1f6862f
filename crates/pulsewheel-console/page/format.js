// Numbers and names, as people read them.

const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const finePercent = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 });

/** @param {number} number @returns {string} */
export function count(number) {
  return number.toLocaleString("en");
}

/** @param {number} ms @returns {string} */
export function time(ms) {
  if (ms === 0) return "0";
  if (ms < 1) return `${threeDigits.format(ms * 1000)} µs`;
  return ms < 1000 ? `${threeDigits.format(ms)} ms` : `${threeDigits.format(ms / 1000)} s`;
}

/** @param {number} part @param {number} whole @returns {string} */
export function percent(part, whole) {
  const share = whole > 0 ? (100 * part) / whole : 0;
  return share > 0 && share < 1 ? "<1%" : `${Math.round(share)}%`;
}

/** @param {number} factor A time scale, which is kept in thousandths. @returns {string} */
export function scale(factor) {
  return finePercent.format(factor);
}

/** @param {{category: string, name: string} | null} cause @returns {string} */
export function causeName(cause) {
  if (!cause) return "";
  if (cause.category === "kind") return `“${cause.name}” events`;
  return cause.name === cause.category ? cause.name : `${cause.category} “${cause.name}”`;
}

/** A name as a search compares it, without letter case or spaces. @param {string} name */
export function letters(name) {
  return name.replace(/\s/g, "").toLowerCase();
}

/** How worrying a pulse's length is, as a class. @param {import("./api.js").Summary} pulse */
export function severity(pulse) {
  if (pulse.time_ms > pulse.period_ms) return "bad";
  return pulse.time_ms > 0.75 * pulse.period_ms ? "warn" : "";
}
