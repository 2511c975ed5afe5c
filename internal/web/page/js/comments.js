// Comments on the lines of a diff. They are kept in the browser until they go to the agent, as one message.

import { taskPath } from "./route.js";
import { storedAs } from "./shown.js";
import { recall, remember } from "./storage.js";
/** @import { Task } from "./types.js" */

/** @typedef {{path: string, line: number, removed: boolean, code: string, text: string}} Comment */

/** @param {Task} task */
const nameOf = (task) => storedAs(taskPath(task) + "/comments");

/** @param {Task} task @returns {Comment[]} */
export const commentsOn = (task) => JSON.parse(recall(nameOf(task)) || "[]");

/** The code is part of a comment's place, so that newer work never shows it at another line. @param {Comment} at */
export const placeOf = ({ path, line, removed, code }) => JSON.stringify([path, line, removed, code]);

/** Adds a comment or replaces the one at its place. @param {Task} task @param {Comment} comment */
export function keepComment(task, comment) {
  const all = commentsOn(task), at = all.findIndex((other) => placeOf(other) === placeOf(comment));
  remember(nameOf(task), JSON.stringify(at < 0 ? [...all, comment] : all.with(at, comment)));
}

/** @param {Task} task @param {Comment[]} comments */
export function dropComments(task, comments) {
  const gone = new Set(comments.map(placeOf)), left = commentsOn(task).filter((one) => !gone.has(placeOf(one)));
  remember(nameOf(task), left.length ? JSON.stringify(left) : "");
}

/** Those that say something, in the diff's order. @param {Task} task */
export const writtenOn = (task) =>
  commentsOn(task).filter(({ text }) => text.trim()).sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);

/** @param {Comment[]} comments */
export const asMessage = (comments) =>
  comments.map(({ path, line, removed, code, text }) =>
    `${path}:${line}${removed ? " (a removed line)" : ""}\n> ${code.trim().slice(0, 200)}\n${text.trim()}`,
  ).join("\n\n");
