// Where a run's time and money went: a row for each task, and a bar for each step.

import { h, memo } from "../dom.js";
import { between, count, date, dots, duration, money, now, tokens, took } from "../format.js";
import { redraw, rowsInView } from "../frame.js";
import { use } from "../live.js";
import { badge, empty, figure, heading, pending, stepNames, taskLink, verdict } from "../parts.js";
import { outcome } from "./runs.js";
/** @import { Overview, RunRecord, Span } from "../types.js" */

/**
 * @typedef {Span & {from: number, to: number}} Bar  in milliseconds; to is Infinity while it goes on
 * @typedef {{id: string, bars: Bar[], cost: number | null}} Lane
 */

const rowHeight = 36;

let order = "Start";

/** @param {Overview} overview @param {string | undefined} id of a run */
export function timeline({ build }, id = build?.run) {
  if (!id) return empty("timeline", "Nothing has run yet", h("p", null, "Each turn and check of a build gets a bar here."));
  /** @type {{data?: RunRecord, error?: Error}} */
  const resource = use("runs/" + encodeURIComponent(id)), run = resource.data;
  if (!run) return pending(resource);
  const { bars, lanes, drawn } = arranged(run), at = now();
  // Another plan's task may have the id of one of this plan's.
  const link = (/** @type {string[]} */ ...address) => run.plan === build?.plan && taskLink(...address);
  const seconds = (/** @type {Bar[]} */ some) => some.reduce((sum, bar) => sum + Math.max(0, Math.min(bar.to, at) - bar.from), 0) / 1000;
  const turns = bars.filter((bar) => bar.step === "turn"), checks = bars.filter((bar) => bar.step !== "turn");
  const failed = (/** @type {Bar[]} */ some) => some.filter((bar) => bar.verdict === "failed").length;
  const sort = (/** @type {string} */ name) => h("button", { "aria-pressed": String(order === name), onclick: () => ((order = name), redraw()) }, name);
  const weight = (/** @type {Lane} */ lane) => (order === "Time" ? seconds(lane.bars) : order === "Cost" ? (lane.cost ?? 0) : 0);
  const dearest = lanes.reduce((most, lane) => Math.max(most, lane.cost ?? 0), 0);

  const scale = scaleOf(bars, at), { first, last } = rowsInView(".lanes", rowHeight);
  const lane = (/** @type {Lane} */ { id, bars, cost }, /** @type {number} */ i) =>
    h("div.lane", { key: id, "data-task": link(id) && id, style: { top: (first + i) * rowHeight + "px" } },
      h("a.cut", { href: link(id), title: run.titles[id], "data-stop": true }, h("span.id", null, id), " ", h("span.wide-only", null, run.titles[id])),
      h("div.track", null, bars.map((bar) => drawBar(bar, link(id, "step", bar.id), scale.place(bar.from), scale.place(Math.min(bar.to, at))))),
      h("span.number.wide-only", null, duration(seconds(bars))),
      h("span.number.spent", null, h("i.wide-only", { style: { "--share": dearest && (cost ?? 0) / dearest } }), money(cost) || "–"));
  return [
    heading("Timeline", [h("span.branch", null, dots(run.plan, date(run.started))), badge(outcome(run))],
      h("div.controls", null, h("span.hint", null, "Sort by"), h("div.segments", { role: "group", "aria-label": "Sort by" }, ["Start", "Time", "Cost"].map(sort)))),
    h("section.summary", null, h("dl.figures", null,
      figure("Elapsed", duration(run.running ? Math.max(run.elapsed_seconds, between(run.started)) : run.elapsed_seconds), count(run.landed, "task") + " landed"),
      figure("In turns", duration(seconds(turns)), dots(count(turns.length, "turn"), failed(turns) && `${failed(turns)} failed`)),
      figure("In checks", duration(seconds(checks)), dots(count(checks.length, "run"), failed(checks) && `${failed(checks)} failed`)),
      figure("Cost", money(run.cost_usd) || "–", tokens(bars.reduce((sum, bar) => sum + bar.tokens, 0))))),
    !bars.length ? empty("timeline", "This run has had no turn or check") : h("section.panel.chart", null,
      h("div.lane.axis", null, h("span", null, "Task"),
        h("div.track", null, scale.ticks.map(({ place, label }) => h("span", { style: { left: place + "%" } }, label))),
        h("span.number.wide-only", null, "Time"), h("span.number", null, "Cost")),
      h("div.lanes", { style: { height: lanes.length * rowHeight + "px" }, mounted: redraw },
        h("div.lane.rules", { "aria-hidden": "true" }, h("span"), h("div.track", null,
          scale.ticks.map(({ place }) => h("i", { style: { left: place + "%" } })),
          scale.folds.map(({ place, idle }) => h("i.fold", { style: { left: place + "%" }, title: `${duration(idle / 1000)} with nothing running is left out` })))),
        lanes.map((lane) => ({ lane, weight: weight(lane) })).sort((a, b) => b.weight - a.weight).slice(first, last).map((sorted, i) => lane(sorted.lane, i))),
      h("p.legend", null,
        Object.entries(kinds).map(([kind, name]) => drawn.has(kind) && h("span", null, h("i.step", { class: kind }), name)),
        scale.folds.length > 0 && h("span", null, h("i.fold"), "Idle time left out"))),
  ];
}

