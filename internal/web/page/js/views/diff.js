import { taskPath } from "../api.js";
import { h, memo } from "../dom.js";
import { redraw } from "../frame.js";
import { icon } from "../icons.js";
import { use } from "../live.js";
import { busy, command, empty, note, pending } from "../parts.js";
import { shown } from "../shown.js";
/** @import { Diff, DiffLine, FileDiff, Task } from "../types.js" */

/** @param {Task} task */
export function diff(task) {
  // Files in a workspace change with no event, and git must read them all to find out.
  const period = busy(task) ? 4000 : task.workspace ? 15_000 : Infinity;
  /** @type {{data?: Diff, error?: Error}} */
  const resource = use(taskPath(task.id) + "/diff", JSON.stringify([task, shown.refusals, Math.floor(Date.now() / period)])), { data, error } = resource;
  if (!data || error) return pending(resource);
  shown.diffs.set(task.id, data.work);
  if (!data.files.length) return empty("branch", "No changes");
  const path = (/** @type {number} */ i) => `${taskPath(task.id)}/diff?file=${i}&work=${data.work ?? "none"}`;
  return [
    data.cut && note("waits", "Every file is listed. The text of some loads when you ask for it."),
    data.files.length > 1 && paths(data),
    data.files.map((each, i) => (each.cut ? partial(task, each, path(i)) : file(each))),
  ];
}

const paths = memo((/** @type {Diff} */ { files }) =>
  h("ul.paths", { "aria-label": "Changed files" }, files.map(({ path, notes }) => h("li", null, h("code", null, path), " ", h("span.dim", null, notes.join(" · "))))));

/** The routes of the files that were asked for in full. @type {Set<string>} */
const wanted = new Set();

/** @param {Task} task @param {FileDiff} start @param {string} route */
function partial(task, start, route) {
  if (!wanted.has(route)) {
    const onclick = () => {
      wanted.add(route);
      redraw();
    };
    return frame(start, h("p.rest", null, h("button", { onclick }, start.lines.length ? "Load the rest" : "Load this file")));
  }
  /** @type {{data?: Diff, error?: Error}} */
  const resource = use(route, route), whole = resource.data?.files[0];
  if (!whole) return frame(start, pending(resource));
  return frame(whole, whole.cut && note("waits", "This file is too long for a page. For all of it: ", command("ralph diff " + task.id)));
}

const file = memo((/** @type {FileDiff} */ whole) => frame(whole));

/** @param {FileDiff} one @param {import("../dom.js").Child} [foot] */
const frame = (one, foot) =>
  h("details.file", { key: one.path, open: true },
    h("summary", { "data-stop": true }, icon("chevron"), h("code", null, one.path), h("span.dim.cut", null, one.notes.join(" · ")),
      h("span.end", null, h("ins", null, "+" + one.added), " ", h("del", null, "−" + one.removed))),
    blocks(one), foot);

// The browser lays out only the blocks of lines that are near the screen.
const block = 100;

const blocks = memo((/** @type {FileDiff} */ { lines }) =>
  Array.from({ length: Math.ceil(lines.length / block) }, (_, i) => {
    const some = lines.slice(i * block, (i + 1) * block);
    return h("div.block", { style: { "--lines": some.length } }, some.map(line));
  }));

/** Numbers and signs are drawn by the style sheet, so a copy holds just the code. @param {DiffLine} line */
const line = (line) =>
  h("div.line", { "data-kind": line.kind, "data-old": line.old, "data-new": line.new },
    h(line.kind === "+" ? "ins" : line.kind === "-" ? "del" : "span", null, line.tokens.map(({ kind, text }) => (kind ? h("span", { class: kind }, text) : text))));
