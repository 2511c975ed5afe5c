// What a person can do to a task. Which of it applies is for ralph to say.

import { startButton } from "./build.js";
import { asMessage, dropComments, writtenOn } from "./comments.js";
import { dismissButton, openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { draftOf } from "./form.js";
import { capital, count } from "./format.js";
import { icon } from "./icons.js";
import { use } from "./live.js";
import { ask, send, sendAtOnce } from "./orders.js";
import { command, pending } from "./parts.js";
import { taskPath } from "./route.js";
import { seen, shown } from "./shown.js";
import { awaitsBuild } from "./tasks.js";
/** @import { Wording } from "./form.js" */
/** @import { Answer, History, Task, Verb } from "./types.js" */

/** @type {Record<Verb, Wording & {about: string}>} */
const wordings = {
  approve: { button: "Approve", about: "Its work lands if it passes the checks." },
  reject: { button: "Reject", about: "The work goes back to its agent.", label: "Feedback" },
  retry: { button: "Retry", about: "It gets a new set of attempts.", label: "Advice, if any" },
  cancel: { button: "Cancel job", about: "It ends now. Its work is kept, and a retry carries on from there." },
  turn: {
    button: "Send a turn", about: "Its agent gets one turn now, whatever the mode.", label: "Message", required: true,
  },
  tell: {
    button: "Tell", about: "Your words answer, correct or steer it, or follow it up if it is done.",
    label: "Message", required: true,
  },
};

/** @param {Task} task @param {Verb} verb */
const wordingOf = (task, verb) =>
  verb === "retry" && task.cause === "question"
    ? { button: "Answer", about: capital(task.reason), label: "Your answer", required: true }
    : wordings[verb];

/** @param {Task} task @param {Verb} verb */
const pathOf = (task, verb) => (verb === "cancel" ? `jobs/${task.id}/cancel` : `${taskPath(task)}/${verb}`);

/** Words to the agent take the comments on its diff along. @param {Task} task @param {Verb} verb */
export function askAbout(task, verb) {
  const path = pathOf(task, verb), order = seen(task, verb), wording = wordingOf(task, verb);
  const written = writtenOn(task), comments = wording.label ? written : [], listed = asMessage(comments);
  const fate = `Your ${count(written.length, "comment")} will ${listed ? "go too:" : "not be sent."}`;
  const about = [
    h("p.lines.about.lead", null, wording.about),
    written.length > 0 && h("p.about", null, fate),
    listed && h("pre.output", null, listed),
  ];
  ask(`${task.id}: ${task.title}`, about, { ...wording, name: path, required: wording.required && !listed },
    async (text) => {
      await send(path, { ...order, text: [text, listed].filter(Boolean).join("\n\n") }, task);
      dropComments(task, comments);
    });
}

let lastApproval = { path: "", at: 0 };

/**
 * The next task moves under the pointer, so the second half of a double click must not reach it.
 * @param {Task} task @param {MouseEvent} click
 */
function approve(task, click) {
  const path = pathOf(task, "approve");
  if (click.detail > 1 || (path !== lastApproval.path && Date.now() - lastApproval.at < 1000)) return;
  lastApproval = { path, at: Date.now() };
  if (writtenOn(task).length) askAbout(task, "approve");
  else sendAtOnce(path, seen(task, "approve"), task);
}

/** @param {Task} task @returns {Verb | "start" | undefined} */
function likeliestOn(task) {
  if (awaitsBuild(task) || (task.next && task.next === shown.overview?.build?.resume)) return "start";
  if (task.needs_person && !task.actions.length) return "tell";
  if (task.state === "failed" && task.next === "ralph approve " + task.id) return "approve";
  if (task.cause === "question" || task.state === "failed") return "retry";
  if (task.cause === "incomplete") return "tell";
  if (task.blocked === "manual" && task.cause === "gate" && !task.ref) return "turn";
  return task.needs_person ? task.actions[0] : undefined;
}

/** What a list leaves to the task's own page, unless it is the likeliest. @param {Task} task @returns {Verb[]} */
function spareOn(task) {
  if (likeliestOn(task) === "start") return task.actions;
  return task.state === "failed" ? ["turn", "tell", "approve", "reject"] : ["turn", "tell"];
}

/** A task's actions, the likeliest first. @param {Task} task */
export function actionButtons(task, inList = false) {
  const likeliest = likeliestOn(task), spare = inList ? spareOn(task) : [];
  /** @type {Verb[]} */
  const all = [...task.actions, "tell"], verbs = all.filter((verb) => verb === likeliest || !spare.includes(verb));
  const button = (/** @type {Verb} */ verb) =>
    h("button", {
      key: verb, class: verb === likeliest && "primary",
      onclick: (click) => (verb === "approve" ? approve(task, click) : askAbout(task, verb)),
    }, icon(verb === "retry" && task.cause === "question" ? "turn" : verb),
    wordingOf(task, verb).button, draftOf(pathOf(task, verb)) && h("span.count", null, "Draft"));
  return [
    likeliest === "start" && startButton(shown.overview?.build),
    ...verbs.sort((a, b) => +(b === likeliest) - +(a === likeliest)).map(button),
  ];
}

/** A page has no terminal, so it shows what to type in one. @param {Task} task */
export function showAttach(task) {
  openDialog("Attach to " + task.id, () => {
    /** @type {Answer<History>} */
    const history = use(taskPath(task) + "?attach", "");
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
