// Single keys, the same as in the terminal view where it has them.

import { askAbout, showAttach } from "./actions.js";
import { askForGoal, askToStart, askToStop, setMode } from "./build.js";
import { dismissButton, openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { drawNow } from "./frame.js";
import { choice } from "./parts.js";
import { openPath, sections, taskLink } from "./route.js";
import { recall, remember } from "./storage.js";
import { listsOf, nextAfter, reviewLink, standing } from "./tasks.js";
import { say } from "./toast.js";
/** @import { Overview, Task, Verb } from "./types.js" */

/** @typedef {{overview: Overview, task?: Task, key: string}} Context */

/** @param {(task: Task, key: string) => void} act */
const onTask = (act) => (/** @type {Context} */ { task, key }) =>
  task ? act(task, key) : say({ words: "Choose a task first.", bad: true });

/** A key always asks first, since it may have been meant for another window. @param {Verb} verb */
const offer = (verb) => onTask((task) => {
  if (task.actions.includes(verb)) askAbout(task, verb);
  else say({ words: `${task.id} offers no ${verb} now (${standing(task).label.toLowerCase()}).`, bad: true });
});

/** @type {Record<string, string>} */
const parts = { s: "story", d: "diff", l: "log", c: "checks", p: "prompt" };

/** @type {{keys: string[], shown?: string, does: string, run: (context: Context) => void}[]} */
const bindings = [
  { keys: [..."12345"], shown: "1–5", does: "Inbox, plan, timeline, jobs, runs", run: openView },
  { keys: ["n"], does: "Open the next task to review", run: openNext },
  { keys: ["/"], does: "Find a task", run: find },
  { keys: ["j", "k"], does: "Next or previous in a list", run: ({ key }) => step(key === "j" ? 1 : -1) },
  {
    keys: Object.keys(parts), does: "Its story, diff, log, checks or prompt",
    run: onTask((task, key) => (location.hash = taskLink(task, parts[key]))),
  },
  { keys: ["a"], does: "Approve", run: offer("approve") },
  { keys: ["r"], does: "Reject, with feedback", run: offer("reject") },
  { keys: ["t"], does: "Send a turn", run: offer("turn") },
  { keys: ["R"], does: "Retry, or answer a question", run: offer("retry") },
  { keys: ["T"], does: "Tell it something, with your comments", run: onTask((task) => askAbout(task, "tell")) },
  { keys: ["x"], does: "Cancel a job", run: offer("cancel") },
  { keys: ["o"], does: "Show the command that attaches", run: onTask(showAttach) },
  { keys: ["g"], does: "Type a goal", run: askForGoal },
  { keys: ["B"], does: "Start or resume the build", run: askToStart },
  { keys: ["S"], does: "Stop the build", run: askToStop },
  { keys: ["m"], does: "Switch the mode", run: switchMode },
  { keys: ["?"], does: "List these keys", run: showKeys },
];

export function showKeys() {
  openDialog("Keys", () => [
    h("p.about", null, "An action is for the task that is open or has the focus. ",
      "Arrows move about the graph, and along a diff's lines, where Enter comments."),
    h("dl.keys", null, bindings.map(({ keys, shown, does }) =>
      [h("dt", null, (shown ? [shown] : keys).map((key) => h("kbd", null, key))), h("dd", null, does)])),
    h("div.buttons", null, // speech input sets single keys off by accident
      h("span.dim", null, "Single keys"),
      choice("Single keys", ["On", "Off"], recall("keys") || "On", (state) => remember("keys", state)),
      dismissButton("Close", true)),
  ]);
}

/** @param {Context} context */
function openView({ key }) {
  location.hash = "#/" + sections[+key - 1].view;
}

/** @param {Context} context */
function switchMode({ overview: { build } }) {
  if (build) setMode(build, build.mode === "auto" ? "interactive" : "auto");
}

function find() {
  location.hash = "#/plan";
  drawNow();
  document.querySelector("input")?.focus();
}

/** @param {number} by */
function step(by) {
  const stops = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-stop]"));
  const items = [...stops].filter((item) => item.checkVisibility());
  const from = document.activeElement ?? document.body, at = items.findIndex((item) => item === from);
  // From anywhere else, it is the first one after the focus that has not been scrolled past.
  const ahead = items.findIndex((item) =>
    from.compareDocumentPosition(item) & Node.DOCUMENT_POSITION_FOLLOWING && item.getBoundingClientRect().top > 0);
  (at >= 0 ? items[at + by] : by > 0 ? items[ahead] : items.at(ahead < 0 ? -1 : Math.max(0, ahead - 1)))?.focus();
}

/** @param {Context} context */
function openNext({ overview, task }) {
  const next = nextAfter(overview, task);
  if (next) location.hash = reviewLink(next);
  else say({ words: "Nothing else waits for you." });
}

/** @param {KeyboardEvent} event @param {Overview} overview */
export function pressKey(event, overview) {
  const target = /** @type {HTMLElement} */ (event.target), typing = target.matches("input, textarea");
  if (document.querySelector("dialog[open]")) return;
  if (typing && event.key === "Escape" && !target.closest(".remark")) target.blur();
  const binding = bindings.find(({ keys }) => keys.includes(event.key));
  if (!binding || typing || event.ctrlKey || event.metaKey || event.altKey || recall("keys") === "Off") return;
  event.preventDefault();
  const path = target.closest("[data-path]")?.getAttribute("data-path") ?? openPath();
  binding.run({ overview, key: event.key, task: listsOf(overview).byPath.get(path ?? "") });
}
