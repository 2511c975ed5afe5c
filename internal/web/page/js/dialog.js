// One dialog at a time, and text boxes that keep what was typed until it is sent.

import { h } from "./dom.js";
import { drawNow, redraw } from "./frame.js";
/** @import { Child } from "./dom.js" */

/** @type {{title: string, body: () => Child} | undefined} */
let current;

/** @param {string} title @param {() => Child} body */
export function openDialog(title, body) {
  current = { title, body };
  drawNow(); // the next key is for the dialog
}

export function closeDialog() {
  document.querySelector("dialog")?.close(); // this hands the focus back
  current = undefined;
  drawNow();
}

export const dialog = () =>
  current && h("dialog", {
    key: current.title, "aria-labelledby": "dialog-title", mounted: (/** @type {HTMLDialogElement} */ element) => element.showModal(),
    onclose: (/** @type {Event} */ event) => /** @type {Element} */ (event.target).isConnected && closeDialog(),
  }, h("h2", { id: "dialog-title" }, current.title), current.body());

/** @param {string} label */
export const dismissButton = (label) => h("button", { type: "button", onclick: closeDialog }, label);

/** @type {Map<string, {text: string, error: string, sending: boolean}>} */
const drafts = new Map();

/**
 * A form with at most one text box. If send fails, the text stays and the error shows.
 * A wary one leaves the focus off its button, so that a stray Enter sends nothing.
 * @param {{name: string, label?: string, hint?: string, required?: boolean, wary?: boolean, button: string, dismiss?: string, send: (text: string) => Promise<void>}} options
 */
export function form({ name, label, hint, required, wary, button, dismiss, send }) {
  const draft = drafts.get(name) ?? { text: "", error: "", sending: false };
  drafts.set(name, draft);
  const onsubmit = async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    if (draft.sending) return;
    const element = /** @type {HTMLFormElement} */ (event.target);
    Object.assign(draft, { sending: true, error: "" });
    redraw();
    try {
      await send(draft.text);
      element.reset();
      draft.text = "";
    } catch (error) {
      draft.error = /** @type {Error} */ (error).message;
    }
    draft.sending = false;
    redraw();
  };
  const box = h("textarea", {
    rows: 3, required, placeholder: hint, name: "text",
    mounted: (/** @type {HTMLTextAreaElement} */ element) => (element.value = draft.text),
    oninput: (/** @type {InputEvent} */ event) => (draft.text = /** @type {HTMLTextAreaElement} */ (event.target).value),
    onkeydown: (/** @type {KeyboardEvent} */ event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) /** @type {HTMLTextAreaElement} */ (event.target).form?.requestSubmit();
    },
  });
  return h("form", { key: name, onsubmit },
    label && h("label", null, h("span", null, label), box),
    draft.error && h("p.error.lines", { role: "alert" }, draft.error),
    h("div.buttons", null,
      label && h("span.hint", null, h("kbd", null, "Ctrl"), " ", h("kbd", null, "Enter"), " sends"),
      dismiss && dismissButton(dismiss),
      h("button.primary", { autofocus: !label && !wary, "aria-disabled": String(draft.sending) }, button)));
}
