// The tries of a best-of-N, side by side: a column for each, and a row for each file.

import { h } from "../dom.js";
import { capital, count, dots, money } from "../format.js";
import { use } from "../live.js";
import { badge, evidence, pending } from "../parts.js";
import { findings, foundIn } from "../reason.js";
import { taskLink, taskPath } from "../route.js";
import { file } from "./file.js";
import { remarksOn } from "./remarks.js";
/** @import { Icon } from "../icons.js" */
/** @import { Answer, Diff, Task, Try } from "../types.js" */

/** @type {Record<string, Icon>} */
const tones = { passed: "done", failed: "failed", running: "running" };

/** @param {Task} task @param {Try[]} all */
export function tries(task, all) {
  const columns = all.map((one) => {
    const named = { id: (task.name ?? task.id) + one.id.slice(task.id.length) }, route = taskPath(named) + "/diff";
    /** @type {Answer<Diff>} */
    const diff = use(route, JSON.stringify(one));
    return { one, named, route, diff, doubts: [...new Set([...one.doubts, ...one.findings])] };
  });
  const paths = new Set(columns.flatMap(({ diff }) => diff.data?.files.map(({ path }) => path) ?? []));
  const cell = (/** @type {typeof columns[0]} */ { one, route, diff, doubts }, /** @type {string} */ path) => {
    const files = diff.data?.files ?? [], at = files.findIndex((each) => each.path === path);
    const remarks = remarksOn(foundIn(doubts, { path }));
    return h("div", { key: `${one.id} ${path}`, role: "group", "aria-label": one.id },
      at < 0 ? h("p.untouched", null, `${path} is unchanged`) : file(files[at], `${route}?file=${at}`, remarks));
  };
  return h("div.tries", { style: { "--tries": all.length }, tabindex: 0, role: "region", "aria-label": "Tries" },
    columns.map(({ one, named, diff, doubts }) => h("section.panel.try", { key: one.id },
      h("header", null, h("h2", null, one.id), h("span.dim", null, [one.agent, one.model].filter(Boolean).join(":")),
        h("a.button.quiet.end", { href: taskLink(named) }, "Its story")),
      h("div.chips", null, one.picked && badge({ tone: "approve", label: "Picked" }),
        badge({ tone: tones[one.state] ?? "skipped", label: capital(one.state) }), evidence(one)),
      h("p.dim", null, dots(one.lines && count(one.lines, "line"), money(one.cost_usd))),
      one.reason && h("pre.output", null, one.reason),
      findings(doubts, "doubt", 4), !diff.data && pending(diff))),
    [...paths].sort().map((path) => columns.map((column) => cell(column, path))));
}
