// What a task has come to, and what else is known of it.

import { h } from "../dom.js";
import { count, dots, money } from "../format.js";
import { icon } from "../icons.js";
import { evidence, facts, forgeLink } from "../parts.js";
import { findings } from "../reason.js";
import { taskLink } from "../route.js";
import { standing } from "../tasks.js";
/** @import { Build, Task } from "../types.js" */

/** @type {Record<string, string>} */
const meanings = {
  proven: "Its tests fail without its code.",
  unproven: "No test was seen to fail without its code.",
  "changed-expectations": "The old tests fail on its code.",
  "not-code": "It changes only docs, comments and the like.",
};

/** @param {string | null | undefined} words */
const code = (words) => words && h("code", null, words);

/** The end of its story. @param {Task} task @param {Build | null} build */
export function outcome(task, build) {
  const review = task.review_cost_usd !== null && `${money(task.review_cost_usd)} of it for review`;
  const known = {
    Evidence: task.evidence && h("span.chips", null, evidence(task), h("span.dim", null, meanings[task.evidence])),
    Doubts: findings(task.doubts, "doubt", 10),
    Cost: dots(money(task.cost_usd), review),
    Commit: code(task.commit?.slice(0, 12)),
    "Pull request": forgeLink(task.pull_request ?? (task.name ? undefined : build?.pull_request), "Pull request"),
  };
  return Object.values(known).some(Boolean) && h("section.outcome", { "aria-label": "Outcome" }, facts(known));
}

/** @param {Task} task @param {Task[]} planned */
export function details(task, planned) {
  const needs = new Set(task.needs);
  return facts({
    Issue: forgeLink(task.issue, "Issue"),
    Needs: chips(planned.filter((other) => needs.has(other.id))),
    "Needed by": chips(planned.filter((other) => other.needs.includes(task.id))),
    Agent: task.agent, Worker: task.worker,
    Checks: code(task.verify?.join("\n")), Workspace: code(task.workspace),
  });
}

/** @param {Task[]} tasks */
function chips(tasks, most = 24) {
  const chip = (/** @type {Task} */ task) => {
    const { tone, label } = standing(task), title = `${task.id}: ${dots(task.title, label)}`;
    return h("a.badge", { href: taskLink(task), title, "aria-label": title, "data-tone": tone }, icon(tone), task.id);
  };
  const rest = tasks.length > most && `and ${count(tasks.length - most, "other")}`;
  return tasks.length > 0 && h("span.chips", null, tasks.slice(0, most).map(chip), rest);
}
