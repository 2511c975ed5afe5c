// The doubts and the comments that are drawn at a file's lines.

import { dropComments, keepComment, placeOf } from "../comments.js";
import { h } from "../dom.js";
import { textBox } from "../form.js";
import { capital } from "../format.js";
import { byThumb, drawNow, redraw } from "../frame.js";
import { icon } from "../icons.js";
/** @import { Comment } from "../comments.js" */
/** @import { Shape } from "../dom.js" */
/** @import { DiffLine, FileDiff, Task } from "../types.js" */
/** @import { Remarks } from "./file.js" */

/** @param {FileDiff} file @param {DiffLine} line @returns {Comment} */
const blankAt = ({ path }, line) => ({
  path, line: line.new ?? line.old ?? 0, removed: !line.new,
  code: line.tokens.map(({ text }) => text).join(""), text: "",
});

/** Returns the line of a file that a comment is on. @param {FileDiff} file @param {Comment} comment */
const lineOf = (file, comment) =>
  file.path !== comment.path ? undefined : file.lines.find((line) =>
    (line.new ?? line.old) === comment.line && placeOf(blankAt(file, line)) === placeOf(comment));

/** The part of a file that is yet to load may hold the line. @param {FileDiff} file @param {Comment} comment */
export const holds = (file, comment) => !!lineOf(file, comment) || (file.cut && file.path === comment.path);

/**
 * @param {string[]} doubts about the file, each as "path:line: words" or "path: words"
 * @param {Task} [task] takes the comments; with none, the file is only read
 * @param {Comment[]} comments
 * @returns {Remarks}
 */
export function remarksOn(doubts, task, comments = []) {
  const placed = (/** @type {FileDiff} */ file) => {
    /** @type {Map<DiffLine | undefined, Shape[]>} */
    const all = new Map();
    const add = (/** @type {DiffLine | undefined} */ line, /** @type {Shape} */ remark) =>
      all.set(line, [...(all.get(line) ?? []), remark]);
    for (const doubt of doubts) {
      const [, number, words] = /^:(?:(\d+):)? ?([^]*)/.exec(doubt.slice(file.path.length)) ?? [];
      const line = file.lines.find(({ new: n }) => n === +number) ?? file.lines.find(({ old }) => old === +number);
      add(line, h("div.remark.doubt", { role: "note", "data-tone": "waits" }, icon("waits"),
        h("p", null, !line && number && `Line ${number}: `, capital(words))));
    }
    for (const comment of comments) {
      const line = lineOf(file, comment);
      if (task && holds(file, comment)) add(line, commentBox(task, comment, !line));
    }
    return all;
  };
  if (!task || !linesTakeComments()) return { placed };
  return { placed, comment: (file, line) => startComment(task, blankAt(file, line), comments) };
}

// Lines that a thumb can hit are too far apart to read, so they are that high only while one is being picked.
let picking = false;

const linesTakeComments = () => picking || !byThumb();

/** @param {boolean} on @param {Element} [kept] stays where it is on the screen */
function pick(on, kept) {
  const top = kept?.getBoundingClientRect().top ?? 0;
  picking = on;
  drawNow();
  if (kept) scrollBy(0, kept.getBoundingClientRect().top - top);
}

addEventListener("hashchange", () => (picking = false));

export function pickButton() {
  const onclick = () => pick(!picking, [...document.querySelectorAll(".line")].find((line) =>
    line.checkVisibility({ contentVisibilityAuto: true }) && line.getBoundingClientRect().top > innerHeight / 3));
  return byThumb() && h("button", { onclick }, icon(picking ? "cancel" : "add"), picking ? "Tap a line" : "Comment");
}

/** @param {Task} task @param {Comment} blank @param {Comment[]} comments */
function startComment(task, blank, comments) {
  if (!comments.some((other) => placeOf(other) === placeOf(blank))) keepComment(task, blank);
  pick(false);
  [...document.querySelectorAll("textarea")].find((box) => box.dataset.place === placeOf(blank))?.focus();
}

/** @param {Task} task @param {Comment} comment @param {boolean} apart from its line, which it then quotes */
export function commentBox(task, comment, apart) {
  const where = `${comment.path}:${comment.line}`;
  const typed = (/** @type {string} */ text) => (keepComment(task, { ...comment, text }), redraw());
  const leave = (/** @type {Element} */ from, /** @type {boolean} */ drop) => {
    let line = from.closest(".remark")?.previousElementSibling;
    while (line?.matches(".remark")) line = line.previousElementSibling;
    line?.querySelector("button")?.focus();
    if (drop) dropComments(task, [comment]);
    redraw();
  };
  const done = (/** @type {HTMLTextAreaElement} */ box) => leave(box, !box.value.trim());
  const props = {
    rows: 2, placeholder: "A comment for the agent", "aria-label": "Comment on " + where,
    "data-place": placeOf(comment),
    onkeyup: (/** @type {KeyboardEvent} */ event) =>
      event.key === "Escape" && done(/** @type {HTMLTextAreaElement} */ (event.target)),
  };
  const onclick = (/** @type {MouseEvent} */ event) => leave(/** @type {Element} */ (event.target), true);
  return h("div.remark", { key: placeOf(comment) },
    h("div.grow", null, apart && h("code.dim", null, `${where}: ${comment.code}`),
      textBox(props, comment.text, typed, done)),
    h("button.quiet.square", { "aria-label": "Remove the comment on " + where, onclick }, icon("cancel")));
}
