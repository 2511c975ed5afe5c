// The bar above every view.

import { askToStop, setMode } from "./actions.js";
import { recall, remember } from "./api.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { showKeys } from "./keys.js";
import { busy, waiting } from "./parts.js";
import { sections } from "./route.js";
/** @import { Build, Overview } from "./types.js" */

const root = document.documentElement.dataset;
root.theme = recall("theme") ?? "";

/** Switching back to the system's scheme follows the system again. */
function switchTheme() {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  remember("theme", (root.theme = root.theme === other ? "" : other));
}

/** @param {Overview} overview @param {string} current */
export function bar(overview, current) {
  /** @type {Record<string, number>} */
  const counts = { inbox: waiting(overview).length, jobs: overview.jobs.filter(busy).length };
  return h("header.bar", null,
    h("a.brand", { href: "#/" }, h("img", { src: "icon.svg", alt: "ralph", width: 24, height: 24 }), h("span", null, overview.project)),
    h("nav", { "aria-label": "Views" }, sections.map(({ view, link, name, picture }) =>
      h("a", { href: link, "aria-current": view === current && "page" }, icon(picture), name, counts[view] > 0 && h("span.count", { class: "of-" + view }, counts[view])))),
    h("div.controls", null,
      overview.build && steering(overview.build),
      h("button.quiet.square", { "aria-label": "Switch between light and dark", title: "Light or dark", onclick: switchTheme }, icon("theme")),
      h("button.quiet.square.wide-only", { "aria-label": "List the keys", title: "Keys (?)", onclick: showKeys }, icon("help"))));
}

/** @param {Build} build */
function steering(build) {
  const mode = (/** @type {string} */ name, /** @type {string} */ label, /** @type {string} */ title) =>
    h("button", { title, "aria-pressed": String(build.mode === name), onclick: () => setMode(build, name) }, label);
  return h("div.controls", null,
    h("div.segments", { role: "group", "aria-label": "Mode" },
      mode("auto", "Auto", "The build goes on by itself"), mode("interactive", "Interactive", "Nothing starts or lands without you")),
    build.actions.includes("stop") && h("button.stop", { "aria-label": "Stop", onclick: askToStop }, icon("stop"), h("span.wide-only", null, "Stop")));
}
