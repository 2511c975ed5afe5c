import { h } from "../dom.js";
import { dots } from "../format.js";
import { icon } from "../icons.js";
import { titled } from "../parts.js";
import { taskLink } from "../route.js";
import { about, activity, standing } from "../tasks.js";
/** @import { Task } from "../types.js" */

/** A task in a list, with the last thing that its agent did if it is at work. @param {Task} task */
export function taskRow(task) {
  const { tone, label } = standing(task), said = dots(task.latest?.tool, task.latest?.text);
  return h("a.row", { ...about(task), href: taskLink(task), "data-tone": tone, "data-stop": true }, icon(tone),
    h("span.grow", null, h("span.cut", null, titled(task)), h("small.cut", null, dots(label, activity(task), said))));
}
