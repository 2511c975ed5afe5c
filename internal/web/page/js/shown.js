// What the person has been shown. Each order carries it, and ralph refuses one that is out of date.

import { taskPath } from "./route.js";
/** @import { Order, Overview, Task, Verb } from "./types.js" */

export const shown = {
  /** @type {Overview | undefined} */
  overview: undefined,
  /** The work that each task's diff last showed, by its path. @type {Map<string, string | null>} */
  diffs: new Map(),
  /** Goes up when a diff has turned out to be old. */
  refusals: 0,
};

/** @param {Overview | undefined} overview */
export function show(overview) {
  if (overview?.build?.plan !== shown.overview?.build?.plan) shown.diffs.clear();
  shown.overview = overview;
}

/** Names a thing in storage. Another plan, or another project on this port, may have the same ids. */
export const storedAs = (/** @type {string} */ name) =>
  JSON.stringify([shown.overview?.project, /^tasks\/(?!\w+%3A)/.test(name) && shown.overview?.build?.plan, name]);

/** @param {Task} task @param {Verb} verb @returns {Order} */
export function seen(task, verb) {
  const path = taskPath(task), work = shown.diffs.has(path) ? shown.diffs.get(path) : task.work;
  const decides = verb === "approve" || verb === "reject" || (verb === "tell" && task.needs_person);
  return {
    plan: task.name ? undefined : shown.overview?.build?.plan,
    question_id: task.question_id ?? null,
    work: decides ? work : undefined,
  };
}
