// Small pieces that several views draw.

import { h } from "./dom.js";
import { between, capital, dots, duration } from "./format.js";
import { redraw } from "./frame.js";
import { icon } from "./icons.js";
import { say } from "./toast.js";
/** @import { Child, Shape } from "./dom.js" */
/** @import { Icon } from "./icons.js" */
/** @import { Overview, Span, Task } from "./types.js" */

/** @type {Record<string, string>} */
const waitsFor = {
  "approval/gate": "Needs approval", "approval/guard": "Held by the guard", "manual/gate": "Manual", "manual/question": "Has a question",
  "manual/checkout": "Cannot land", "manual/operator": "No answer came", "manual/held": "Someone is in it", "mode/interactive": "Awaits your word",
  "approval/evidence": "Has doubts", "manual/incomplete": "Gave up",
};

/**
 * Puts a task's state in words, with the name of its shape and colour.
 * @param {Task} task
 * @returns {{tone: Icon, label: string}}
 */
export function standing({ state, blocked, cause, doing, needs_person }) {
  if (blocked === "dependency") return { tone: "later", label: "Blocked" };
  if (blocked) return { tone: "waits", label: waitsFor[`${blocked}/${cause}`] ?? "Blocked" };
  if (state === "running" || state === "verifying") return { tone: state, label: capital(doing ?? state) };
  if (state === "done" || state === "failed" || state === "ready") return { tone: state, label: capital(state) };
  return { tone: needs_person ? "waits" : "skipped", label: capital(state) };
}

/** @param {Task} task */
export const busy = (task) => task.state === "running" || task.state === "verifying";

/** How long a busy task's step has run, and where. @param {Task} task */
export const activity = (task) => (busy(task) ? dots(task.since && duration(between(task.since)), task.worker && "on " + task.worker) : "");

/** Why a task stands as it does. After a failure's first line comes its output. @param {Task} task */
export function reason({ id, reason, state }) {
  const [first, ...rest] = reason.replace("; see: ralph diff " + id, "").split("\n"); // the diff is a click away
  return h("div.reason", null, h("p", null, capital(first)), rest.length > 0 && h(state === "failed" ? "pre.dim" : "p.lines", null, rest.join("\n")));
}

/** @param {Overview} overview */
export const waiting = ({ build, jobs }) => [...(build?.tasks ?? []), ...jobs].filter((task) => task.needs_person);

/** @param {{tone: Icon, label: string}} state */
export const badge = ({ tone, label }) => h("span.badge", { "data-tone": tone }, icon(tone), label);

/** @type {Record<string, string>} */
export const stepNames = { open: "Setup", turn: "Turn", check: "Checks", hook: "Commit hooks", review: "Review" };

/**
 * @param {Span} span
 * @returns {{tone: Icon, label: string}}
 */
export function verdict({ end, verdict }) {
  const label = capital(verdict?.replace("_", " ") ?? "ended");
  if (!end) return { tone: "running", label: "Running" };
  return { tone: verdict === "failed" ? "failed" : verdict === "passed" || verdict === "finished" ? "done" : "skipped", label };
}

/** @param {(string | number)[]} address a task's id, and what to open on its page */
export const taskLink = (...address) => "#/tasks/" + address.filter(Boolean).map(encodeURIComponent).join("/");

/** A command to be typed in a terminal. @param {string} line */
export function command(line) {
  const copy = async (/** @type {MouseEvent} */ event) => {
    const code = /** @type {Element} */ (event.currentTarget).previousSibling;
    if (code) getSelection()?.selectAllChildren(code);
    // Only loopback counts as secure enough for the clipboard.
    await navigator.clipboard?.writeText(line).then(() => say("Copied."), () => {});
  };
  return h("span.command", null, h("code", null, line), h("button.quiet.square", { type: "button", "aria-label": "Copy the command", onclick: copy }, icon("copy")));
}

/** @param {Icon} picture @param {string} title @param {Child[]} words */
export const empty = (picture, title, ...words) => h("div.empty", null, icon(picture), h("h2", null, title), ...words);

/** @param {Icon} tone @param {Child[]} words */
export const note = (tone, ...words) => h("div.note", { "data-tone": tone }, icon(tone), h("div", null, ...words));

/** What to show in place of an answer that has not come. @param {{error?: Error}} resource */
export const pending = ({ error }) => (error ? note("failed", h("p.lines", null, error.message)) : h("p.loading", null, "Loading…"));

/** @param {string} name @param {Child} value @param {Child} [detail] */
export const figure = (name, value, detail) => h("div.figure", null, h("dt", null, name), h("dd", null, h("strong", null, value), h("span", null, detail)));

/** @param {Child} title @param {Child[]} beside @param {Child} [controls] */
export const heading = (title, beside, controls) => h("header.heading", null, h("div", null, h("h1", null, title), ...beside), controls);

/** @type {Record<string, number>} */
const pages = {};

/**
 * The start of a list, with a button for more.
 * @template T
 * @param {string} name
 * @param {T[]} items
 * @param {(item: T) => Shape} draw
 */
export function paged(name, items, draw) {
  const shown = 50 * (pages[name] ??= 1), onclick = () => (pages[name]++, redraw());
  return [...items.slice(0, shown).map((item) => draw(item)), items.length > shown && h("button.quiet.more", { key: "", onclick }, `Show more (${items.length - shown} left)`)];
}

/** A link to a forge, unless it is no web address. @param {string | undefined} address @param {string} [words] */
export const forgeLink = (address, words) =>
  !!address && /^https?:\/\//.test(address) && h("a", { href: address, target: "_blank", rel: "noreferrer" }, words ?? "#" + address.split("/").at(-1));
