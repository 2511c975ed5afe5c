// A goal, from its words to a plan that is read and built.

import { forPage } from "../advice.js";
import { askToRun, goalAbout, goalButton, goalForm } from "../build.js";
import { h, memo } from "../dom.js";
import { icon } from "../icons.js";
import { use } from "../live.js";
import { heading, note, pending } from "../parts.js";
import { taskLink } from "../route.js";
/** @import { Answer, Goal, Overview, PlanText } from "../types.js" */

/** For a project with nothing to build. @param {Overview} overview */
export const firstGoal = ({ problem, no_plan, takes_goal, goal }) => [
  heading(problem && !no_plan ? "The plan cannot be read" : goal ? "Your goal" : "Nothing is planned yet", [],
    goal && !goal.running && goalButton()),
  problem && !no_plan && note("failed", h("p.lines", null, forPage(problem).words)),
  takes_goal && !goal && h("section.panel.compose", null, goalForm(),
    h("p.dim", null, goalAbout, " For one small change, start a ", h("a", { href: "#/jobs" }, "job"), ".")),
];

/** While its planning runs or waits for a person, the goal is a task like any other. @param {Goal} goal */
export function openGoal({ task, plan, running, resume }) {
  if (task.state === "done") return writtenPlan(resume);
  const onclick = () => askToRun("Resume planning", "goal/build", { command: resume });
  return !running && !task.needs_person && h("section.panel.goal", null,
    h("header", null, h("h2", null, `${plan} is not written yet`),
      h("a.button.quiet.end", { href: taskLink(task) }, "Read its story"),
      h("button.primary", { onclick }, icon("start"), "Resume planning")));
}

/** @param {string} command */
function writtenPlan(command) {
  /** @type {Answer<PlanText>} */
  const resource = use("goal"), written = resource.data;
  if (!written) return pending(resource);
  const onclick = () => askToRun("Build this plan", "goal/build", { command, work: written.work });
  return h("section.panel.goal", { "aria-labelledby": "goal" },
    h("header", null, h("h2", { id: "goal" }, "Your goal's plan is ready"), h("code.dim", null, written.plan),
      h("button.primary.end", { onclick }, icon("start"), "Build this plan")),
    planText(written));
}

/** The file as it is, since its checks are commands that will run. */
const planText = memo((/** @type {PlanText} */ { text }) =>
  h("pre.plan-text", null, text.trimEnd().split(/^(#.*|\s*[-*] \[.\] .*)$/m).map((part, i) =>
    i % 2 ? h("b", null, part) : part)));
