// Follows the log of the task that is on the screen, and sorts it by step.

import { follow, taskPath } from "./api.js";
import { redraw } from "./frame.js";
/** @import { Entry } from "./types.js" */

/** @typedef {{prompt: string, entries: Entry[], output: string, cut: boolean}} StepLog */

// The most that is kept of a step. Its end matters most.
const mostEntries = 1500;
const mostOutput = 200_000;

/** @type {{task: string, stop: AbortController, steps: Map<string, StepLog>, wanted: boolean} | undefined} */
let tail;

/** Returns a task's logs so far by their step's id, while drawing. @param {string} task */
export function useLog(task) {
  if (tail?.task !== task) {
    tail?.stop.abort();
    const steps = new Map(), stop = new AbortController();
    tail = { task, stop, steps, wanted: true };
    let step = "";
    const event = (/** @type {Entry} */ entry) => {
      step = entry.id ?? step;
      if (!steps.has(step)) steps.set(step, { prompt: "", entries: [], output: "", cut: false });
      take(steps.get(step), entry);
      redraw();
    };
    if (!document.hidden) follow(taskPath(task) + "/log", stop.signal, { opened: () => steps.clear(), event });
  }
  tail.wanted = !document.hidden;
  return tail.steps;
}

/** @param {StepLog} log @param {Entry} entry */
function take(log, entry) {
  log.prompt = entry.prompt ?? log.prompt;
  log.output += entry.output ?? "";
  if (entry.text || entry.tool && entry.kind === "tool_start" || entry.outcome?.error) log.entries.push(entry);
  if (log.entries.length > mostEntries || log.output.length > mostOutput) {
    Object.assign(log, { entries: log.entries.slice(-mostEntries / 2), output: log.output.slice(-mostOutput / 2), cut: true });
  }
}

/** @type {string | undefined} */
let shownPlan;

/**
 * Leaves a log that the last drawing did not use, or whose id now names another plan's task.
 * @param {string | undefined} plan
 */
export function sweepLog(plan) {
  const same = plan === shownPlan;
  shownPlan = plan;
  if (!same) redraw();
  if (tail?.wanted && same) {
    tail.wanted = false;
  } else {
    tail?.stop.abort();
    tail = undefined;
  }
}
