// A task's story, in order: what status tells of it, and between that its steps with their logs.

import { h, memo } from "../dom.js";
import { between, capital, date, dots, duration, money, tokens, took } from "../format.js";
import { redraw } from "../frame.js";
import { icon } from "../icons.js";
import { choice, evidence } from "../parts.js";
import { findings, textsOf } from "../reason.js";
import { stepNames, verdictOf } from "../tasks.js";
import { log, prompt } from "./log.js";
/** @import { Icon } from "../icons.js" */
/** @import { History, Moment, Span, Task } from "../types.js" */

/** What each step shows: "Log", "Prompt", or nothing once it has been shut. @type {Map<string, string>} */
const showing = new Map();

/** @param {Task} task @param {History} history */
export function story(task, { story: moments, attempts, setups }) {
  // The checks have a step of their own, and the latest evidence ends the story.
  const told = moments.filter(({ kind, attempt = 0, output }) =>
    kind !== "checks" && (kind !== "turn" || output) &&
    (kind !== "evidence" || attempt < (moments.at(-1)?.attempt ?? 0) || !task.evidence));
  const entries = [
    ...attempts.flatMap(({ steps }) => steps).filter(({ step, id }) => step !== "open" || setups.includes(id))
      .map((span) => ({ time: span.start, draw: () => step(task, span, turnsOf(attempts).indexOf(span) + 1) })),
    ...told.map((moment) => ({ time: moment.time, draw: () => drawMoment(task, moment) })),
  ];
  const at = (/** @type {string | undefined} */ time) => (time ? exactly(time) : 0);
  return h("ol.story", { "aria-label": "Its story" },
    entries.sort((a, b) => at(a.time) - at(b.time)).map((entry) => entry.draw()));
}

/** Milliseconds, with the fraction that Date drops, since events come closer than that. @param {string} time */
const exactly = (time) => Date.parse(time) + Number("0." + (/\.\d{3}(\d+)/.exec(time)?.[1] ?? 0));

const turnsOf = memo((/** @type {History["attempts"]} */ attempts) =>
  attempts.flatMap(({ steps }) => steps.filter(({ step }) => step === "turn")));

/** Opens the step that an address names. @param {History} history @param {string} part @param {string} [id] */
export function reveal({ attempts }, part, id) {
  const kind = part === "checks" ? "check" : "turn";
  const span = attempts.flatMap(({ steps }) => steps).findLast((span) => (id ? span.id === id : span.step === kind));
  if (!span) return;
  showing.set(span.id, part === "prompt" ? "Prompt" : "Log");
  requestAnimationFrame(() => document.getElementById("step-" + span.id)?.focus());
}

/** @param {Task} task @param {Span} span @param {number} attempt that it begins, or 0 */
function step(task, span, attempt) {
  if (!span.end && !showing.has(span.id)) showing.set(span.id, "Log");
  const verdict = verdictOf(span), seconds = between(span.start, span.end), part = showing.get(span.id);
  // A turn that has ended has proved nothing, so it gets no tick.
  const tone = attempt && verdict.tone === "done" ? "start" : verdict.tone;
  const show = (/** @type {string} */ what) => void showing.set(span.id, what);
  const onclick = () => (show(part ? "" : "Log"), redraw());
  const timed = span.end ? seconds > 0 && took(seconds) : duration(seconds);
  return h("li.log", { key: span.id, "data-tone": tone, class: attempt && "attempt" }, icon(tone),
    h("div", null,
      h(attempt ? "h2" : "h3", null,
        h("button.quiet", { id: "step-" + span.id, "aria-expanded": String(!!part), "data-stop": true, onclick },
          h("b", null, attempt ? `Attempt ${attempt}` : stepNames[span.step]), " ",
          h("span.cut", null, dots(verdict.label, span.agent)), icon("chevron"),
          h("span.end", null, h("span.wide-only", null, span.tokens > 0 && tokens(span.tokens) + " · "),
            dots(money(span.cost_usd), timed)))),
      part && h("div.opened", null,
        span.agent && choice("Part", ["Log", "Prompt"], part, show),
        part === "Log" ? log(task, span) : prompt(task, span))));
}

/** The shape and colour of each kind of moment, and its title where that is not ralph's sentence. */
const kinds = /** @type {Record<string, [Icon, string?]>} */ ({
  ask: ["inbox", "The ask"], turn: ["turn", "The agent said"], question: ["waits", "The agent asked"],
  "gave-up": ["waits", "The agent gave up"], guard: ["waits", "The guard held it"], evidence: ["verifying", "Evidence"],
  answer: ["person", "You answered"], rejection: ["person", "You rejected it"], told: ["person", "You said"],
  review: ["verifying"], failure: ["failed"], decision: ["person"], landed: ["done"],
});

/** @param {Task} task @param {Moment} moment */
function drawMoment(task, { kind, time, summary, words, output, evidence: shown = null, findings: found }) {
  const [tone, title] = kinds[kind] ?? ["skipped"], said = kind === "ask" ? words || task.title : words;
  const sentence = capital(summary.slice(task.id.length).replace(/^:? (was |did not pass: )?|[.:]$/g, ""));
  return h("li.moment", { "data-kind": kind, "data-tone": tone }, icon(tone),
    h("div", null,
      h("header", null, h(kind === "ask" ? "h2" : "h3", null, title ?? sentence),
        evidence({ evidence: shown, reviewed: false }), time && h("time.dim.end.wide-only", null, date(time))),
      said && h("p.lines.said", null, said),
      output && h(kind === "failure" ? "pre.output" : "p.lines.said", null,
        lastLines(output, kind === "failure" ? 14 : 60)),
      findings(textsOf(found), kind === "evidence" ? "doubt" : "finding")));
}

/** The step above has the rest, in its log. @param {string} output @param {number} most */
function lastLines(output, most) {
  const lines = output.trim().split("\n"), earlier = lines.length - most;
  return (earlier > 0 ? `… ${earlier} earlier lines are in the log\n` : "") + lines.slice(-most).join("\n");
}
