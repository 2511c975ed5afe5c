import { dialog } from "./dialog.js";
import { h, render } from "./dom.js";
import { setClock } from "./format.js";
import { drawNow, drawWith, redraw } from "./frame.js";
import { pressKey } from "./keys.js";
import { connection, followChanges, refresh, sweep, use } from "./live.js";
import { followApprovals } from "./orders.js";
import { command, empty, pending } from "./parts.js";
import { openPath, route, sections } from "./route.js";
import { bar, trouble } from "./shell.js";
import { show, shown } from "./shown.js";
import { listsOf } from "./tasks.js";
import { toast } from "./toast.js";
import { inbox } from "./views/inbox.js";
import { jobs } from "./views/jobs.js";
import { plan } from "./views/plan.js";
import { runs } from "./views/runs.js";
import { taskPage } from "./views/task.js";
import { timeline } from "./views/timeline.js";
/** @import { Refusal } from "./api.js" */
/** @import { Answer, Overview } from "./types.js" */

/** @param {Overview} overview @param {string[]} address */
function view(overview, [name, id, ...rest]) {
  if (openPath()) return taskPage(overview, id, rest);
  switch (name) {
    case "plan": return plan(overview);
    case "timeline": return timeline(overview);
    case "jobs": return jobs(overview);
    case "runs": return id ? timeline(overview, id) : runs();
    default: return inbox(overview);
  }
}

/** What a screen reader says on arrival, and the browser's history shows. @param {Overview} overview */
function nameOf(overview, /** @type {string[]} */ [view, id]) {
  const path = openPath(), task = listsOf(overview).byPath.get(path ?? "");
  if (path) return task ? `${task.id}: ${task.title}` : id;
  return (sections.find((section) => section.view === view) ?? sections[0]).name;
}

const place = () => route().slice(0, 2).join("/");

/** @param {Overview} overview @param {Refusal} [error] */
function page(overview, error) {
  const address = route(), waiting = listsOf(overview).waiting.length, name = nameOf(overview, address);
  document.title = `${waiting ? `(${waiting}) ` : ""}${name} · ${overview.project} · ralph`;
  if (overview.build) setClock(overview.build.at);
  followApprovals(overview);
  return [
    bar(overview, address[0]), trouble(overview, error),
    h("main", { key: place(), tabindex: -1, "aria-label": name, class: connection.lost && "lost" },
      view(overview, address)),
  ];
}

const locked = () =>
  empty("waits", "This page needs its token",
    h("p", null, "Open the whole address that this command printed. Each start makes a new one."),
    command("ralph serve"));

await followChanges();
drawWith(() => {
  /** @type {Answer<Overview>} */
  const { data, error } = use("overview"), refused = error?.status === 401;
  show(refused ? undefined : data);
  const body = shown.overview ? page(shown.overview, error) : h("main", null, refused ? locked() : pending({ error }));
  render(document.body, body, toast(), dialog());
  sweep();
});

let lastPlace = place(), goingBack = true;

addEventListener("hashchange", () => {
  const moved = lastPlace !== place();
  lastPlace = place();
  drawNow();
  // A link or a key starts at the top, while going back returns to where the person was.
  if (moved && !goingBack) scrollTo(0, 0);
  if (moved && !document.activeElement?.matches("input")) {
    document.querySelector("main")?.focus({ preventScroll: true });
  }
  history.replaceState("visited", "");
});
addEventListener("popstate", ({ state }) => (goingBack = state === "visited"));
history.replaceState("visited", "");

addEventListener("keydown", (event) => shown.overview && pressKey(event, shown.overview));
for (const event of ["scroll", "resize", "storage"]) addEventListener(event, redraw, { passive: true });
document.addEventListener("visibilitychange", () => {
  drawNow();
  refresh();
});

setInterval(() => { // for clocks and live logs
  const { overview } = shown, moving = overview && (overview.build?.running || listsOf(overview).working.length);
  if (moving && !document.hidden && !connection.lost) redraw();
}, 1000);
setInterval(refresh, 15_000); // for a change that no watcher saw
