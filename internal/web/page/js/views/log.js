// What an attempt's steps were told, and what they said.

import { h, memo } from "../dom.js";
import { between, dots, duration, money, tokens, took } from "../format.js";
import { icon } from "../icons.js";
import { empty, note, stepNames, verdict } from "../parts.js";
import { useLog } from "../tail.js";
/** @import { Child } from "../dom.js" */
/** @import { StepLog } from "../tail.js" */
/** @import { Attempt, Entry, Span } from "../types.js" */

/** @param {string} task @param {Attempt} attempt */
export function log(task, { steps, failure, commit }) {
  const logs = useLog(task);
  return following(
    steps.filter((step) => step.step !== "open" || logs.has(step.id)).map((step) => section(task, step, logs.get(step.id))),
    failure && note("failed", h("p.lines", null, failure.summary)),
    commit && note("done", "Landed as ", h("code", null, commit.slice(0, 7))));
}

/** @param {string} task @param {Attempt} attempt */
export function checks(task, { steps }) {
  const logs = useLog(task), runs = steps.filter(({ step }) => step === "check" || step === "hook");
  return runs.length ? following(runs.map((step) => section(task, step, logs.get(step.id)))) : empty("verifying", "No check has run on this attempt");
}

/** @param {string} task @param {Attempt} attempt */
export function prompt(task, { steps }) {
  const logs = useLog(task), words = logs.get(steps.find(({ step }) => step === "turn")?.id ?? "")?.prompt;
  return words ? h("pre.prompt", null, words) : empty("turn", "There is no prompt in this attempt's log");
}

/** A box that stays at its end as it grows, until it is scrolled. @param {Child[]} children */
const following = (...children) => h("div.following", { tabindex: 0, role: "region", "aria-label": "Output" }, h("div", null, ...children));

/** @param {string} task @param {Span} step @param {StepLog | undefined} log */
function section(task, step, log) {
  const { tone, label } = verdict(step), seconds = between(step.start, step.end);
  return h("section.log", { key: step.id },
    h("h3", { "data-tone": tone }, icon(tone), stepNames[step.step], h("span.dim", null, dots(label, step.agent)),
      h("span.dim.end", null, dots(tokens(step.tokens), money(step.cost_usd), step.end ? seconds > 0 && took(seconds) : duration(seconds)))),
    log?.cut && h("p.more", null, `This is only the end. For all of it: ralph logs ${task}`),
    h("div", null, log?.entries.map(entry)),
    log?.output && h("pre", null, log.output.trimEnd()));
}

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

const entry = memo((/** @type {Entry} */ { time, kind, tool, text, outcome }) =>
  h("div.entry", { "data-kind": outcome ? "tool_end" : kind },
    h("time.wide-only", null, clock.format(new Date(time))), h("p.lines", null, kind === "tool_start" && h("b", null, tool, " "), outcome?.error ?? text)));
