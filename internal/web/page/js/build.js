// What a person can do to the build as a whole.

import { closeDialog, openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { form } from "./form.js";
import { count } from "./format.js";
import { icon } from "./icons.js";
import { ask, send, sendAtOnce } from "./orders.js";
import { shown } from "./shown.js";
import { say } from "./toast.js";
/** @import { Build, Order } from "./types.js" */

/** @param {string} words */
const about = (words) => h("p.about", null, words);

/** @param {Build} build */
const startLabel = (build) => (build.last_build ? "Resume the build" : "Start the build");

/**
 * The command is on show, since an earlier build's flags may push or spend.
 * @param {string} label @param {string} path @param {Order & {command: string}} order
 */
export function askToRun(label, path, order) {
  const words = [about("This runs in the background, and goes on if you close the page:"),
    h("pre.output", null, order.command)];
  ask(label + "?", words, { name: path, button: label }, () => send(path, order));
}

export function askToStart() {
  const build = shown.overview?.build;
  if (!build?.actions.includes("start")) return say({ words: "There is no build to start now.", bad: true });
  askToRun(startLabel(build), "build", { plan: build.plan, command: build.resume });
}

/** @param {Build | null | undefined} build */
export const startButton = (build) =>
  !!build?.actions.includes("start") &&
  h("button.primary", { key: "start", onclick: askToStart }, icon("start"), startLabel(build));

export function askToStop() {
  const build = shown.overview?.build;
  if (!build?.actions.includes("stop")) return say({ words: "There is no build to stop.", bad: true });
  const words = about("Running turns finish, and their work lands. Nothing new starts.");
  ask("Stop the build?", words, { name: "stop", button: "Stop" }, () => send("stop", { plan: build.plan }));
}

/** @param {Build} build @param {string} mode */
export function setMode({ plan, releases }, mode) {
  const order = { mode, plan, releases }, tasks = count(releases.length, "task");
  if (mode !== "auto" || !releases.length) return sendAtOnce("mode", order);
  const words = about(`This lands the work of ${tasks}, if it passes the checks: ${releases.join(", ")}.`);
  ask("Switch to auto?", words, { name: "mode", button: "Switch to auto", wary: true }, () => send("mode", order));
}

/** @param {string} [dismiss] */
export function goalForm(dismiss) {
  const wording = { label: "What do you want built?", hint: "Add a login page", button: "Write a plan" };
  return form("goal", { ...wording, required: true, dismiss }, async (text) => {
    await send("goal", { text });
    location.hash = "#/inbox";
    closeDialog();
  });
}

export const goalAbout = "An agent reads the repository and writes a plan. Nothing is built until you have read it.";

export const goalButton = () => h("button", { onclick: askForGoal }, icon("add"), "New goal");

export function askForGoal() {
  if (shown.overview?.takes_goal) openDialog("New goal", () => [about(goalAbout), goalForm("Not now")]);
}
