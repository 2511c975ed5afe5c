// Text boxes that keep what was typed until it is sent, through a reload too.

import { forPage } from "./advice.js";
import { dismissButton } from "./dialog.js";
import { h } from "./dom.js";
import { redraw } from "./frame.js";
import { storedAs } from "./shown.js";
import { recall, remember } from "./storage.js";
/** @import { Props } from "./dom.js" */

/** @param {string} name of a form */
export const draftOf = (name) => recall(storedAs(name));

/**
 * @param {Props} props
 * @param {string} text at first
 * @param {(text: string) => void} typed
 * @param {(box: HTMLTextAreaElement) => void} [done] is called for Ctrl-Enter
 */
export function textBox(props, text, typed, done = (box) => box.form?.requestSubmit()) {
  const boxOf = (/** @type {Event} */ event) => /** @type {HTMLTextAreaElement} */ (event.target);
  return h("textarea", {
    ...props, name: "text",
    mounted: (/** @type {HTMLTextAreaElement} */ box) => (box.value = text),
    oninput: (event) => typed(boxOf(event).value),
    onkeydown: (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) done(boxOf(event));
    },
  });
}

/**
 * @typedef {object} Wording
 * @property {string} button
 * @property {string} [label] of its text box, if it has one
 * @property {string} [hint]
 * @property {boolean} [required]
 * @property {boolean} [wary] leaves the focus off the button, so that a stray Enter sends nothing
 * @property {string} [dismiss]
 */

/** @type {Map<string, {error: string, sending: boolean}>} */
const states = new Map();

/**
 * If send fails, the text stays and the error shows.
 * @param {string} name
 * @param {Wording} wording
 * @param {(text: string) => Promise<unknown>} send
 */
export function form(name, { label, hint, required, wary, button, dismiss }, send) {
  const state = states.get(name) ?? { error: "", sending: false }, stored = storedAs(name);
  states.set(name, state);
  const onsubmit = async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    if (state.sending) return;
    const element = /** @type {HTMLFormElement} */ (event.target);
    Object.assign(state, { sending: true, error: "" });
    redraw();
    try {
      await send(element.querySelector("textarea")?.value ?? "");
      element.reset();
      remember(stored, "");
    } catch (error) {
      state.error = forPage(/** @type {Error} */ (error).message).words;
    }
    state.sending = false;
    redraw();
  };
  const box = textBox({ rows: 3, required, placeholder: hint }, recall(stored), (text) => remember(stored, text));
  return h("form", { key: name, onsubmit, mounted: () => state.error && ((state.error = ""), redraw()) },
    label && h("label", null, h("span", null, label), box),
    state.error && h("p.error.lines", { role: "alert" }, state.error),
    h("div.buttons", null,
      label && h("span.hint", null, h("kbd", null, "Ctrl"), " ", h("kbd", null, "Enter"), " sends"),
      dismiss && dismissButton(dismiss),
      h("button.primary", { autofocus: !label && !wary, "aria-disabled": String(state.sending) }, button)));
}
