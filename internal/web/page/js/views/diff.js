// A task's change: its files, with doubts and comments at their lines.

import { askAbout } from "../actions.js";
import { commentsOn, writtenOn } from "../comments.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { byThumb } from "../frame.js";
import { icon } from "../icons.js";
import { use } from "../live.js";
import { choice, empty, note, pending } from "../parts.js";
import { markShown } from "../reading.js";
import { findings, foundIn, textsOf } from "../reason.js";
import { taskPath } from "../route.js";
import { shown } from "../shown.js";
import { busy } from "../tasks.js";
import { changedLines, file } from "./file.js";
import { commentBox, holds, pickButton, remarksOn } from "./remarks.js";
/** @import { Answer, Diff, FileDiff, Task } from "../types.js" */

const [all, since] = ["All changes", "Since you last read"];

/** The task whose diff shows only what is new. */
let narrowed = "";

/** @param {Task} task @param {string} query @returns {Answer<Diff>} */
function useDiff(task, query = "") {
  // Files in a workspace change with no event, and git must read them all to find out.
  const period = busy(task) ? 4000 : task.workspace ? 15_000 : Infinity;
  const version = [task.work, task.commit, task.state, shown.refusals, Math.floor(Date.now() / period)];
  return use(`${taskPath(task)}/diff${query}`, version.join());
}

/** @param {Task} task */
export function diff(task) {
  const path = taskPath(task), whole = useDiff(task), narrow = narrowed === path && !!whole.data?.read_before;
  const resource = narrow ? useDiff(task, "?since") : whole, { data, error } = resource;
  if (!data || error?.status) return pending(resource); // with the connection lost, reading and commenting go on
  shown.diffs.set(path, data.work);
  markShown(task, data);
  const doubts = [...new Set([...task.doubts, ...textsOf(task.findings)])];
  const comments = commentsOn(task);
  const unplaced = comments.filter((comment) => !data.files.some((one) => holds(one, comment)));
  const atFiles = data.files.map((one) => foundIn(doubts, one)), placed = new Set(atFiles.flat());
  const general = doubts.filter((doubt) => !placed.has(doubt));
  const route = `${path}/diff?work=${data.work ?? "none"}${narrow ? "&since" : ""}&file=`;
  const choose = (/** @type {string} */ part) => (narrowed = part === since ? path : "");
  return [
    h("div.diff-bar", null,
      h("span.dim", null, count(data.files.length, "file"), task.commit && ", as landed"), changedLines(data.files),
      data.files.length > 0 && !byThumb() && h("span.hint", null, "Click a line's number to comment"),
      whole.data?.read_before && h("div.end", null, choice("Changes", [all, since], narrow ? since : all, choose))),
    data.cut && note("ready", "Every file is listed. The text of some loads when you ask for it."),
    !narrow && findings(general, task.cause === "guard" ? "other finding" : "doubt"),
    unplaced.length > 0 && h("section.panel", null, h("h2", null, "Your comments on lines that are not shown"),
      unplaced.map((comment) => commentBox(task, comment, true))),
    !data.files.length
      ? empty("branch", narrow ? "Nothing has changed since you read it" : "No changes")
      : h("div.diff", { key: narrow }, fileList(data.files, atFiles),
        h("div.files", null,
          data.files.map((one, i) => file(one, route + i, remarksOn(atFiles[i], task, comments))))),
    commentBar(task, data.files.length > 0),
  ];
}

/** @param {FileDiff[]} files @param {string[][]} doubts of each */
function fileList(files, doubts) {
  const entry = (/** @type {FileDiff} */ one, /** @type {number} */ i) => {
    const raised = doubts[i].length;
    const onclick = () => {
      const section = document.querySelectorAll(".file")[i];
      section.scrollIntoView();
      section.querySelector("summary")?.focus({ preventScroll: true });
    };
    return h("li", { key: one.path }, h("button.quiet", { onclick },
      h("span.grow", null, h("code", null, one.path), " ", h("small", null, one.notes.join(" · "))),
      raised > 0 && h("span.count.of-inbox", { role: "img", "aria-label": count(raised, "doubt") }, raised),
      changedLines([one])));
  };
  return h("nav.paths.panel", { "aria-label": "Changed files" }, h("ul", null, files.map(entry)));
}

/** @param {Task} task @param {boolean} hasLines */
function commentBar(task, hasLines) {
  const written = writtenOn(task).length, pick = hasLines && pickButton(), onclick = () => askAbout(task, "tell");
  const send = written > 0 && h("button.primary", { onclick }, icon("tell"), "Send " + count(written, "comment"));
  return (pick || send) && h("div.unsent", null, pick, send);
}
