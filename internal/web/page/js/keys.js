// Single keys, the same as in the terminal view where it has them.

import { askAbout, askToStop, setMode, showAttach } from "./actions.js";
import { dismissButton, openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { drawNow } from "./frame.js";
import { standing, taskLink, waiting } from "./parts.js";
import { route, sections, tabs } from "./route.js";
import { say } from "./toast.js";
/** @import { Overview, Task, Verb } from "./types.js" */

/** @typedef {{overview: Overview, task?: Task, key: string}} Context */

/** @param {(task: Task) => void} act */
const onTask = (act) => (/** @type {Context} */ { task }) => (task ? act(task) : say("Choose a task first.", true));

/** A key always asks first, since it may have been meant for another window. @param {Verb} verb */
const offer = (verb) =>
  onTask((task) => (task.actions.includes(verb) ? askAbout(task, verb) : say(`${task.id} offers no ${verb} now (${standing(task).label.toLowerCase()}).`, true)));

/** @type {{keys: string[], shown?: string, does: string, run: (context: Context) => void}[]} */
const bindings = [
  { keys: ["1", "2", "3", "4", "5"], shown: "1–5", does: "Plan, timeline, inbox, jobs, runs", run: ({ key }) => (location.hash = sections[+key - 1].link) },
  { keys: ["/"], does: "Find a task", run: find },
  { keys: ["j", "k"], does: "Next or previous in a list", run: ({ key }) => step(key === "j" ? 1 : -1) },
  { keys: ["n"], does: "Open the next task that waits for you", run: nextWaiting },
  { keys: Object.keys(tabs).map((tab) => tab[0]), does: "Its log, diff, checks or prompt", run: openTab },
  { keys: ["a"], does: "Approve", run: offer("approve") },
  { keys: ["r"], does: "Reject, with feedback", run: offer("reject") },
  { keys: ["t"], does: "Send a turn", run: offer("turn") },
  { keys: ["R"], does: "Retry, or answer a question", run: offer("retry") },
  { keys: ["T"], does: "Tell it something, whatever its state", run: onTask((task) => askAbout(task, "tell")) },
  { keys: ["x"], does: "Cancel a job", run: offer("cancel") },
  { keys: ["o"], does: "Show the command that attaches", run: onTask(showAttach) },
  { keys: ["m"], does: "Switch the mode", run: ({ overview: { build } }) => build && setMode(build, build.mode === "auto" ? "interactive" : "auto") },
  { keys: ["S"], does: "Stop the build", run: ({ overview }) => (overview.build?.actions.includes("stop") ? askToStop() : say("There is no build to stop.", true)) },
  { keys: ["?"], does: "List these keys", run: showKeys },
];

export function showKeys() {
  openDialog("Keys", () => [
    h("p.about", null, "An action is for the task that is open or has the focus. Arrows move about the graph."),
    h("dl.keys", null, bindings.map(({ keys, shown, does }) => [h("dt", null, (shown ? [shown] : keys).map((key) => h("kbd", null, key))), h("dd", null, does)])),
    h("div.buttons", null, dismissButton("Close")),
  ]);
}

function find() {
  location.hash = "#/";
  drawNow();
  document.querySelector("input")?.focus();
}

/** @param {Context} context */
function openTab(context) {
  const [view, , , attempt] = route(), tab = Object.keys(tabs).find((tab) => tab[0] === context.key) ?? "";
  onTask(({ id }) => (location.hash = taskLink(id, tab, view === "tasks" && +attempt ? attempt : "")))(context);
}

/** @param {number} by */
function step(by) {
  const items = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-stop]"))];
  const at = items.findIndex((item) => item === document.activeElement);
  (at < 0 ? items.find((item) => item.getBoundingClientRect().top > 0) : items[at + by])?.focus();
}

/** @param {Context} context */
function nextWaiting({ overview, task }) {
  const all = waiting(overview), next = all[(all.findIndex((other) => other === task) + 1) % all.length];
  if (next) location.hash = taskLink(next.id);
  else say("Nothing waits for you.");
}

/** @param {KeyboardEvent} event @param {Overview} overview */
export function pressKey(event, overview) {
  const binding = bindings.find(({ keys }) => keys.includes(event.key)), target = /** @type {HTMLElement} */ (event.target);
  if (target.matches("input[type=search], textarea") && event.key === "Escape" && !target.closest("dialog")) target.blur();
  if (!binding || event.ctrlKey || event.metaKey || event.altKey || target.matches("input[type=search], textarea") || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  const [view, open] = route(), id = target.closest("[data-task]")?.getAttribute("data-task") ?? (view === "tasks" && open);
  binding.run({ overview, key: event.key, task: [...(overview.build?.tasks ?? []), ...overview.jobs].find((task) => task.id === id) });
}
