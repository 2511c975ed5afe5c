// How the build stands, above the inbox and the plan.

import { h, memo } from "../dom.js";
import { between, count, date, dots, duration, money, roughly, tokens } from "../format.js";
import { icon } from "../icons.js";
import { badge, figure, forgeLink, heading, note } from "../parts.js";
import { busy, outcomeOf, standing } from "../tasks.js";
/** @import { Child } from "../dom.js" */
/** @import { Build, State } from "../types.js" */

/** @param {Build} build @param {Child} controls */
export function summary(build, controls) {
  const { counts, running, last_build: last, left_seconds: left } = build, { tones, working } = tally(build);
  const elapsed = last && duration(last.elapsed_seconds + (last.running ? between(build.at) : 0));
  const cost = build.cost_usd === null ? "–"
    : (build.cost_is_estimate ? "~" : "") + money(build.cost_usd) + (build.cost_is_partial ? "+" : "");
  return [
    heading(build.plan, [
      build.branch && h("span.branch", null, icon("branch"), build.branch),
      forgeLink(build.pull_request, "Pull request"), badge(stateOf(build, working)),
    ], controls),
    notes(build),
    h("section.summary", { "aria-label": "Progress" },
      h("dl.figures", null,
        figure("Done", `${counts.done} of ${counts.total}`,
          dots(counts.failed && `${counts.failed} failed`, counts.skipped && `${counts.skipped} skipped`)),
        figure("At work", working, running && count(build.max_parallel_turns, "turn") + " at most"),
        figure(running ? "Elapsed" : "Last run", elapsed ?? "–", !!left && `about ${roughly(left)} left`),
        figure("Cost", cost, tokens(build.tokens))),
      h("div.progress", { "aria-hidden": "true" }, Object.entries(tones).map(([tone, n]) =>
        n > 0 && h("span", { "data-tone": tone, style: { "flex-grow": n } })))),
  ];
}

const tally = memo((/** @type {Build} */ build) => {
  /** @type {Record<string, number>} */
  const tones = { done: 0, skipped: 0, verifying: 0, running: 0, waits: 0, failed: 0, ready: 0, later: 0 };
  for (const task of build.tasks) tones[standing(task).tone]++;
  return { tones, working: build.tasks.filter(busy).length };
});

/** @param {Build} build @param {number} working @returns {State} */
function stateOf({ running, stop, last_build, counts }, working) {
  if (running && stop) return { tone: "waits", label: "Stopping" };
  if (running) return working ? { tone: "running", label: "Building" } : { tone: "waits", label: "Waiting" };
  const finished = last_build?.outcome === "finished" && counts.done + (counts.skipped ?? 0) === counts.total;
  return finished ? outcomeOf(last_build) : { tone: "ready", label: "No build is running" };
}

/** Whatever is out of the ordinary. @param {Build} build */
const notes = ({ running, stop, paused, warnings = [] }) =>
  h("div.notes", null,
    stop && note(running ? "waits" : "skipped", running ? "Winding down: " : "The last build stopped: ", stop),
    paused?.map(({ agent, until, reason }) => note("waits", `${agent} is paused until ${date(until)}: ${reason}`)),
    warnings.slice(0, 5).map((warning) => note("waits", h("p.lines", null, warning))),
    warnings.length > 5 && note("waits", `and ${count(warnings.length - 5, "more warning")}`));
