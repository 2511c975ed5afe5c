// One task or job: how it stands, its story, its diff and its tries.

import { actionButtons, showAttach } from "../actions.js";
import { h } from "../dom.js";
import { dots } from "../format.js";
import { icon } from "../icons.js";
import { use } from "../live.js";
import { badge, empty, evidence, heading, note, pending, titled } from "../parts.js";
import { reason } from "../reason.js";
import { taskLink, taskPath } from "../route.js";
import { activity, busy, listsOf, nextAfter, reviewLink, standing } from "../tasks.js";
import { diff } from "./diff.js";
import { details, outcome } from "./facts.js";
import { reveal, story } from "./story.js";
import { tries } from "./tries.js";
/** @import { Answer, History, Overview, Task } from "../types.js" */

/** The address whose step has been opened. */
let revealed = "";
addEventListener("hashchange", () => (revealed = ""));

/**
 * @param {Overview} overview
 * @param {string} name
 * @param {string[]} address a tab; or "log", "checks" or "prompt" for the latest; or "step" and a step's id
 */
export function taskPage(overview, name, [part = "story", stepID]) {
  const { build } = overview, path = taskPath({ id: name });
  const listed = listsOf(overview).byPath.get(path) ?? overview.jobs.find((job) => job.id === name);
  // Asked for when the task has moved, and not at each event of a thousand others.
  /** @type {Answer<History>} */
  const history = use(path, listed && JSON.stringify([build?.plan, build?.running, { ...listed, latest: null }]));
  const task = listed ?? history.data?.task; // a try is in no list
  if (!task || (!listed && history.error)) return history.error?.status === 404 ? missing(name) : pending(history);
  const opens = revealed !== location.hash && ["log", "checks", "prompt", "step"].includes(part);
  if (opens && history.data && !history.behind) { // an older history may lack the step
    reveal(history.data, part, part === "step" ? stepID : undefined);
    revealed = location.hash;
  }
  const tabs = { story: "Story", diff: "Diff", ...(task.tries && { tries: `Tries (${task.tries.length})` }) };
  const tab = Object.hasOwn(tabs, part) ? part : "story", state = standing(task), next = nextAfter(overview, task);
  const body = () => {
    if (tab !== "story") return tab === "diff" ? diff(task) : tries(task, task.tries ?? []);
    return h("div.split", null,
      h("section.panel", null, history.data ? story(task, history.data) : pending(history), outcome(task, build)),
      h("aside.panel", { "aria-label": "Details" }, details(task, task.name ? [] : (build?.tasks ?? [])),
        listed && attachButton(task)));
  };
  return [
    heading(titled(task), [badge({ ...state, label: dots(state.label, activity(task)) }), evidence(task)].flat(),
      next && h("a.button.quiet.next", { href: reviewLink(next) },
        "Next", h("span.wide-only", null, next.id), icon("chevron"))),
    h("div.notes", null, task.reason && !busy(task) && note(state.tone, reason(task))),
    h("div.toolbar", null,
      h("nav.tabs", { "aria-label": "Of this task" }, Object.entries(tabs).map(([each, label]) =>
        h("a", { href: taskLink(task, each), "aria-current": each === tab && "page" }, label))),
      h("div.actions", null, listed && actionButtons(task))),
    h("div.tab", { key: `${build?.plan} ${tab}` }, body()),
  ];
}

/** @param {Task} task */
const attachButton = (task) =>
  task.state !== "done" && h("button.quiet.more", { onclick: () => showAttach(task) }, "Attach in a terminal…");

/** @param {string} name */
const missing = (name) =>
  empty("verifying", `There is no task ${name}`,
    h("p", null, "It is not in the ", h("a", { href: "#/plan" }, "current plan"), "."));
