// Small pieces that several views draw.

import { forPage } from "./advice.js";
import { h } from "./dom.js";
import { redraw } from "./frame.js";
import { icon } from "./icons.js";
import { evidenceOf } from "./tasks.js";
import { say } from "./toast.js";
/** @import { Child, Shape } from "./dom.js" */
/** @import { Icon } from "./icons.js" */
/** @import { State } from "./types.js" */

/** @param {State} state */
export const badge = ({ tone, label }) => h("span.badge", { "data-tone": tone }, icon(tone), label);

/** @param {{id: string, title: string}} task */
export const titled = ({ id, title }) => [h("span.id", null, id), " ", title];

/** @param {{evidence: string | null, reviewed: boolean}} work */
export function evidence(work) {
  const state = evidenceOf(work);
  return [state && badge(state), work.reviewed && badge({ tone: "done", label: "Reviewed" })];
}

/** A command to be typed in a terminal. @param {string} line */
export function command(line) {
  const copy = async (/** @type {MouseEvent} */ event) => {
    const code = /** @type {Element} */ (event.currentTarget).previousSibling;
    if (code) getSelection()?.selectAllChildren(code);
    // Only loopback counts as secure enough for the clipboard.
    await navigator.clipboard?.writeText(line).then(() => say({ words: "Copied." }), () => {});
  };
  return h("span.command", null, h("code", null, line),
    h("button.quiet.square", { type: "button", "aria-label": "Copy the command", onclick: copy }, icon("copy")));
}

/** @param {Icon} picture @param {string} title @param {Child[]} words */
export const empty = (picture, title, ...words) => h("div.empty", null, icon(picture), h("h2", null, title), ...words);

/** @param {Icon} tone @param {Child[]} words */
export const note = (tone, ...words) => h("div.note", { "data-tone": tone }, icon(tone), h("div", null, ...words));

/** What to show in place of an answer that has not come. @param {{error?: Error}} resource */
export const pending = ({ error }) =>
  error ? note("failed", h("p.lines", null, forPage(error.message).words)) : h("p.loading", null, "Loading…");

/** @param {string} name @param {Child} value @param {Child} [detail] */
export const figure = (name, value, detail) =>
  h("div.figure", null, h("dt", null, name), h("dd", null, h("strong", null, value), h("span", null, detail)));

/** @param {Child} title @param {Child[]} beside @param {Child} [controls] */
export const heading = (title, beside, controls) =>
  h("header.heading", null, h("div", null, h("h1", null, title), ...beside), controls);

/** Names and their values, less those that have none. @param {Record<string, Child>} known */
export const facts = (known) =>
  h("dl.facts", null, Object.entries(known).map(([name, value]) =>
    !!value && [h("dt", { key: name }, name), h("dd", { key: name }, value)]));

/** One choice of a few. @param {string} name @param {string[]} options @param {string} chosen */
export const choice = (name, options, chosen, /** @type {(option: string) => void} */ choose) =>
  h("div.segments", { role: "group", "aria-label": name }, options.map((option) =>
    h("button", { "aria-pressed": String(option === chosen), onclick: () => (choose(option), redraw()) }, option)));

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
  const shown = 50 * (pages[name] ??= 1), left = items.length - shown, onclick = () => (pages[name]++, redraw());
  const more = left > 0 && h("button.quiet.more", { key: "", onclick }, `Show more (${left} left)`);
  return [...items.slice(0, shown).map((item) => draw(item)), more];
}

/** A link to a forge, unless it is no web address. @param {string | undefined} address @param {string} noun */
export const forgeLink = (address, noun) =>
  !!address && /^https?:\/\//.test(address) &&
  h("a.link", { href: address, target: "_blank", rel: "noreferrer" }, `${noun} #${address.split("/").at(-1)}`);
