// One file of a diff.

import { h, memo } from "../dom.js";
import { byThumb, redraw } from "../frame.js";
import { icon } from "../icons.js";
import { use } from "../live.js";
import { note, pending } from "../parts.js";
/** @import { Shape } from "../dom.js" */
/** @import { Answer, Diff, DiffLine, FileDiff } from "../types.js" */

/**
 * What is drawn among a file's lines.
 * @typedef {object} Remarks
 * @property {(file: FileDiff) => Map<DiffLine | undefined, Shape[]>} placed those with no line go first
 * @property {(file: FileDiff, line: DiffLine) => void} [comment]
 */

/** @param {FileDiff[]} files */
export function changedLines(files) {
  const sum = (/** @type {"added" | "removed"} */ side) => files.reduce((lines, one) => lines + one[side], 0);
  return h("span.changed", null, h("ins", null, "+" + sum("added")), " ", h("del", null, "−" + sum("removed")));
}

/** The routes of the files that were asked for in full. @type {Set<string>} */
const wanted = new Set();

/** @param {FileDiff} start @param {string} route to all of it @param {Remarks} remarks */
export function file(start, route, remarks) {
  const asked = start.cut && wanted.has(route);
  /** @type {Answer<Diff>} */
  const rest = asked ? use(route, route) : {}, one = rest.data?.files[0] ?? start, placed = remarks.placed(one);
  const foot = () => {
    if (rest.data) return note("waits", "This file is too long for a page, which shows its first 200,000 lines.");
    const onclick = () => (wanted.add(route), redraw()), label = one.lines.length ? "Load the rest" : "Load this file";
    return asked ? pending(rest) : h("p.rest", null, h("button", { onclick }, label));
  };
  const onclick = (/** @type {MouseEvent} */ event) => {
    const target = /** @type {Element} */ (event.target);
    const gutter = byThumb() ? target.closest(".line")?.querySelector(".gutter") : target.closest(".gutter");
    const at = gutter?.getAttribute("value");
    if (at) remarks.comment?.(one, one.lines[+at]);
  };
  return h("details.file", { key: one.path, open: true, onclick, onkeydown: moveByLine },
    h("summary", { "data-stop": true }, icon("chevron"), h("code", null, one.path),
      h("span.dim.cut", null, one.notes.join(" · ")), changedLines([one])),
    h("div", null, placed.get(undefined)),
    h("div", null, (remarks.comment ? blocksToComment : blocksToRead)(one).map(({ lines, rows, plain }) =>
      placed.size && lines.some((line) => placed.has(line))
        ? block(lines.flatMap((line, i) => [rows[i], ...(placed.get(line) ?? [])]))
        : plain)),
    one.cut && foot());
}

/** A file's lines are one stop for Tab, and the arrows move among them. @param {KeyboardEvent} event */
function moveByLine(event) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key], from = /** @type {HTMLElement} */ (event.target);
  if (!by || !from.matches(".gutter, summary")) return;
  const stops = /** @type {HTMLElement[]} */ ([...(from.closest(".file")?.querySelectorAll("summary, .gutter") ?? [])]);
  const to = stops[stops.indexOf(from) + by];
  if (to) event.preventDefault();
  to?.focus();
}

/** The browser lays out only the blocks that are near the screen. @param {Shape[]} rows */
const block = (rows) => h("div.block", { style: { "--lines": rows.length } }, rows);

/** @param {boolean} commentable */
const inBlocks = (commentable) => memo((/** @type {FileDiff} */ one) =>
  Array.from({ length: Math.ceil(one.lines.length / 100) }, (_, n) => {
    const lines = one.lines.slice(n * 100, n * 100 + 100);
    const rows = lines.map((line, i) => row(line, n * 100 + i, commentable));
    return { lines, rows, plain: block(rows) };
  }));

const blocksToComment = inBlocks(true), blocksToRead = inBlocks(false);

/**
 * Numbers and signs are drawn by the style sheet, so a copy holds just the code.
 * @param {DiffLine} line @param {number} at @param {boolean} commentable
 */
function row(line, at, commentable) {
  const numbers = { "data-old": line.old, "data-new": line.new }, number = line.new ?? line.old;
  const label = `Comment on ${line.kind === "+" ? "added " : line.kind === "-" ? "removed " : ""}line ${number}`;
  return h("div.line", { key: at, "data-kind": line.kind },
    commentable && number
      ? h("button.gutter", { ...numbers, value: at, tabindex: at === 1 ? 0 : -1, "aria-label": label })
      : h("span.numbers", numbers),
    h(line.kind === "+" ? "ins" : line.kind === "-" ? "del" : "span", null,
      line.tokens.map(({ kind, text }) => (kind ? h("span", { class: kind }, text) : text))));
}
