// The first view: what needs a person, what is at work, and what has landed, riskiest first.

import { actionButtons } from "../actions.js";
import { goalButton, startButton } from "../build.js";
import { h } from "../dom.js";
import { ago, count, dots, money } from "../format.js";
import { icon } from "../icons.js";
import { badge, evidence, paged, titled } from "../parts.js";
import { markRead } from "../reading.js";
import { reason, totalOf } from "../reason.js";
import { taskPath } from "../route.js";
import { about, awaitsBuild, listsOf, reviewLink, standing } from "../tasks.js";
import { firstGoal, openGoal } from "./goal.js";
import { taskRow } from "./row.js";
import { summary } from "./summary.js";
/** @import { Child } from "../dom.js" */
/** @import { Overview, Task } from "../types.js" */

/** @param {Overview} overview */
export function inbox(overview) {
  const { build, goal, takes_goal } = overview;
  const { waiting, undecided, unbuilt, working, unread, read } = listsOf(overview);
  const planned = build && (build.tasks.length > 0 || build.running);
  const startsElsewhere = build?.died || unbuilt.length > 0 || goal?.plan === build?.plan;
  const controls = h("div.actions", null, takes_goal && goalButton(), !startsElsewhere && startButton(build));
  return h("div.column", null,
    h("div.column", null, planned ? summary(build, controls) : firstGoal(overview)),
    goal && openGoal(goal),
    planned && !goal && !waiting.length &&
      h("p.clear", { "data-tone": "done" }, icon("done"), "Nothing waits for you."),
    undecided.length > 0 && group("Needs you", undecided.length, false, paged("undecided", undecided, item)),
    unbuilt.length > 0 &&
      group("Waits for a build", unbuilt.length, h("div.end", null, startButton(build)),
        paged("unbuilt", unbuilt, item)),
    working.length > 0 && group("At work", working.length, false, paged("working", working, taskRow)),
    unread.length + read.length > 0 && landed(unread, read));
}

/** @param {Task[]} unread @param {Task[]} read */
function landed(unread, read) {
  const beside = unread.length > 0 && [
    h("span.dim", null, "unread, riskiest first"),
    h("button.quiet.end", { onclick: () => markRead(unread) }, "Mark all as read"),
  ];
  return group("Landed", unread.length, beside, [
    paged("unread", unread, landedRow),
    read.length > 0 && h("details.read", { key: "read" },
      h("summary", { "data-stop": true }, icon("chevron"), `${read.length} that you have read`),
      paged("read", read, landedRow)),
  ]);
}

/** @param {string} title @param {number} size @param {Child} beside @param {Child} body */
const group = (title, size, beside, body) =>
  h("section.group", { key: title, "aria-label": title },
    h("header", null, h("h2", null, title), size > 0 && h("span.count", null, size), beside),
    h("div.panel", null, body));

/** @param {Task} task */
function item(task) {
  const id = "title-" + taskPath(task), look = task.blocked === "approval" ? "Read the diff" : "Read its story";
  const spent = dots(task.attempts && count(task.attempts, "attempt"), money(task.cost_usd));
  const decides = !awaitsBuild(task); // otherwise its group has the one thing to say and to do
  return h("article.item", { ...about(task), "aria-labelledby": id },
    h("header", null,
      h("h3", { id }, h("a", { href: reviewLink(task), "data-stop": true }, titled(task))),
      decides && badge(standing(task)), task.blocked === "approval" && evidence(task),
      h("span.dim.end", null, dots(spent, task.since && ago(task.since)))),
    task.reason && reason(task),
    decides &&
      h("div.actions", null, actionButtons(task, true), h("a.button.quiet", { href: reviewLink(task) }, look)));
}

/** @param {Task} task */
function landedRow(task) {
  const [doubt, ...rest] = task.doubts, more = totalOf(rest);
  const attempts = task.attempts > 1 && count(task.attempts, "attempt");
  const detail = dots(attempts, doubt, more && `and ${more} more`);
  return h("a.row.landed", { ...about(task), href: reviewLink(task), "data-stop": true },
    h("span.grow", null, h("span.cut", null, titled(task)), h("small.cut", null, detail)),
    h("span.chips", null, task.risk === 2 && badge({ tone: "waits", label: "Has doubts" }), evidence(task)),
    h("span.number.wide-only", null, money(task.cost_usd)));
}
