// Sends what a person has decided, and says what came of it.

import { forPage } from "./advice.js";
import { post, Refusal } from "./api.js";
import { askToStart, startLabel } from "./build.js";
import { closeDialog, openDialog } from "./dialog.js";
import { form } from "./form.js";
import { refresh } from "./live.js";
import { taskLink } from "./route.js";
import { shown } from "./shown.js";
import { dismiss, say } from "./toast.js";
/** @import { Child } from "./dom.js" */
/** @import { Wording } from "./form.js" */
/** @import { Order, Task } from "./types.js" */

/** @param {string} message @param {boolean} bad */
function report(message, bad) {
  const { words, needsBuild } = forPage(message), build = shown.overview?.build;
  say({ words, bad, offer: needsBuild && build ? { label: startLabel(build), take: askToStart } : undefined });
}

/** @param {string} path @param {Order} order @param {Task} [task] */
export async function send(path, order, task) {
  try {
    report((await post(path, order)).message, false);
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
  openDialog(title, () => [about, form(wording.name, { ...wording, dismiss: "Not now" }, sent)].flat());
}
