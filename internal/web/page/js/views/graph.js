// The plan's graph. Only the rows near the screen are drawn.

import { h, memo } from "../dom.js";
import { dots, money } from "../format.js";
import { drawNow, redraw, rowsInView } from "../frame.js";
import { icon } from "../icons.js";
import { layOut } from "../layout.js";
import { titled } from "../parts.js";
import { taskLink } from "../route.js";
import { about, activity, evidenceOf, standing } from "../tasks.js";
/** @import { Layout, Place } from "../layout.js" */
/** @import { Overview } from "../types.js" */

const cardHeight = 74, columnGap = 22;

let width = 900;
let pointed = "", focused = "";

const layouts = memo((/** @type {Overview} */ _) => /** @type {Map<number, Layout>} */ (new Map()));

/** @param {Overview} overview */
export function graph(overview) {
  width = document.querySelector(".graph")?.clientWidth || width;
  const fit = Math.max(1, Math.floor((width + columnGap) / (width < 600 ? 165 : 205)));
  const layout = layouts(overview).get(fit) ?? layOut(overview.build?.tasks ?? [], overview.layers, fit);
  layouts(overview).set(fit, layout);

  const { rows, columns, places, edges } = layout;
  const rowGap = !edges.length ? 12 : columns === 1 ? 22 : 46, pitch = cardHeight + rowGap;
  const room = columns === 1 ? width - 2 * columnGap : (width + columnGap) / columns - columnGap;
  const cardWidth = Math.floor(Math.min(columns === 1 ? 460 : 300, room));
  const middle = (/** @type {number} */ column) =>
    Math.round(width / 2 + (column - (columns - 1) / 2) * (cardWidth + columnGap));

  // An edge is drawn a row at a time, so that those which run together share their pieces.
  const { first, last } = rowsInView(".graph", pitch), lit = pointed || focused;
  const strokes = { met: new Set(), unmet: new Set(), lit: new Set() };
  for (const { from, to, via } of edges) {
    const met = from.task.state === "done" ? "met" : "unmet";
    const pieces = strokes[from.task.id === lit || to.task.id === lit ? "lit" : met];
    const down = middle(via) + (via % 1 ? ((from.row % 3) - 1) * 5 : 0); // edges of other rows keep apart in a gap
    for (let row = Math.max(from.row, first); row < Math.min(to.row, last); row++) {
      const arrives = row + 1 === to.row, x = row === from.row ? middle(from.column) : down;
      const across = (arrives ? middle(to.column) : down) - x;
      const curve = `c0 ${rowGap * 0.7} ${across} ${rowGap * 0.3} ${across} ${rowGap}`;
      pieces.add(`M${x} ${row * pitch + cardHeight}${curve}v${arrives ? 0 : cardHeight}`);
    }
  }

  const shown = rows.slice(first, last).flat().flatMap((place) => place ?? []), kept = places.get(focused);
  if (kept && !shown.includes(kept)) shown[kept.row < first ? "unshift" : "push"](kept); // it keeps the focus
  const onkeydown = (/** @type {KeyboardEvent} */ event) => move(event, layout);
  return h("div.graph", { style: { height: rows.length * pitch - rowGap + "px" }, mounted: redraw, onkeydown },
    h("svg", { "aria-hidden": "true" },
      Object.entries(strokes).map(([kind, pieces]) => h("path", { class: kind, d: [...pieces].join("") }))),
    shown.map((place) => card(place, {
      left: middle(place.column) - cardWidth / 2 + "px", top: place.row * pitch + "px",
      width: cardWidth + "px", height: cardHeight + "px",
    })));
}

/** @param {Place} place @param {Record<string, string>} style */
function card({ task }, style) {
  const { tone, label } = standing(task);
  const point = (/** @type {string} */ id) => () => ((pointed = id), redraw());
  const focus = (/** @type {string} */ id) => () => ((focused = id), redraw());
  return h("a.card", {
    ...about(task), href: taskLink(task), style, "data-tone": tone, "data-stop": true,
    title: dots(`${task.id}: ${task.title}`, task.needs.length > 0 && "needs " + task.needs.slice(0, 12).join(", ")),
    onpointerenter: point(task.id), onpointerleave: point(""), onclick: point(""),
    onfocus: focus(task.id), onblur: focus(""),
  },
    h("span.name", null, titled(task)),
    h("span.state", null, icon(tone),
      h("span.cut", null, dots(label, activity(task), task.state === "done" && evidenceOf(task)?.label)),
      h("span.cost", null, money(task.cost_usd))));
}

/** @param {KeyboardEvent} event @param {Layout} layout */
function move(event, { rows, places }) {
  const from = places.get(focused);
  if (!from || event.altKey || event.ctrlKey || event.metaKey) return;
  const nearest = (/** @type {(Place | undefined)[] | undefined} */ some) =>
    some?.flatMap((place) => place ?? [])
      .toSorted((a, b) => Math.abs(a.column - from.column) - Math.abs(b.column - from.column))[0];
  /** @type {Record<string, (Place | undefined)[] | undefined>} */
  const ways = {
    ArrowUp: rows[from.row - 1], ArrowDown: rows[from.row + 1], Home: rows[0], End: rows.at(-1),
    ArrowLeft: rows[from.row].slice(0, from.column), ArrowRight: rows[from.row].slice(from.column + 1),
  };
  const to = nearest(ways[event.key]);
  if (!to) return;
  event.preventDefault();
  focusCard(to.task.id);
}

/** Brings a task's card to the screen, however far away it is. @param {string} id */
export function focusCard(id) {
  focused = id;
  drawNow();
  /** @type {HTMLElement | null} */ (document.querySelector(`.card[data-task="${CSS.escape(id)}"]`))?.focus();
}
