// What is around every view: the bar, and word of a lost connection or a dead build.

import { forPage } from "./advice.js";
import { askToStop, setMode, startButton } from "./build.js";
import { h } from "./dom.js";
import { capital, count } from "./format.js";
import { icon } from "./icons.js";
import { showKeys } from "./keys.js";
import { connection } from "./live.js";
import { choice, note } from "./parts.js";
import { sections } from "./route.js";
import { recall, remember } from "./storage.js";
import { busy, listsOf } from "./tasks.js";
/** @import { Refusal } from "./api.js" */
/** @import { Build, Overview } from "./types.js" */

const root = document.documentElement.dataset;
root.theme = recall("theme");

/** Switching back to the system's scheme follows the system again. */
function switchTheme() {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  remember("theme", (root.theme = root.theme === other ? "" : other));
}

/** @param {Overview} overview @param {string} current */
export function bar(overview, current) {
  /** @type {Record<string, number>} */
  const counts = { inbox: listsOf(overview).waiting.length, jobs: overview.jobs.filter(busy).length };
  return h("header.bar", null,
    h("button.skip", { onclick: () => document.querySelector("main")?.focus() }, "Skip to the content"),
    h("a.brand", { href: "#/inbox" },
      h("img", { src: "icon.svg", alt: "ralph", width: 24, height: 24 }), h("span", null, overview.project)),
    h("nav", { "aria-label": "Views" }, sections.map(({ view, name, picture }) =>
      h("a", { href: "#/" + view, "aria-current": view === current && "page" },
        icon(picture), name, counts[view] > 0 && h("span.count", { class: "of-" + view }, counts[view])))),
    h("div.controls", null,
      overview.build && steering(overview.build),
      h("button.quiet.square", { "aria-label": "Light or dark", title: "Light or dark", onclick: switchTheme },
        icon("theme")),
      h("button.quiet.square.wide-only", { "aria-label": "List the keys", title: "Keys (?)", onclick: showKeys },
        icon("help"))),
    h("p.unseen", { role: "status" }, `${count(counts.inbox, "task")} waiting for you`));
}

/** @param {Build} build */
const steering = (build) =>
  h("div.controls", null,
    choice("Mode", ["Auto", "Interactive"], capital(build.mode), (mode) => setMode(build, mode.toLowerCase())),
    build.actions.includes("stop") && h("button.stop", { onclick: askToStop }, icon("stop"), "Stop"));

/** @param {Overview} overview @param {Refusal} [error] */
export function trouble({ build }, error) {
  const words = () => {
    if (connection.lost) return "The connection to ralph is lost, so this may be out of date. Trying again…";
    if (error?.status) return forPage(error.message).words;
    return build?.died && [h("span", null, "The build's process died. All its work is kept."), startButton(build)];
  };
  const shown = words();
  return h("div.trouble", { role: "alert" }, shown && note("failed", shown));
}
