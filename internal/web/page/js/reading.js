// Tells ralph what the person has read, so that the next visit, from any browser, starts from there.

import { post } from "./api.js";
import { refresh } from "./live.js";
import { taskPath } from "./route.js";
import { busy } from "./tasks.js";
/** @import { Diff, Task } from "./types.js" */

// A mark that is lost only leaves work unread.
const ignore = () => {};

/** @param {Task[]} landed */
export const markRead = (landed) =>
  post("read", { commits: landed.flatMap((task) => task.commit ?? []) }).then(refresh, ignore);

/** @type {WeakSet<Diff>} */
const marked = new WeakSet();

/** Work that an agent is still writing does not count. @param {Task} task @param {Diff} diff */
export function markShown(task, diff) {
  // A landed diff may come before the overview has its commit.
  if (marked.has(diff) || busy(task) || document.hidden || !(diff.work || task.commit)) return;
  marked.add(diff);
  if (diff.work) post(taskPath(task) + "/read", { work: diff.work }).catch(ignore);
  else markRead([task]);
}
