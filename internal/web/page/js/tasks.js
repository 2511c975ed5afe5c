// Puts what status says of tasks into words and lists.

import { memo } from "./dom.js";
import { between, capital, dots, duration } from "./format.js";
import { taskLink, taskPath } from "./route.js";
/** @import { Named, Overview, Run, Span, State, Task } from "./types.js" */

/** @type {Record<string, string>} */
const waitsFor = {
  "approval/gate": "Needs approval", "approval/guard": "Held by the guard", "approval/evidence": "Has doubts",
  "manual/gate": "Manual", "manual/question": "Has a question", "manual/checkout": "Cannot land",
  "manual/operator": "No answer came", "manual/held": "Someone is in it", "manual/incomplete": "Gave up",
  "mode/interactive": "Awaits your word",
};

/** No build takes up a job, which needs a person instead. @param {Task} task */
export const awaitsBuild = (task) => !!task.awaits_build && !task.needs_person && !task.name;

/** @param {Task} task @returns {State} */
export function standing(task) {
  const { state, blocked, cause, doing, needs_person } = task;
  if (blocked === "dependency") return { tone: "later", label: "Blocked" };
  if (blocked) return { tone: "waits", label: waitsFor[`${blocked}/${cause}`] ?? "Blocked" };
  if (awaitsBuild(task)) return { tone: "waits", label: "Waits for a build" };
  if (state === "running" || state === "verifying") return { tone: state, label: capital(doing ?? state) };
  if (state === "done" || state === "failed" || state === "ready") return { tone: state, label: capital(state) };
  return { tone: needs_person ? "waits" : "skipped", label: capital(state) };
}

/** @type {Record<string, State>} */
const evidences = {
  "changed-expectations": { tone: "failed", label: "Changed expectations" },
  unproven: { tone: "ready", label: "Unproven" },
  proven: { tone: "done", label: "Proven" },
  "not-code": { tone: "skipped", label: "Not code" },
};

/** @param {{evidence: string | null}} work @returns {State | undefined} */
export const evidenceOf = ({ evidence }) => evidences[evidence ?? ""];

/** @param {Run} run @returns {State} */
export function outcomeOf({ outcome, counts }) {
  if (outcome === "running") return { tone: "running", label: "Running" };
  if (outcome === "crashed") return { tone: "failed", label: "Crashed" };
  if (outcome === "finished") return { tone: "done", label: "Finished" };
  if (outcome === "failed") return { tone: "failed", label: `${counts.failed} failed` };
  return { tone: "skipped", label: outcome === "stopped" ? "Stopped" : "Left work" };
}

/** @type {Record<string, string>} */
export const stepNames = { open: "Setup", turn: "Turn", check: "Checks", hook: "Commit hooks", review: "Review" };

/** @param {Span} span @returns {State} */
export function verdictOf({ end, verdict }) {
  if (!end) return { tone: "running", label: "Running" };
  const good = verdict === "passed" || verdict === "finished", label = capital(verdict?.replace("_", " ") ?? "ended");
  return { tone: verdict === "failed" ? "failed" : good ? "done" : "skipped", label };
}

/** @param {Task} task */
export const busy = (task) => task.state === "running" || task.state === "verifying";

/** How long a busy task's step has run, and where. @param {Task} task */
export const activity = (task) =>
  busy(task) ? dots(task.since && duration(between(task.since)), task.worker && "on " + task.worker) : "";

/** Opens a task on what there is to judge. @param {Task} task */
export const reviewLink = (task) =>
  task.blocked === "approval" || task.commit ? taskLink(task, "diff") : taskLink(task);

/** The props by which a key finds the task that has the focus. @param {Named} task */
export const about = (task) => ({ key: taskPath(task), "data-task": task.id, "data-path": taskPath(task) });

/** All the tasks that the page knows, in the order in which a person should meet them. */
export const listsOf = memo((/** @type {Overview} */ { build, jobs, goal, read }) => {
  const built = [...(build?.tasks ?? []), ...jobs], all = goal ? [goal.task, ...built] : built, known = new Set(read);
  const landed = built.filter((task) => task.state === "done" && task.commit).sort((a, b) =>
    (b.risk ?? 0) - (a.risk ?? 0) || +a.reviewed - +b.reviewed || b.doubts.length - a.doubts.length);
  return {
    byPath: new Map(all.map((task) => [taskPath(task), task])),
    waiting: all.filter((task) => task.needs_person || awaitsBuild(task)),
    undecided: all.filter((task) => task.needs_person),
    unbuilt: all.filter(awaitsBuild),
    working: all.filter(busy),
    unread: landed.filter((task) => !known.has(task.commit ?? "")),
    read: landed.filter((task) => known.has(task.commit ?? "")),
  };
});

/** What to look at after a task: all that waits, and then what has landed unread. */
export function nextAfter(/** @type {Overview} */ overview, /** @type {Task | undefined} */ task) {
  const { undecided, unread } = listsOf(overview);
  const queue = [...undecided, ...unread], at = task ? queue.indexOf(task) : -1;
  // Landed work leaves the queue as it is read, and must not lead back to what was put off.
  const next = (task?.commit && at < 0 ? unread[0] : queue[at + 1]) ?? queue[0];
  return next === task ? undefined : next;
}
