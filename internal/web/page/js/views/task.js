// One task or job: how it stands, its attempts, and what each did.

import { actionButtons, showAttach } from "../actions.js";
import { taskPath } from "../api.js";
import { h } from "../dom.js";
import { count, date, dots, money } from "../format.js";
import { icon } from "../icons.js";
import { use } from "../live.js";
import { activity, badge, busy, empty, forgeLink, heading, note, pending, reason, standing, taskLink } from "../parts.js";
import { tabs } from "../route.js";
import { diff } from "./diff.js";
import { checks, log, prompt } from "./log.js";
/** @import { Child } from "../dom.js" */
/** @import { Icon } from "../icons.js" */
/** @import { Attempt, History, Job, Overview, Task } from "../types.js" */

/**
 * @param {Overview} overview
 * @param {string} id
 * @param {string[]} address a tab and an attempt's number, or "step" and a step's id
 */
export function taskPage({ build, jobs }, id, [tab, which]) {
  const planned = build?.tasks ?? [], job = jobs.find((job) => job.id === id), task = job ?? planned.find((task) => task.id === id);
  if (!task) return empty("verifying", `There is no task ${id ?? ""}`, h("p", null, "It is not in the ", h("a", { href: "#/" }, "current plan"), "."));
  // Asked for when the task has moved, and not at each event of a thousand others.
  /** @type {{data?: History, error?: Error}} */
  const history = use(taskPath(id), JSON.stringify(task)), attempts = history.data?.attempts ?? [];

  let number = attempts[+which - 1] ? +which : 0; // 0 follows the latest
  if (tab === "step") {
    number = 1 + attempts.findIndex(({ steps }) => steps.some((step) => step.id === which));
    tab = ["check", "hook"].includes(attempts[number - 1]?.steps.find((step) => step.id === which)?.step ?? "") ? "checks" : "log";
  }
  if (!Object.hasOwn(tabs, tab)) tab = "log";
  const attempt = attempts.at(number - 1), state = standing(task);
  const body = () => {
    if (tab === "diff") return diff(task);
    if (!history.data) return pending(history);
    if (!attempt) return empty("turn", "No agent has had a turn on it");
    return (tab === "checks" ? checks : tab === "prompt" ? prompt : log)(id, attempt);
  };
  return [
    heading([h("span.id", null, id), " ", task.title], [badge({ ...state, label: dots(state.label, activity(task)) })],
      h("div.actions", null, actionButtons(task), task.state !== "done" && h("button", { onclick: () => showAttach(task) }, icon("attach"), "Attach"))),
    h("div.notes", null, task.reason && !busy(task) && note(state.tone, reason(task))),
    h("div.split", null,
      h("section.panel.work", null,
        h("nav.tabs", { "aria-label": "Of this task" }, Object.entries(tabs).map(([name, label]) =>
          h("a", { href: taskLink(id, name, number || ""), "aria-current": name === tab && "page" }, label)),
          h("span.dim.end.wide-only", null, tab === "diff" ? (task.commit ? "As landed" : "Its newest work") : attempt && `Attempt ${number || attempts.length} of ${attempts.length}`)),
        h("div", { key: `${tab}/${number}` }, body())),
      h("aside", null,
        attempts.length > 0 && h("nav.panel.attempts", { "aria-label": "Attempts" }, h("h2", null, "Attempts"),
          attempts.map((each, i) => {
            const latest = i === attempts.length - 1, { tone, label } = outcome(each, latest && state);
            const cost = each.steps.some((step) => step.cost_usd !== null) && money(each.steps.reduce((sum, step) => sum + (step.cost_usd ?? 0), 0));
            return h("a.row", { href: taskLink(id, tab === "diff" ? "log" : tab, latest ? "" : i + 1), "data-tone": tone, "data-stop": true, "aria-current": each === attempt && "true" },
              icon(tone), h("span.grow", null, h("span", null, `Attempt ${i + 1}`), h("small.cut", { title: label }, label)), h("span.dim", null, cost));
          })),
        facts(task, job, planned))),
  ];
}

/**
 * @param {Attempt} attempt
 * @param {{tone: Icon, label: string} | false} state the task's, if this is its latest
 * @returns {{tone: Icon, label: string}}
 */
function outcome({ failure, commit }, state) {
  if (commit) return { tone: "done", label: "Landed as " + commit.slice(0, 7) };
  return failure ? { tone: "failed", label: failure.summary } : state || { tone: "skipped", label: "Not landed" };
}

/** @param {Task} task @param {Job | undefined} job @param {Task[]} planned */
function facts(task, job, planned) {
  const chips = (/** @type {Task[]} */ tasks, most = 24) => tasks.length > 0 && h("span.chips", null,
    tasks.slice(0, most).map((other) => h("a.badge", { href: taskLink(other.id), title: other.title, "data-tone": standing(other).tone }, icon(standing(other).tone), other.id)),
    tasks.length > most && `and ${count(tasks.length - most, "other")}`);
  const needs = new Set(task.needs), code = (/** @type {string | null | undefined} */ words) => words && h("code", null, words);
  /** @type {Record<string, Child>} */
  const known = {
    Asked: job && job.text !== job.title && h("span.lines.reason", null, job.text), Started: job && date(job.started),
    Issue: forgeLink(task.issue), "Pull request": forgeLink(task.pull_request),
    Needs: chips(planned.filter((other) => needs.has(other.id))), "Needed by": chips(planned.filter((other) => other.needs.includes(task.id))),
    Evidence: task.evidence && dots(task.evidence, task.reviewed && "reviewed"), Doubts: task.doubts.length > 0 && h("span.lines.reason", null, task.doubts.join("\n")),
    Agent: task.agent, Worker: task.worker, Cost: money(task.cost_usd), "Of that, review": money(task.review_cost_usd), Checks: code(task.verify?.join("\n")),
    Commit: code(task.commit?.slice(0, 12)), Workspace: code(task.workspace),
  };
  const rows = Object.entries(known).filter(([, value]) => value);
  return rows.length > 0 && h("section.panel", null, h("h2", null, "Details"), h("dl.facts", null, rows.map(([name, value]) => [h("dt", null, name), h("dd", null, value)])));
}
