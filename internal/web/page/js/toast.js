import { h } from "./dom.js";
import { redraw } from "./frame.js";
import { icon } from "./icons.js";

/** @type {{words: string, bad: boolean} | undefined} */
let shown;

function dismiss() {
  shown = undefined;
  redraw();
}

/** Says what came of an action. Bad news stays until it is dismissed. @param {string} words */
export function say(words, bad = false) {
  const mine = (shown = { words, bad });
  if (!bad) setTimeout(() => shown === mine && dismiss(), 6000);
  redraw();
}

export const toast = () =>
  h("div.toasts", { role: "status" },
    shown && h("div.toast", { "data-tone": shown.bad ? "failed" : "done" },
      icon(shown.bad ? "failed" : "done"), h("p.lines", null, shown.words),
      h("button.quiet.square", { "aria-label": "Dismiss", onclick: dismiss }, icon("cancel"))));
