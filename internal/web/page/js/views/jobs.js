import { askAbout, send } from "../actions.js";
import { form } from "../dialog.js";
import { h } from "../dom.js";
import { ago, dots, money } from "../format.js";
import { icon } from "../icons.js";
import { activity, heading, paged, standing, taskLink } from "../parts.js";
/** @import { Job, Overview } from "../types.js" */

/** @param {Overview} overview */
export function jobs({ jobs }) {
  const start = async (/** @type {string} */ text) => void (await send("jobs", { text }));
  return [
    heading("Jobs", [h("span.branch", null, "One task with no plan, checked and landed like any other")]),
    h("section.panel.compose", null, form({ name: "job", label: "What should the agent do?", hint: "Fix the flaky test in ./store", required: true, button: "Start job", send: start })),
    jobs.length > 0 && h("section.panel", null, paged("jobs", jobs.toReversed(), row)),
  ];
}

/** @param {Job} job */
function row(job) {
  const { tone, label } = standing(job);
  return h("div.row", { key: job.id, "data-task": job.id, "data-tone": tone }, icon(tone),
    h("a.grow", { href: taskLink(job.id), "data-stop": true },
      h("span.cut", null, h("span.id", null, job.id), " ", job.title),
      h("small.cut", null, dots(label, activity(job), job.reason || (job.state === "done" && job.answer)))),
    job.actions.includes("cancel") && h("button", { onclick: () => askAbout(job, "cancel") }, "Cancel"),
    h("span.number.wide-only", null, ago(job.started)), h("span.number.wide-only", null, money(job.cost_usd) || "–"));
}
