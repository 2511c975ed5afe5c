// What the person has been shown. Each order carries it, and ralph refuses one that is out of date.

/** @import { Order, Task, Verb } from "./types.js" */

export const shown = {
  /** @type {string | undefined} */
  plan: undefined,
  /** The work that each task's diff last showed. @type {Map<string, string | null>} */
  diffs: new Map(),
  /** Goes up when a diff has turned out to be old. */
  refusals: 0,
};

/** @param {string | undefined} plan */
export function showPlan(plan) {
  if (plan !== shown.plan) shown.diffs.clear();
  shown.plan = plan;
}

/** @param {Task} task @param {Verb} verb @returns {Order} */
export function seen({ id, work, question_id = null, needs_person }, verb) {
  const read = shown.diffs.has(id) ? shown.diffs.get(id) : work;
  return { plan: shown.plan, question_id, work: verb === "approve" || verb === "reject" || (verb === "tell" && needs_person) ? read : undefined };
}
