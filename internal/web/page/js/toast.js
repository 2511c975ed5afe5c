import { h } from "./dom.js";
import { redraw } from "./frame.js";
import { icon } from "./icons.js";
/** @import { Child } from "./dom.js" */

/** @typedef {{words: string, bad?: boolean, offer?: () => Child}} News */

/** @type {News | undefined} */
let shown;

export function dismiss() {
  shown = undefined;
  redraw();
}

/** Says what came of an action. Bad news and offers stay until they are dismissed. @param {News} news */
export function say(news) {
  shown = news;
  if (!news.bad && !news.offer) setTimeout(() => shown === news && dismiss(), 6000);
  redraw();
}

export function toast() {
  const tone = shown?.bad ? "failed" : "done";
  return h("div.toasts", { role: "status" },
    shown && h("div.toast", { "data-tone": tone }, icon(tone), h("p.lines", null, shown.words),
      shown.offer?.(),
      h("button.quiet.square", { "aria-label": "Dismiss", onclick: dismiss }, icon("cancel"))));
}
