// What the API returns. internal/web/doc.go describes it.

/** @import { Refusal } from "./api.js" */
/** @import { Icon } from "./icons.js" */

/**
 * The last answer of a route, the error of any request since, and whether a newer version is awaited.
 * @template T
 * @typedef {{data?: T, error?: Refusal, behind?: boolean}} Answer
 */

/**
 * @typedef {"approve" | "reject" | "turn" | "retry" | "cancel" | "tell"} Verb
 * @typedef {{tone: Icon, label: string}} State  in words, with the name of its shape and colour
 * @typedef {{id: string, name?: string}} Named  a job or a goal has a name that no plan's task can have
 * @typedef {{file?: string, line?: number, text: string}} Finding
 *
 * @typedef {object} Task
 * @property {string} id
 * @property {string} [name]
 * @property {string} title
 * @property {string} state
 * @property {string | null} blocked
 * @property {string | null} cause
 * @property {string[]} needs
 * @property {number} attempts
 * @property {string | null} commit
 * @property {string | null} ref
 * @property {string | null} work
 * @property {string | null} [question_id]
 * @property {string | null} workspace
 * @property {number | null} cost_usd
 * @property {number | null} review_cost_usd
 * @property {string | null} evidence
 * @property {string[]} doubts
 * @property {Finding[]} [findings]
 * @property {boolean} reviewed
 * @property {number} [risk]
 * @property {string} reason
 * @property {string} [failure]
 * @property {string} [next]
 * @property {string[]} [verify]
 * @property {Try[]} [tries]
 * @property {string} [issue]
 * @property {string} [pull_request]
 * @property {string} [worker]
 * @property {string} [doing]
 * @property {string} [since]
 * @property {string} [agent]
 * @property {{tool?: string, text?: string}} [latest]
 * @property {boolean} needs_person
 * @property {boolean} [awaits_build]
 * @property {Verb[]} actions
 *
 * @typedef {object} Try
 * @property {string} id
 * @property {string} [agent]
 * @property {string} [model]
 * @property {string} state
 * @property {boolean} picked
 * @property {string | null} evidence
 * @property {string[]} doubts
 * @property {string[]} findings
 * @property {boolean} reviewed
 * @property {number} lines
 * @property {number | null} cost_usd
 * @property {string} reason
 *
 * @typedef {Task & {text: string, started: string, answer: string}} Job
 * @typedef {{plan: string, task: Task, running: boolean, resume: string}} Goal
 * @typedef {{plan: string, text: string, work: string}} PlanText
 * @typedef {{total: number, done: number, skipped?: number, failed?: number}} Counts
 *
 * @typedef {object} Build
 * @property {string} plan
 * @property {string} branch
 * @property {string} [pull_request]
 * @property {"auto" | "interactive"} mode
 * @property {boolean} running
 * @property {boolean} [died]
 * @property {number | null} cost_usd
 * @property {boolean} [cost_is_estimate]
 * @property {boolean} [cost_is_partial]
 * @property {{agent: string, until: string, reason: string}[]} [paused]
 * @property {string[]} [warnings]
 * @property {Counts} counts
 * @property {Task[]} tasks
 * @property {string} at
 * @property {string} [run]
 * @property {Run} [last_build]
 * @property {number | null} left_seconds
 * @property {number} max_parallel_turns
 * @property {string} [stop]
 * @property {number} tokens
 * @property {string} resume
 * @property {string[]} actions
 * @property {string[]} releases
 *
 * @typedef {object} Overview
 * @property {string} project
 * @property {Build | null} build
 * @property {string} [problem]
 * @property {boolean} no_plan
 * @property {string[][]} layers
 * @property {Job[]} jobs
 * @property {Goal} [goal]
 * @property {boolean} takes_goal
 * @property {string[]} read the commits that the person has read
 *
 * @typedef {object} Span
 * @property {string} task
 * @property {string} step
 * @property {string} id
 * @property {string} [agent]
 * @property {string} start
 * @property {string} [end]
 * @property {string} [verdict]
 * @property {number | null} cost_usd
 * @property {number} tokens
 *
 * @typedef {object} Run
 * @property {string} id
 * @property {string} plan
 * @property {string} branch
 * @property {string} started
 * @property {number} elapsed_seconds
 * @property {boolean} running
 * @property {string} outcome
 * @property {string} [stop]
 * @property {number} turns
 * @property {number} landed
 * @property {Counts} counts
 * @property {number | null} cost_usd
 * @property {number} tokens
 *
 * @typedef {{spans: number, failed: number, going: number, seconds: number, cost_usd: number | null}} Spent
 * @typedef {{at: string, in_turns: Spent, in_checks: Spent, by_task: Record<string, Spent>}} Sums
 * @typedef {Run & Sums & {spans: Span[], titles: Record<string, string>}} RunRecord
 *
 * @typedef {object} Moment
 * @property {string} kind
 * @property {string} [time]
 * @property {number} [attempt]
 * @property {string} summary
 * @property {string} [words]
 * @property {string} [output]
 * @property {string | null} [evidence]
 * @property {Finding[]} [findings]
 *
 * @typedef {object} History
 * @property {Task} task
 * @property {Moment[]} story
 * @property {{steps: Span[]}[]} attempts
 * @property {string[]} setups the steps of that kind that have a log
 * @property {string} attach
 * @property {string} chat
 *
 * @typedef {{time: string, kind?: string, text?: string, tool?: string, outcome?: {error?: string}}} Entry
 * @typedef {{entries: Entry[], output: string, from: number, to: number, size: number, earlier: boolean}} LogPart
 *
 * @typedef {{kind: string, old?: number, new?: number, tokens: {kind?: string, text: string}[]}} DiffLine
 * @typedef {{path: string, notes: string[], added: number, removed: number, lines: DiffLine[], cut: boolean}} FileDiff
 * @typedef {{work: string | null, files: FileDiff[], cut: boolean, read_before: boolean}} Diff
 *
 * @typedef {object} Order
 * @property {string} [text]
 * @property {string} [mode]
 * @property {string[]} [commits]
 * @property {string} [plan]
 * @property {string | null} [work]
 * @property {string | null} [question_id]
 * @property {string[]} [releases]
 * @property {string} [command]
 *
 * @typedef {{id?: string, message: string}} Receipt
 */

export {};
