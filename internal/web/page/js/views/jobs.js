import { askAbout } from "../actions.js";
import { h } from "../dom.js";
import { form } from "../form.js";
import { ago, dots, money } from "../format.js";
import { icon } from "../icons.js";
import { send } from "../orders.js";
import { heading, paged, titled } from "../parts.js";
import { gist } from "../reason.js";
import { taskLink } from "../route.js";
import { about, activity, standing } from "../tasks.js";
/** @import { Job, Overview } from "../types.js" */

const wording = {
  label: "What should the agent do?", hint: "Fix the flaky test in ./store", button: "Start job", required: true,
};

/** @param {Overview} overview */
export const jobs = ({ jobs }) =>
  h("div.column", null,
    heading("Jobs", [h("span.branch", null, "One task with no plan, checked and landed like any other")]),
    h("section.panel.compose", null, form("job", wording, (text) => send("jobs", { text }))),
    jobs.length > 0 && h("section.panel", null, paged("jobs", jobs.toReversed(), row)));

/** @param {Job} job */
function row(job) {
  const { tone, label } = standing(job);
  return h("div.row", { ...about(job), "data-tone": tone }, icon(tone),
    h("a.grow", { href: taskLink(job), "data-stop": true },
      h("span.cut", null, titled(job)),
      h("small.cut", null, dots(label, activity(job), gist(job) || (job.state === "done" && job.answer)))),
    job.actions.includes("cancel") && h("button", { onclick: () => askAbout(job, "cancel") }, "Cancel"),
    h("span.number.wide-only", null, ago(job.started)), h("span.number.wide-only", null, money(job.cost_usd) || "–"));
}
