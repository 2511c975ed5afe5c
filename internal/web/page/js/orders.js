// Sends what a person has decided, and says what came of it.

import { forPage } from "./advice.js";
import { post, Refusal } from "./api.js";
import { startButton } from "./build.js";
import { closeDialog, openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { form } from "./form.js";
import { refresh } from "./live.js";
import { taskLink, taskPath } from "./route.js";
import { shown } from "./shown.js";
import { listsOf } from "./tasks.js";
import { dismiss, say } from "./toast.js";
/** @import { Child } from "./dom.js" */
/** @import { Wording } from "./form.js" */
/** @import { Order, Overview, Task } from "./types.js" */

/** @param {string} message @param {boolean} bad */
function report(message, bad) {
  const { words, needsBuild } = forPage(message);
  say({ words, bad, offer: needsBuild ? offerToBuild : undefined });
}

const offerToBuild = () => startButton(shown.overview?.build);

/** The tasks that were approved here and have yet to land, as they were then. @type {Map<string, Task>} */
const approved = new Map();

/** Takes back the good news of an approval whose work has failed since. @param {Overview} overview */
export function followApprovals(overview) {
  for (const [path, before] of approved) {
    const task = listsOf(overview).byPath.get(path), failed = task?.failure && task.since !== before.since;
    if (failed) say({ words: `${task.id} was approved, but did not land: ${task.failure}`, bad: true });
    if (failed || !task || task.state === "done") approved.delete(path);
  }
}

/** @param {string} path @param {Order} order @param {Task} [task] */
export async function send(path, order, task) {
  try {
    report((await post(path, order)).message, false);
    if (task && path.endsWith("/approve")) approved.set(taskPath(task), task);
  } catch (error) {
    if (error instanceof Refusal && error.stale) showNewer(error, order, task);
    throw error;
  } finally {
    refresh();
  }
}

/** @param {Refusal} refusal @param {Order} order @param {Task} [task] */
function showNewer(refusal, order, task) {
  shown.refusals++;
  closeDialog();
  report(refusal.message, true);
  if (task && order.work !== undefined) location.hash = taskLink(task, "diff");
}

/** @param {string} path @param {Order} order @param {Task} [task] */
export const sendAtOnce = (path, order, task) => send(path, order, task).catch((error) => report(error.message, true));

/**
 * Asks before an order goes. The caller fixes the order as the dialog opens, whatever then changes behind it.
 * @param {string} title
 * @param {Child} about
 * @param {Wording & {name: string}} wording
 * @param {(text: string) => Promise<void>} submit
 */
export function ask(title, about, wording, submit) {
  dismiss();
  const sent = async (/** @type {string} */ text) => {
    await submit(text);
    closeDialog();
  };
  openDialog(title, () =>
    [h("div", { id: "dialog-about" }, about), form(wording.name, { ...wording, dismiss: "Not now" }, sent)]);
}
