import { actionButtons } from "../actions.js";
import { h } from "../dom.js";
import { ago, count, dots, money } from "../format.js";
import { badge, empty, heading, paged, reason, standing, taskLink, waiting } from "../parts.js";
/** @import { Overview, Task } from "../types.js" */

/** @param {Overview} overview */
export function inbox(overview) {
  const tasks = waiting(overview);
  if (!tasks.length) return empty("inbox", "Nothing waits for you", h("p", null, "Approvals, questions and failures come here."));
  return [heading("Inbox", [h("span.branch", null, count(tasks.length, "task") + " that only you can move")]), h("section.panel", null, paged("inbox", tasks, item))];
}

/** @param {Task} task */
function item(task) {
  const [tab, look] = task.blocked === "approval" ? ["diff", "Read the diff"] : ["log", "Read the log"];
  return h("article.item", { key: task.id, "data-task": task.id },
    h("header", null,
      h("h2", null, h("a", { href: taskLink(task.id, tab), "data-stop": true }, h("span.id", null, task.id), " ", task.title)), badge(standing(task)),
      h("span.dim.end", null, dots(task.attempts && count(task.attempts, "attempt"), money(task.cost_usd), task.since && ago(task.since)))),
    reason(task),
    h("div.actions", null, actionButtons(task), task.agent && h("a.button.quiet", { href: taskLink(task.id, tab) }, look)));
}