const arranged = memo((/** @type {RunRecord} */ run) => {
  const bars = run.spans.map((span) => ({ ...span, from: Date.parse(span.start), to: span.end ? Date.parse(span.end) : Infinity }));
  /** @type {Map<string, Lane>} */
  const lanes = new Map();
  for (const bar of bars) {
    const lane = lanes.get(bar.task) ?? { id: bar.task, bars: [], cost: null };
    lanes.set(bar.task, lane);
    lane.bars.push(bar);
    if (bar.cost_usd !== null) lane.cost = (lane.cost ?? 0) + bar.cost_usd;
  }
  return { bars, lanes: [...lanes.values()], drawn: new Set(bars.map(kindOf)) };
});

/**
 * Places times across the chart, in percent. A night spent waiting for a person
 * would squeeze every bar to nothing, so long idle stretches are left out.
 * @param {Bar[]} bars by their start
 * @param {number} at
 */
function scaleOf(bars, at) {
  const start = bars[0]?.from ?? at, gaps = [];
  let end = start;
  for (const { from, to } of bars) {
    if (from > end) gaps.push({ from: end, idle: from - end });
    end = Math.max(end, Math.min(to, at));
  }
  const worked = gaps.reduce((left, gap) => left - gap.idle, end - start), long = gaps.filter((gap) => gap.idle > Math.max(10_000, worked / 10));
  const since = (/** @type {number} */ time) => long.reduce((sum, gap) => sum - (time > gap.from ? gap.idle : 0), time - start);
  const whole = Math.max(1000, since(end)), most = innerWidth < 760 ? 3 : 7;
  const step = 1000 * ([1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600].find((s) => whole / s <= most * 1000) ?? Math.ceil(whole / most / 3.6e6) * 3600);
  const place = (/** @type {number} */ time) => (100 * since(time)) / whole;
  return {
    place, folds: long.map(({ from, idle }) => ({ place: place(from), idle })),
    ticks: Array.from({ length: Math.ceil((0.93 * whole) / step) }, (_, i) => ({ place: (100 * i * step) / whole, label: duration((i * step) / 1000).replace(/ 0.$/, "") })),
  };
}

const kinds = { turn: "Turn", check: "Checks", review: "Review", failed: "Failed", "cut-short": "Cut short" };

/** @param {Span} span */
function kindOf(span) {
  const { tone } = verdict(span);
  return tone === "failed" ? tone : tone === "skipped" ? "cut-short" : span.step === "hook" ? "check" : span.step;
}

/** @param {Bar} bar @param {string | false} href @param {number} left @param {number} right */
function drawBar(bar, href, left, right) {
  const { label } = verdict(bar);
  const title = dots(`${bar.task}: ${stepNames[bar.step]}`, label, took(between(bar.start, bar.end)), bar.agent, money(bar.cost_usd), tokens(bar.tokens));
  return h("a.step", {
    key: bar.id, href, title, "aria-label": title, tabindex: -1, // the task's page lists them too
    class: `${bar.step} ${kindOf(bar)}${bar.end ? "" : " going"}`,
    style: { left: left + "%", width: Math.max(0, right - left) + "%" },
  }, h("span", null, money(bar.cost_usd)));
}
