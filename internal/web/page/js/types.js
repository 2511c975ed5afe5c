// What the API returns. internal/web/doc.go describes it.

/**
 * @typedef {"approve" | "reject" | "turn" | "retry" | "cancel" | "tell"} Verb
 *
 * @typedef {object} Task
 * @property {string} id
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
 * @property {boolean} reviewed
 * @property {string} reason
 * @property {string[]} [verify]
 * @property {string} [issue]
 * @property {string} [pull_request]
 * @property {string} [worker]
 * @property {string} [doing]
 * @property {string} [since]
 * @property {string} [agent]
 * @property {boolean} needs_person
 * @property {Verb[]} actions
 *
 * @typedef {Task & {text: string, started: string, answer: string}} Job
 * @typedef {{total: number, done: number, skipped?: number, failed?: number}} Counts
 *
 * @typedef {object} Build
 * @property {string} plan
 * @property {string} branch
 * @property {string} [pull_request]
 * @property {"auto" | "interactive"} mode
 * @property {boolean} running
 * @property {number | null} cost_usd
 * @property {boolean} [cost_is_estimate]
 * @property {boolean} [cost_is_partial]
 * @property {{agent: string, until: string, reason: string}[]} [paused]
 * @property {string[]} [warnings]
 * @property {Counts} counts
 * @property {Task[]} tasks
 * @property {string} at
 * @property {string} [run]
 * @property {number} elapsed_seconds
 * @property {number | null} left_seconds
 * @property {number} max_parallel_turns
 * @property {string} [stop]
 * @property {boolean} panes
 * @property {number} tokens
 * @property {string} resume
 * @property {string[]} actions
 * @property {string[]} releases
 *
 * @typedef {{project: string, seq: number, build: Build | null, problem?: string, layers: string[][], jobs: Job[]}} Overview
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
 * @property {string} [pull_request]
 * @property {string} started
 * @property {number} elapsed_seconds
 * @property {boolean} running
 * @property {boolean} crashed
 * @property {string} [stop]
 * @property {number} turns
 * @property {number} landed
 * @property {Counts} counts
 * @property {number | null} cost_usd
 *
 * @typedef {Run & {spans: Span[], titles: Record<string, string>}} RunRecord
 * @typedef {{steps: Span[], failure?: {summary: string, output?: string}, commit?: string}} Attempt
 * @typedef {{attempts: Attempt[], attach: string, chat: string}} History
 *
 * @typedef {object} Entry
 * @property {string} time
 * @property {string} [id]
 * @property {string} [step]
 * @property {string} [kind]
 * @property {string} [text]
 * @property {string} [tool]
 * @property {string} [prompt]
 * @property {string} [output]
 * @property {{error?: string}} [outcome]
 *
 * @typedef {{kind: string, old?: number, new?: number, tokens: {kind?: string, text: string}[]}} DiffLine
 * @typedef {{path: string, notes: string[], added: number, removed: number, lines: DiffLine[], cut: boolean}} FileDiff
 * @typedef {{work: string | null, files: FileDiff[], cut: boolean}} Diff
 *
 * @typedef {{text?: string, mode?: string, plan?: string, work?: string | null, question_id?: string | null, releases?: string[]}} Order
 */

export {};
