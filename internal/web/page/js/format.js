/** @param {number | null | undefined} cost */
export const money = (cost) => (typeof cost === "number" ? "$" + cost.toFixed(2) : "");

/** @param {number} seconds */
export function duration(seconds) {
  const s = Math.max(0, Math.round(seconds)), m = Math.floor(s / 60);
  if (s < 60) return `${s}s`;
  return m < 60 ? `${m}m ${s % 60}s` : `${Math.floor(m / 60)}h ${m % 60}m`;
}

/** A duration that is over, and so can be exact. @param {number} seconds */
export const took = (seconds) => (seconds < 10 ? seconds.toFixed(1) + "s" : duration(seconds));

/** An estimate, no more exact than it deserves. @param {number} seconds */
export function roughly(seconds) {
  if (seconds < 55) return `${Math.ceil(seconds / 5) * 5}s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)}m` : `${(seconds / 3600).toFixed(1)}h`;
}

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} n */
export const tokens = (n) =>
  n ? (n >= 1e6 ? (n / 1e6).toFixed(1) + "M" : n >= 1e3 ? (n / 1e3).toFixed(1) + "k" : n) + " tokens" : "";

/** @param {number} bytes */
export const size = (bytes) => (bytes < 1e6 ? `${Math.round(bytes / 1e3)} KB` : `${(bytes / 1e6).toFixed(2)} MB`);

const dayAndTime =
  new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

/** @param {string} time */
export const date = (time) => dayAndTime.format(new Date(time));

/** Joins the parts that are there. @param {(string | 0 | false | null | undefined)[]} parts */
export const dots = (...parts) => parts.filter(Boolean).join(" · ");

/** @param {string} words */
export const capital = (words) => words.charAt(0).toUpperCase() + words.slice(1);

let skew = 0, skewedAt = "";

/** Takes ralph's clock for the true one: the page may be on another machine. @param {string} at */
export function setClock(at) {
  if (at !== skewedAt) [skew, skewedAt] = [Date.parse(at) - Date.now(), at];
}

export const now = () => Date.now() + skew;

/** Seconds from a time until another, or now. @param {string} start @param {string} [end] */
export const between = (start, end) => ((end ? Date.parse(end) : now()) - Date.parse(start)) / 1000;

/** @param {string} time */
export function ago(time) {
  const minutes = Math.floor(between(time) / 60);
  if (minutes < 60) return minutes < 1 ? "just now" : `${minutes}m ago`;
  return minutes < 2880 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / 1440)}d ago`;
}
