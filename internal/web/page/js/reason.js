// Why a task stands as it does, and what was found in its work.

import { forPage } from "./advice.js";
import { h } from "./dom.js";
import { capital, count } from "./format.js";
/** @import { Finding, Task } from "./types.js" */

/** @param {Finding[]} [found] */
export const textsOf = (found = []) => found.map(({ text }) => text);

/** ralph ends a very long list with "and 10 more". @param {string} line */
const unlisted = (line) => /^and (\d+) more$/.exec(line)?.[1];

/** @param {string[]} found */
export const totalOf = (found) => found.reduce((sum, line) => sum + Number(unlisted(line) ?? 1), 0);

/** @param {string[]} found @param {{path: string}} file */
export const foundIn = (found, { path }) => found.filter((line) => line.startsWith(path + ":"));

/**
 * Doubts or findings, under their count.
 * @param {string[]} all @param {string} noun @param {number} most that show until the rest is asked for
 */
export function findings(all, noun, most = Infinity) {
  const list = (/** @type {string[]} */ some) => h("ul", null, some.map((line) => h("li", null, line)));
  const rest = all.slice(most);
  return all.length > 0 && h("div.findings", null,
    h("strong", null, count(totalOf(all), noun)), list(all.slice(0, most)),
    rest.length > 0 && h("details", null, h("summary", null, `and ${totalOf(rest)} more`), list(rest)));
}

/** An agent's own words, which stay as they are. @param {Task} task */
const isQuoted = ({ cause }) => cause === "question" || cause === "incomplete";

/** The first line of its reason. @param {Task} task */
export function gist(task) {
  const [first] = task.reason.split("\n");
  if (isQuoted(task)) return first;
  // Only these end in advice. Others may quote a check.
  const advises = ["checkout", "submodule", "operator"].includes(task.cause ?? "");
  return advises ? forPage(first).words : first.replace("; see: ralph diff " + task.id, "");
}

const editHint = "You can edit its files in ";

/** @param {Task} task */
export function reason(task) {
  const found = textsOf(task.findings), quoted = isQuoted(task);
  // Where its files are is among its details, and matters first only to a task that is done by hand.
  const shownElsewhere = (/** @type {string} */ line) =>
    found.includes(line) || (line.startsWith(editHint) && task.blocked !== "manual");
  const rest = task.reason.split("\n").slice(1).filter((line) => quoted || !shownElsewhere(line)).join("\n");
  return h("div.reason", null,
    h("p", null, capital(gist(task))),
    findings(found, task.cause === "evidence" ? "doubt" : "finding", 4),
    rest && h(quoted || rest.startsWith(editHint) ? "p.lines" : "pre.output", null, rest));
}
