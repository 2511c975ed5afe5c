import { dialog } from "./dialog.js";
import { h, render } from "./dom.js";
import { setClock } from "./format.js";
import { drawNow, drawWith, redraw } from "./frame.js";
import { pressKey } from "./keys.js";
import { feed, followJournal, refresh, sweep, use } from "./live.js";
import { busy, command, empty, note, pending, waiting } from "./parts.js";
import { route } from "./route.js";
import { bar } from "./shell.js";
import { showPlan } from "./shown.js";
import { sweepLog } from "./tail.js";
import { toast } from "./toast.js";
import { inbox } from "./views/inbox.js";
import { jobs } from "./views/jobs.js";
import { plan } from "./views/plan.js";
import { runs } from "./views/runs.js";
import { taskPage } from "./views/task.js";
import { timeline } from "./views/timeline.js";
/** @import { Refusal } from "./api.js" */
/** @import { Overview } from "./types.js" */

/** @type {Overview | undefined} */
let latest;

/** @param {Overview} overview @param {string[]} address */
function view(overview, [name, id, ...rest]) {
  switch (name) {
    case "timeline": return timeline(overview);
    case "inbox": return inbox(overview);
    case "jobs": return jobs(overview);
    case "runs": return id ? timeline(overview, id) : runs();
    case "tasks": return taskPage(overview, id, rest);
    default: return plan(overview);
  }
}

/** @param {Overview} overview @param {Refusal} [error] */
function page(overview, error) {
  const address = route(), [name, id] = address;
  const section = name !== "tasks" ? name : overview.jobs.some((job) => job.id === id) ? "jobs" : "";
  const trouble = error?.status ? error.message : (error || feed.lost) && "The connection to ralph is lost, so this may be out of date. Trying again…";
  return [
    bar(overview, section),
    h("div.trouble", { role: "alert" }, trouble && note("failed", trouble)),
    h("main", { key: `${name}/${id}`, tabindex: -1 }, view(overview, address)),
  ];
}

const locked = () =>
  h("main", null, empty("waits", "This page needs its token",
    h("p", null, "Open the whole address that this command printed. Each start makes a new one."), command("ralph serve")));

drawWith(() => {
  const { data, error } = use("overview");
  latest = error?.status === 401 ? undefined : data;
  if (latest) {
    showPlan(latest.build?.plan);
    const count = waiting(latest).length;
    document.title = `${count ? `(${count}) ` : ""}${latest.project} · ralph`;
    if (latest.build) setClock(latest.build.at);
    followJournal(latest.seq);
  }
  render(document.body, latest ? page(latest, error) : error?.status === 401 ? locked() : h("main", null, pending({ error })), toast(), dialog());
  sweep();
  sweepLog(latest?.build?.plan);
});

let place = route().slice(0, 2).join("/");

addEventListener("hashchange", () => {
  const before = place;
  place = route().slice(0, 2).join("/");
  drawNow();
  if (place !== before && !document.activeElement?.matches("input")) document.querySelector("main")?.focus({ preventScroll: true });
});
// A link starts at the top, while going back returns to where the person was.
addEventListener("click", (event) => {
  const link = /** @type {Element} */ (event.target).closest("a");
  if (link && !event.ctrlKey && !event.metaKey && !link.closest(".tabs, .attempts")) setTimeout(scrollTo, 0, 0, 0);
});
addEventListener("keydown", (event) => latest && pressKey(event, latest));
addEventListener("scroll", redraw, { passive: true });
addEventListener("resize", redraw);
document.addEventListener("visibilitychange", () => {
  drawNow();
  refresh();
});

setInterval(() => (latest?.build?.running || latest?.jobs.some(busy)) && !document.hidden && redraw(), 1000); // for the clocks
setInterval(refresh, 15_000); // for a hidden tab, and for a job that was killed
