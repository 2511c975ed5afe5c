// Where a run's time and money went: a row for each task, and a bar for each step.

import { h, memo } from "../dom.js";
import { between, count, date, dots, duration, money, now, tokens, took } from "../format.js";
import { redraw, rowsInView } from "../frame.js";
import { use } from "../live.js";
import { badge, choice, empty, figure, heading, pending } from "../parts.js";
import { taskLink } from "../route.js";
import { about, outcomeOf, stepNames, verdictOf } from "../tasks.js";
/** @import { Answer, Overview, RunRecord, Span, Spent } from "../types.js" */

/**
 * @typedef {Span & {from: number, to: number}} Bar  in milliseconds; to is Infinity while it goes on
 * @typedef {{id: string, bars: Bar[], spent: Spent}} Lane
 */

/** A thumb needs higher rows, and cannot hit a bar. */
const narrow = () => innerWidth < 760;

let order = "Start";

/** The sum is status's, and runs on between two answers. @param {RunRecord} run @param {Spent} spent */
const secondsOf = (run, { seconds, going }) => seconds + (going && going * between(run.at));

/** @param {Overview} overview @param {string | undefined} id of a run */
export function timeline({ build }, id = build?.run) {
  if (!id) return empty("timeline", "Nothing has run yet", h("p", null, "Each turn and check gets a bar here."));
  /** @type {Answer<RunRecord>} */
  const resource = use("runs/" + encodeURIComponent(id)), run = resource.data;
  if (!run) return pending(resource);
  const { bars } = arranged(run), elapsed = run.elapsed_seconds + (run.running ? between(run.at) : 0);
  const spent = (/** @type {string} */ name, /** @type {string} */ noun, /** @type {Spent} */ sum) =>
    figure(name, duration(secondsOf(run, sum)), dots(count(sum.spans, noun), sum.failed && `${sum.failed} failed`));
  return [
    heading("Timeline", [h("span.branch", null, dots(run.plan, date(run.started))), badge(outcomeOf(run))],
      h("div.controls", null, h("span.hint", null, "Sort by"),
        choice("Sort by", ["Start", "Time", "Cost"], order, (chosen) => (order = chosen)))),
    h("section.summary", null, h("dl.figures", null,
      figure("Elapsed", duration(elapsed), count(run.landed, "task") + " landed"),
      spent("In turns", "turn", run.in_turns),
      spent("In checks and reviews", "step", run.in_checks),
      figure("Cost", money(run.cost_usd) || "–", tokens(run.tokens)))),
    // Another plan's task may have the id of one of this plan's.
    bars.length ? chart(run, run.plan === build?.plan) : empty("timeline", "This run has had no turn or check"),
  ];
}

