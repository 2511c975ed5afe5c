// One dialog at a time.

import { h, noteFocus } from "./dom.js";
import { drawNow } from "./frame.js";
/** @import { Child } from "./dom.js" */

/** @type {{title: string, body: () => Child, refocus: () => void} | undefined} */
let current;

/** @param {string} title @param {() => Child} body */
export function openDialog(title, body) {
  current = { title, body, refocus: current?.refocus ?? noteFocus(document.body) };
  drawNow(); // the next key is for the dialog
}

export function closeDialog() {
  const closed = current;
  document.querySelector("dialog")?.close(); // this hands the focus back, unless what had it has gone since
  current = undefined;
  drawNow();
  closed?.refocus();
}

export const dialog = () =>
  current && h("dialog", {
    key: current.title, "aria-labelledby": "dialog-title", "aria-describedby": "dialog-about",
    mounted: (/** @type {HTMLDialogElement} */ element) => element.showModal(),
    onclose: (event) => /** @type {Element} */ (event.target).isConnected && closeDialog(),
  }, h("h2", { id: "dialog-title" }, current.title), current.body());

/** @param {string} label */
export const dismissButton = (label, autofocus = false) =>
  h("button", { type: "button", autofocus, onclick: closeDialog }, label);
