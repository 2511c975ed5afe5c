import { startButton } from "../build.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { redraw } from "../frame.js";
import { icon } from "../icons.js";
import { paged } from "../parts.js";
import { taskLink } from "../route.js";
import { listsOf, standing } from "../tasks.js";
import { firstGoal, openGoal } from "./goal.js";
import { focusCard, graph } from "./graph.js";
import { taskRow } from "./row.js";
import { summary } from "./summary.js";
/** @import { Overview, Task } from "../types.js" */

let query = "";

/** @param {Overview} overview */
export function plan(overview) {
  const { build, goal } = overview;
  if (!build?.tasks.length) return h("div.column", null, firstGoal(overview), goal && openGoal(goal));
  const { undecided, working } = listsOf(overview), own = (/** @type {Task} */ task) => !task.name;
  const found = query.trim() ? matches(build.tasks) : undefined, far = !found && build.tasks.length > 20;
  return [
    summary(build, h("div.actions", null, finder(build.tasks), !build.died && startButton(build))),
    h("div.split", null,
      found
        ? h("section.panel.found", { key: "found" },
          h("h2", { role: "status" }, count(found.length, "task") + " found"), paged("found", found, taskRow))
        : h("section.canvas", { key: "graph", "aria-label": "The graph" }, graph(overview)),
      h("aside", { key: "now" },
        shortList("Needs you", undecided.filter(own), far, "No task needs a decision."),
        shortList("At work", working.filter(own), far, "No task is running."))),
  ];
}

/** A task with just that id comes first. @param {Task[]} tasks */
function matches(tasks) {
  const wanted = query.trim().toLowerCase(), exact = (/** @type {Task} */ task) => +(task.id.toLowerCase() === wanted);
  return tasks.filter((task) => `${task.id} ${task.title} ${standing(task).label}`.toLowerCase().includes(wanted))
    .sort((a, b) => exact(b) - exact(a));
}

/** @param {Task[]} tasks */
function finder(tasks) {
  const onsubmit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const [best] = query.trim() ? matches(tasks) : [];
    if (best) [location.hash, query] = [taskLink(best), ""];
  };
  const oninput = (/** @type {InputEvent} */ event) => {
    query = /** @type {HTMLInputElement} */ (event.target).value;
    redraw();
  };
  return h("form.finder", { role: "search", onsubmit }, icon("verifying"),
    h("input", {
      type: "search", name: "task", placeholder: "Find a task", autocomplete: "off", oninput,
      "aria-label": "Find a task by its id, title or state",
      mounted: (/** @type {HTMLInputElement} */ input) => (input.value = query),
    }), h("kbd.wide-only", null, "/"));
}

/**
 * @param {string} title
 * @param {Task[]} tasks
 * @param {boolean} far the graph is long enough to lose them in
 * @param {string} none
 */
function shortList(title, tasks, far, none) {
  const most = 8;
  return h("section.panel", { class: !tasks.length && "wide-only" },
    h("h2", null, title, tasks.length > 0 && [
      h("span.count", null, tasks.length),
      far && h("button.quiet.end", { onclick: () => focusCard(tasks[0].id) }, "Show in graph"),
    ]),
    tasks.length ? tasks.slice(0, most).map(taskRow) : h("p.more", null, none),
    tasks.length > most && h("a.more", { href: "#/inbox" }, `${tasks.length - most} more in the inbox`));
}
