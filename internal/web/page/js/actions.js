// What a person can do. Which of it applies to a task is for ralph to say.

import { post, Refusal, taskPath } from "./api.js";
import { closeDialog, dismissButton, form, openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { capital, count } from "./format.js";
import { icon } from "./icons.js";
import { refresh, use } from "./live.js";
import { command, pending, taskLink } from "./parts.js";
import { seen, shown } from "./shown.js";
import { say } from "./toast.js";
/** @import { Build, History, Order, Task, Verb } from "./types.js" */

/** @param {string} path @param {Order} body @param {Task} [task] */
export async function send(path, body, task) {
  const receipt = await post(path, body).catch((error) => {
    if (error instanceof Refusal && error.stale) showNewer(error, body, task);
    throw error;
  });
  say(receipt.message);
  refresh();
  return receipt;
}

/** @param {Refusal} refusal @param {Order} order @param {Task} [task] */
function showNewer(refusal, order, task) {
  shown.refusals++;
  closeDialog();
  say(refusal.message, true);
  refresh();
  if (task && order.work !== undefined) location.hash = taskLink(task.id, "diff");
}

/** @param {string} path @param {Order} body @param {Task} [task] */
const sendAtOnce = (path, body, task) => send(path, body, task).catch((error) => say(error.message, true));

/** @typedef {{button: string, about: string, label?: string, required?: boolean, wary?: boolean}} Wording */

/**
 * The order is fixed as the dialog opens, whatever then changes behind it.
 * @param {string} title @param {string} path @param {Wording} wording @param {Order} [order] @param {Task} [task]
 */
function ask(title, path, wording, order, task) {
  const submit = async (/** @type {string} */ text) => {
    await send(path, { ...order, text }, task);
    closeDialog();
  };
  openDialog(title, () => [h("p.lines.about", null, wording.about), form({ ...wording, name: path, dismiss: "Not now", send: submit })]);
}

/** @type {Record<Verb, Wording>} */
const wordings = {
  approve: { button: "Approve", about: "Its work lands if it passes the checks." },
  reject: { button: "Reject", about: "The work goes back to its agent.", label: "Feedback" },
  turn: { button: "Send a turn", about: "Its agent gets one turn now, whatever the mode.", label: "Message", required: true },
  retry: { button: "Retry", about: "It gets a new set of attempts.", label: "Advice, if any" },
  tell: { button: "Tell", about: "Your words answer, correct or steer it, or follow it up if it is done.", label: "Message", required: true },
  cancel: { button: "Cancel job", about: "It ends now. Its work is kept, and a retry carries on from there." },
};

/** @param {Task} task @param {Verb} verb @returns {Wording} */
const wordingOf = (task, verb) =>
  verb === "retry" && task.cause === "question" ? { button: "Answer", about: capital(task.reason), label: "Your answer", required: true } : wordings[verb];

/** @param {Task} task @param {Verb} verb */
const pathOf = ({ id }, verb) => (verb === "cancel" ? `jobs/${id}/cancel` : `${taskPath(id)}/${verb}`);

/** @param {Task} task @param {Verb} verb */
export const askAbout = (task, verb) => ask(`${task.id}: ${task.title}`, pathOf(task, verb), wordingOf(task, verb), seen(task, verb), task);

let lastApproval = { id: "", at: 0 };

/** The next task moves under the pointer, so the second half of a double click must not reach it. @param {Task} task @param {MouseEvent} click */
function approve(task, click) {
  if (click.detail > 1 || (task.id !== lastApproval.id && Date.now() - lastApproval.at < 1000)) return;
  lastApproval = { id: task.id, at: Date.now() };
  sendAtOnce(pathOf(task, "approve"), seen(task, "approve"), task);
}

/** A task's actions, the likeliest first. @param {Task} task */
export function actionButtons(task) {
  const unstarted = task.blocked === "manual" && task.cause === "gate" && !task.ref;
  const likeliest = task.cause === "question" || task.state === "failed" ? "retry" : unstarted ? "turn" : task.needs_person && task.actions[0];
  /** @type {Verb[]} */
  const verbs = [...task.actions, "tell"];
  return verbs.toSorted((a, b) => +(b === likeliest) - +(a === likeliest)).map((verb) =>
    h("button", {
      key: verb, class: verb === likeliest && "primary",
      onclick: (/** @type {MouseEvent} */ click) => (verb === "approve" ? approve(task, click) : askAbout(task, verb)),
    }, icon(verb), wordingOf(task, verb).button));
}

/** @param {Build} build @param {string} mode */
export function setMode({ plan, releases }, mode) {
  const order = { mode, plan, releases };
  if (mode !== "auto" || !releases.length) return sendAtOnce("mode", order);
  const about = `This lands the work of ${count(releases.length, "task")}, if it passes the checks: ${releases.join(", ")}.`;
  ask("Switch to auto?", "mode", { button: "Switch to auto", about, wary: true }, order);
}

export const askToStop = () => ask("Stop the build?", "stop", { button: "Stop", about: "Running turns finish, and their work lands. Nothing new starts." });

/** A page has no terminal, so it shows what to type in one. @param {Task} task */
export function showAttach({ id }) {
  openDialog("Attach to " + id, () => {
    /** @type {{data?: History, error?: Error}} */
    const history = use(taskPath(id));
    return [
      history.data
        ? h("div.stack", null,
          h("p.about", null, "To enter its pane, in a build with the tmux runner:"), command(history.data.attach),
          h("p.about", null, "To talk with its agent between turns, with any runner:"), command(history.data.chat))
        : pending(history),
      h("div.buttons", null, dismissButton("Close")),
    ];
  });
}
