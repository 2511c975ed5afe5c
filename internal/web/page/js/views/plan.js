import { h, memo } from "../dom.js";
import { between, count, date, dots, duration, money, roughly, tokens } from "../format.js";
import { redraw } from "../frame.js";
import { icon } from "../icons.js";
import { activity, badge, busy, command, empty, figure, forgeLink, heading, note, paged, standing, taskLink } from "../parts.js";
import { focusCard, graph } from "./graph.js";
/** @import { Shape } from "../dom.js" */
/** @import { Build, Overview, Task } from "../types.js" */

let query = "";

/** @param {Overview} overview */
export function plan(overview) {
  const { build, problem } = overview;
  if (!build?.tasks.length) {
    return empty("graph", "There is no plan to show",
      h("p.lines", null, problem ?? `${build?.plan} has no tasks.`), h("p", null, "A ", h("a", { href: "#/jobs" }, "job"), " needs none."));
  }
  const groups = byTone(build), working = build.tasks.filter(busy), waiting = build.tasks.filter((task) => task.needs_person);
  const found = query.trim() ? matches(build.tasks) : undefined, far = !found && build.tasks.length > 20;
  return [
    heading(build.plan, [
      build.branch && h("span.branch", null, icon("branch"), build.branch),
      forgeLink(build.pull_request, "Pull request"),
      badge(!build.running ? { tone: "ready", label: "No build is running" } : { tone: working.length ? "running" : "waits", label: build.stop ? "Stopping" : working.length ? "Building" : "Waiting" }),
    ], finder(build.tasks)),
    notes(build),
    h("section.summary", { "aria-label": "Progress" },
      h("dl.figures", null,
        figure("Done", `${build.counts.done} of ${build.counts.total}`, dots(groups.failed && `${groups.failed} failed`, groups.skipped && `${groups.skipped} skipped`)),
        figure("At work", working.length, build.running && count(build.max_parallel_turns, "turn") + " at most"),
        figure(build.running ? "Elapsed" : "Last run", build.run ? duration(build.elapsed_seconds + (build.running ? between(build.at) : 0)) : "–",
          !!build.left_seconds && `about ${roughly(build.left_seconds)} left`),
        figure("Cost", build.cost_usd === null ? "–" : (build.cost_is_estimate ? "~" : "") + money(build.cost_usd) + (build.cost_is_partial ? "+" : ""), tokens(build.tokens))),
      h("div.progress", { "aria-hidden": "true" }, Object.entries(groups).map(([tone, n]) => n > 0 && h("span", { "data-tone": tone, style: { "flex-grow": n } })))),
    h("div.split", null,
      found
        ? h("section.panel.found", { key: "found" }, h("h2", { role: "status" }, count(found.length, "task") + " found"), paged("found", found, row))
        : h("section.canvas", { key: "graph", "aria-label": "The graph" }, graph(overview)),
      h("aside", { key: "now" },
        shortList("Needs you", waiting, far, "Nothing waits for you.", (more) => h("a.more", { href: "#/inbox" }, `${more} more in the inbox`)),
        shortList("At work", working, far, "No task is running.", (more) => h("p.more", null, `and ${more} more`)))),
  ];
}

const byTone = memo((/** @type {Build} */ build) => {
  /** @type {Record<string, number>} */
  const groups = { done: 0, skipped: 0, verifying: 0, running: 0, waits: 0, failed: 0, ready: 0, later: 0 };
  for (const task of build.tasks) groups[standing(task).tone]++;
  return groups;
});

/** A task with just that id comes first. @param {Task[]} tasks */
function matches(tasks) {
  const wanted = query.trim().toLowerCase(), exact = (/** @type {Task} */ task) => +(task.id.toLowerCase() === wanted);
  return tasks.filter((task) => `${task.id} ${task.title} ${standing(task).label}`.toLowerCase().includes(wanted)).sort((a, b) => exact(b) - exact(a));
}

/** @param {Task[]} tasks */
function finder(tasks) {
  const onsubmit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const [best] = query.trim() ? matches(tasks) : [];
    if (best) [location.hash, query] = [taskLink(best.id), ""];
  };
  return h("form.finder", { role: "search", onsubmit }, icon("verifying"),
    h("input", {
      type: "search", name: "task", placeholder: "Find a task", "aria-label": "Find a task by its id, title or state", autocomplete: "off",
      mounted: (/** @type {HTMLInputElement} */ input) => (input.value = query),
      oninput: (/** @type {InputEvent} */ event) => ((query = /** @type {HTMLInputElement} */ (event.target).value), redraw()),
    }), h("kbd.wide-only", null, "/"));
}

/** Whatever is out of the ordinary. @param {Build} build */
function notes({ running, stop, counts, resume, paused, warnings }) {
  const unfinished = counts.done + (counts.skipped ?? 0) < counts.total;
  return h("div.notes", null,
    running && stop && note("waits", "Winding down: " + stop),
    !running && unfinished && note("ready", stop ? `The last build stopped: ${stop}. To go on: ` : "To build it: ", command(resume)),
    paused?.map(({ agent, until, reason }) => note("waits", `${agent} is paused until ${date(until)}: ${reason}`)),
    warnings?.slice(0, 5).map((warning) => note("waits", h("p.lines", null, warning))));
}

/**
 * @param {string} title
 * @param {Task[]} tasks
 * @param {boolean} far the graph is long enough to lose them in
 * @param {string} none
 * @param {(more: number) => Shape} rest
 */
function shortList(title, tasks, far, none, rest) {
  const most = 8;
  return h("section.panel", { class: !tasks.length && "wide-only" },
    h("h2", null, title, tasks.length > 0 && [
      h("span.count", null, tasks.length), far && h("button.quiet.end", { onclick: () => focusCard(tasks[0].id) }, "Show in graph"),
    ]),
    tasks.length ? tasks.slice(0, most).map(row) : h("p.more", null, none), tasks.length > most && rest(tasks.length - most));
}

/** @param {Task} task */
function row(task) {
  const { tone, label } = standing(task);
  return h("a.row", { key: task.id, href: taskLink(task.id), "data-task": task.id, "data-tone": tone, "data-stop": true }, icon(tone),
    h("span.grow", null, h("span.cut", null, h("span.id", null, task.id), " ", task.title), h("small.cut", null, dots(label, activity(task), busy(task) && task.agent))));
}
