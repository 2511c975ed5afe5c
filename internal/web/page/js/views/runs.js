import { h } from "../dom.js";
import { count, date, dots, duration, money } from "../format.js";
import { icon } from "../icons.js";
import { use } from "../live.js";
import { empty, heading, paged, pending } from "../parts.js";
import { outcomeOf } from "../tasks.js";
/** @import { Answer, Run } from "../types.js" */

export function runs() {
  /** @type {Answer<Run[]>} */
  const resource = use("runs"), all = resource.data;
  if (!all) return pending(resource);
  if (!all.length) return empty("runs", "Nothing has run yet", h("p", null, "Each build is kept here."));
  return h("div.column", null,
    heading("Runs", [h("span.branch", null, count(all.length, "build"))]),
    h("section.panel", null,
      h("div.row.titles", { "aria-hidden": "true" }, h("span.grow", null, "Build"),
        ["Landed", "Turns"].map((name) => h("span.number.wide-only", null, name)),
        ["Time", "Cost"].map((name) => h("span.number", null, name))),
      paged("runs", all, row)));
}

/** @param {Run} run */
function row(run) {
  const { tone, label } = outcomeOf(run), href = "#/runs/" + encodeURIComponent(run.id);
  return h("a.row", { key: run.id, href, "data-tone": tone, "data-stop": true }, icon(tone),
    h("span.grow", null,
      h("span.chips", null, h("strong", null, run.plan), h("span.dim", null, dots(date(run.started), run.branch))),
      h("small.cut", null, dots(label, `${run.counts.done} of ${run.counts.total} done`, run.stop))),
    h("span.number.wide-only", null, run.landed, h("span.unseen", null, " landed")),
    h("span.number.wide-only", null, run.turns, h("span.unseen", null, " turns")),
    h("span.number", null, duration(run.elapsed_seconds)), h("span.number", null, money(run.cost_usd) || "–"));
}
