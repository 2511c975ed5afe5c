import { taskPath } from "../api.js";
import { h, memo } from "../dom.js";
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
  return [
    data.cut && note("waits", "This is only the start. For all of it: ", command("ralph diff " + task.id)),
    data.files.length ? data.files.map(file) : empty("branch", "No changes"),
  ];
}

// The browser lays out only the blocks of lines that are near the screen.
const block = 100;

const file = memo((/** @type {FileDiff} */ { path, notes, added, removed, lines }) =>
  h("details.file", { key: path, open: true },
    h("summary", { "data-stop": true }, icon("chevron"), h("code", null, path), h("span.dim.cut", null, notes.join(" · ")),
      h("span.end", null, h("ins", null, "+" + added), " ", h("del", null, "−" + removed))),
    Array.from({ length: Math.ceil(lines.length / block) }, (_, i) => {
      const some = lines.slice(i * block, (i + 1) * block);
      return h("div.block", { style: { "--lines": some.length } }, some.map(line));
    })));

/** Numbers and signs are drawn by the style sheet, so a copy holds just the code. @param {DiffLine} line */
const line = (line) =>
  h("div.line", { "data-kind": line.kind, "data-old": line.old, "data-new": line.new },
    h(line.kind === "+" ? "ins" : line.kind === "-" ? "del" : "span", null, line.tokens.map(({ kind, text }) => (kind ? h("span", { class: kind }, text) : text))));