/** @param {RunRecord} run @param {boolean} linked to the pages of its tasks */
function chart(run, linked) {
  const { bars, lanes, drawn } = arranged(run), at = now(), scale = scaleOf(bars, at);
  const height = narrow() ? 44 : 36, { first, last } = rowsInView(".lanes", height);
  const weight = (/** @type {Lane} */ { spent }) => (order === "Time" ? secondsOf(run, spent) : (spent.cost_usd ?? 0));
  const sorted = order === "Start" ? lanes : lanes.toSorted((a, b) => weight(b) - weight(a));
  const dearest = lanes.reduce((most, lane) => Math.max(most, lane.spent.cost_usd ?? 0), 0);
  const left = (/** @type {number} */ place) => ({ left: place + "%" });
  const lane = (/** @type {Lane} */ { id, bars, spent }, /** @type {number} */ i) =>
    h("div.lane", { ...(linked && about({ id })), key: id, style: { top: (first + i) * height + "px" } },
      h("a.cut", { href: linked && taskLink({ id }), title: run.titles[id], "data-stop": true },
        h("span.id", null, id), " ", h("span.wide-only", null, run.titles[id])),
      h("div.track", null, bars.map((bar) => drawBar(bar, linked && !narrow() && taskLink({ id }, "step", bar.id),
        scale.place(bar.from), scale.place(Math.min(bar.to, at))))),
      h("span.number.wide-only", null, duration(secondsOf(run, spent))),
      h("span.number.spent", null,
        h("i.wide-only", { style: { "--share": dearest && (spent.cost_usd ?? 0) / dearest } }),
        money(spent.cost_usd) || "–"));
  return h("section.panel.chart", null,
    h("div.lane.axis", null, h("span", null, "Task"),
      h("div.track", null, scale.ticks.map(({ place, label }) => h("span", { style: left(place) }, label))),
      h("span.number.wide-only", null, "Time"), h("span.number", null, "Cost")),
    h("div.lanes", { style: { height: lanes.length * height + "px" }, mounted: redraw },
      h("div.lane.rules", { "aria-hidden": "true" }, h("span"), h("div.track", null,
        scale.ticks.map(({ place }) => h("i", { style: left(place) })),
        scale.folds.map(({ place, idle }) =>
          h("i.fold", { style: left(place), title: `${duration(idle / 1000)} with nothing running is left out` })))),
      sorted.slice(first, last).map(lane)),
    h("p.legend", null,
      Object.entries(kinds).map(([kind, name]) =>
        drawn.has(kind) && h("span", null, h("i.step", { class: kind }), name)),
      scale.folds.length > 0 && h("span", null, h("i.fold"), "Idle time left out")));
}

const arranged = memo((/** @type {RunRecord} */ run) => {
  const bars = run.spans.map((span) =>
    ({ ...span, from: Date.parse(span.start), to: span.end ? Date.parse(span.end) : Infinity }));
  /** @type {Map<string, Lane>} */
  const lanes = new Map();
  for (const bar of bars) {
    const lane = lanes.get(bar.task) ?? { id: bar.task, bars: [], spent: run.by_task[bar.task] };
    lanes.set(bar.task, lane);
    lane.bars.push(bar);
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
  const worked = gaps.reduce((left, gap) => left - gap.idle, end - start);
  const long = gaps.filter((gap) => gap.idle > Math.max(10_000, worked / 10));
  const since = (/** @type {number} */ time) =>
    long.reduce((sum, gap) => sum - (time > gap.from ? gap.idle : 0), time - start);
  const whole = Math.max(1000, since(end)), most = narrow() ? 3 : 7;
  const round = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600].find((s) => whole / s <= most * 1000);
  const step = 1000 * (round ?? Math.ceil(whole / most / 3.6e6) * 3600);
  const place = (/** @type {number} */ time) => (100 * since(time)) / whole;
  return {
    place, folds: long.map(({ from, idle }) => ({ place: place(from), idle })),
    ticks: Array.from({ length: Math.ceil((0.93 * whole) / step) }, (_, i) =>
      ({ place: (100 * i * step) / whole, label: duration((i * step) / 1000).replace(/ 0.$/, "") })),
  };
}

const kinds = { turn: "Turn", check: "Checks", review: "Review", failed: "Failed", "cut-short": "Cut short" };

/** @param {Span} span */
function kindOf(span) {
  const { tone } = verdictOf(span);
  return tone === "failed" ? tone : tone === "skipped" ? "cut-short" : span.step === "hook" ? "check" : span.step;
}

/** @param {Bar} bar @param {string | false} href @param {number} left @param {number} right */
function drawBar(bar, href, left, right) {
  const { label } = verdictOf(bar);
  const title = dots(`${bar.task}: ${stepNames[bar.step]}`, label, took(between(bar.start, bar.end)),
    bar.agent, money(bar.cost_usd), tokens(bar.tokens));
  return h("a.step", {
    key: bar.id, href, title, "aria-label": title, role: !href && "img",
    tabindex: href && -1, // the task's story has them too
    class: `${bar.step} ${kindOf(bar)}${bar.end ? "" : " going"}`,
    style: { left: left + "%", width: Math.max(0, right - left) + "%" },
  }, h("span", null, money(bar.cost_usd)));
}
