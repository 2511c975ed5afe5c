// The log of one step, a part at a time, so that its size does not matter.

import { h, memo } from "../dom.js";
import { size } from "../format.js";
import { redraw } from "../frame.js";
import { use } from "../live.js";
import { pending } from "../parts.js";
import { taskPath } from "../route.js";
/** @import { Answer, Entry, LogPart, Span, Task } from "../types.js" */

/** For each step, the ends of the parts that were turned back to. @type {Map<string, number[]>} */
const turnedBack = new Map();

/** @param {Task} task @param {Span} step */
const routeOf = (task, step) => `${taskPath(task)}/steps/${encodeURIComponent(step.id)}`;

/** @param {Task} task @param {Span} step */
export function log(task, step) {
  const ends = turnedBack.get(step.id) ?? [], end = ends.at(-1), live = !step.end && !end;
  /** @type {Answer<LogPart>} */
  const resource = use(routeOf(task, step) + (end ? "?before=" + end : ""), live ? String(Date.now() >> 9) : "");
  const part = resource.data;
  if (!part) return pending(resource);
  const turn = (/** @type {string} */ label, /** @type {number[]} */ to) =>
    h("button.quiet", { key: label, onclick: () => (turnedBack.set(step.id, to), redraw()) }, label);
  return [
    (part.earlier || !!end) && h("div.paging", null,
      h("span.dim", null, `${size(part.from)} to ${size(part.to)} of ${size(part.size)}`),
      part.earlier && turn("Earlier", [...ends, part.from]), !!end && turn("Later", ends.slice(0, -1))),
    h("div.following", { key: end, tabindex: 0, role: "region", "aria-label": "Output" }, lines(part)),
  ];
}

/** @param {Task} task @param {Span} step */
export function prompt(task, step) {
  /** @type {Answer<{prompt: string}>} */
  const resource = use(routeOf(task, step) + "/prompt", step.end ?? ""), words = resource.data?.prompt;
  if (words === undefined) return pending(resource);
  return h("pre.prompt", { tabindex: 0, role: "region", "aria-label": "Prompt" }, words || "Its log has no prompt.");
}

const lines = memo((/** @type {LogPart} */ { entries, output }) => {
  const shown = entries.filter(({ text, kind, outcome }) => text || kind === "tool_start" || outcome?.error);
  return h("div", null, shown.map(entry), output && h("pre", null, output.trimEnd()),
    !shown.length && !output && h("p.dim", null, "No output."));
});

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

/** @param {Entry} entry */
const entry = ({ time, kind, tool, text, outcome }) =>
  h("div.entry", { "data-kind": outcome ? "tool_end" : kind },
    h("time.wide-only", null, clock.format(new Date(time))),
    h("p.lines", null, kind === "tool_start" && h("b", null, tool, " "), outcome?.error ?? text));
