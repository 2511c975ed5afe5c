/** @import { Icon } from "./icons.js" */
/** @import { Named } from "./types.js" */

/** @type {{view: string, name: string, picture: Icon}[]} */
export const sections = [
  { view: "inbox", name: "Inbox", picture: "inbox" },
  { view: "plan", name: "Plan", picture: "graph" },
  { view: "timeline", name: "Timeline", picture: "timeline" },
  { view: "jobs", name: "Jobs", picture: "jobs" },
  { view: "runs", name: "Runs", picture: "runs" },
];

/** The parts of the address after its "#/", such as ["tasks", "T1", "diff"]. */
export function route() {
  try {
    return (location.hash.slice(2) || "inbox").split("/").map(decodeURIComponent);
  } catch {
    return ["inbox"]; // a stray percent sign
  }
}

/** Where a task is, in the API and in the page. @param {Named} task */
export const taskPath = ({ id, name }) => "tasks/" + encodeURIComponent(name ?? id);

/** @param {Named} task @param {string[]} parts what to open on its page */
export const taskLink = (task, ...parts) => ["#", taskPath(task), ...parts.map(encodeURIComponent)].join("/");

/** The path of the task whose page is open, if one is. */
export function openPath() {
  const [view, id] = route();
  return view === "tasks" && id ? taskPath({ id }) : undefined;
}
