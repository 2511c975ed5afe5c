// What a person can do. Which of it applies to a task is for ralph to say.

import { post, taskPath } from "./api.js";
import { closeDialog, dismissButton, form, openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { capital } from "./format.js";
import { icon } from "./icons.js";
import { refresh, use } from "./live.js";
import { command, pending } from "./parts.js";
import { say } from "./toast.js";
/** @import { History, Task, Verb } from "./types.js" */

/** @param {string} path @param {{text?: string, mode?: string}} body */
export async function send(path, body) {
  const receipt = await post(path, body);
  say(receipt.message);
  refresh();
  return receipt;
}

/** @param {string} path @param {{mode?: string}} body */
const sendAtOnce = (path, body) => send(path, body).catch((error) => say(error.message, true));

/** @typedef {{button: string, about: string, label?: string, required?: boolean}} Wording */

/** @param {string} title @param {string} path @param {Wording} wording */
function ask(title, path, wording) {
  const submit = async (/** @type {string} */ text) => {
    await send(path, { text });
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
  cancel: { button: "Cancel job", about: "It ends now. Its work is kept, and a retry carries on from there." },
};

/** @param {Task} task @param {Verb} verb @returns {Wording} */
const wordingOf = (task, verb) =>
  verb === "retry" && task.cause === "question" ? { button: "Answer", about: capital(task.reason), label: "Your answer", required: true } : wordings[verb];

/** @param {Task} task @param {Verb} verb */
const pathOf = ({ id }, verb) => (verb === "cancel" ? `jobs/${id}/cancel` : `${taskPath(id)}/${verb}`);

/** @param {Task} task @param {Verb} verb */
export const askAbout = (task, verb) => ask(`${task.id}: ${task.title}`, pathOf(task, verb), wordingOf(task, verb));

/** A task's actions, the likeliest first. @param {Task} task */
export function actionButtons(task) {
  const unstarted = task.blocked === "manual" && task.cause === "gate" && !task.ref;
  const likeliest = task.cause === "question" || task.state === "failed" ? "retry" : unstarted ? "turn" : task.needs_person && task.actions[0];
  return task.actions.toSorted((a, b) => +(b === likeliest) - +(a === likeliest)).map((verb) =>
    h("button", {
      key: verb, class: verb === likeliest && "primary",
      onclick: () => (verb === "approve" ? sendAtOnce(pathOf(task, verb), {}) : askAbout(task, verb)),
    }, icon(verb), wordingOf(task, verb).button));
}

/** @param {string} mode */
export const setMode = (mode) => sendAtOnce("mode", { mode });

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
