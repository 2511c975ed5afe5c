/** @import { Icon } from "./icons.js" */

/** @type {{view: string, link: string, name: string, picture: Icon}[]} */
export const sections = [
  { view: "", link: "#/", name: "Plan", picture: "graph" },
  { view: "timeline", link: "#/timeline", name: "Timeline", picture: "timeline" },
  { view: "inbox", link: "#/inbox", name: "Inbox", picture: "inbox" },
  { view: "jobs", link: "#/jobs", name: "Jobs", picture: "jobs" },
  { view: "runs", link: "#/runs", name: "Runs", picture: "runs" },
];

/** Of a task's page. Each has its first letter as a key. */
export const tabs = { log: "Log", diff: "Diff", checks: "Checks", prompt: "Prompt" };

/** The parts of the address after its "#/", such as ["tasks", "T1", "diff"]. */
export function route() {
  try {
    return location.hash.slice(2).split("/").map(decodeURIComponent);
  } catch {
    return [""]; // a stray percent sign
  }
}
