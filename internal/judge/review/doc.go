// Package review is the judge that has a second agent read the work.
//
// # Review
//
//   - `review` | Who reads what
//   - `"auto"` (default) | Work with doubts goes to the first of `fallback`, and then `agent`, that
//     did not write it. With none, its own agent reads it in a new conversation. A `text` command
//     or an operator is never asked.
//   - an agent's name | It reads all work. It can be any agent but an operator.
//   - `"off"` | Nobody reads. [Doubts](#doubts) still hold work.
//
// Once work has passed the checks, the reviewer gets the task, its criteria, the author's last
// words, the doubts, the diff (up to 96 KB) and `review.md`, which a file in `.ralph/prompts/`
// replaces. The criteria are the task as a whole and each item that its description lists. It
// answers for each:
//
//	MET 1: auth/login.go checks the password
//	UNMET 2: a locked account can still sign in
//	VERDICT: FAIL
//
// An answer with no such lines goes by its last line, so a scripted reviewer can be
// `echo 'VERDICT: PASS'`.
//
//   - The review ends with | With `"auto"` | With a named reviewer
//   - `VERDICT: PASS` | The work lands, or waits at its gate or for the guard. | The same.
//   - `VERDICT: FAIL`, or an unmet criterion | The attempt fails, and the answer goes to the
//     author. | The same.
//   - no verdict | The work counts as unread. | The attempt fails.
//   - a crash, a timeout, or a pass that skips some criteria | The work counts as unread. | No
//     attempt. After `max_attempts` in a row the task fails, and the next `build` reviews the same
//     work.
//   - a usage limit | The next reviewer stands in. With none, the work waits, up to
//     `max_limit_wait`. | The same, of `fallback`.
//   - a refused login | The next reviewer stands in. If the author's is refused, the run stops. |
//     The run stops.
//
// A review runs [read-only](agents.md#permissions) with `RALPH_KIND=review`, in a workspace of
// which nothing is kept. It takes a check's slot, under `turn_timeout` and `idle_timeout`, and
// `logs` shows it. Its cost is part of `cost_usd`, and is given apart as `review_cost_usd`. Work is
// read again when it changes, but not when the branch moves.
//
// With `"auto"`, your approval does as well as a review. It does not overrule a named reviewer. A
// run that has reached a budget starts no review, and leaves that work for the next.
//
// Work that the guard holds for [a secret](sandbox.md#secrets-in-the-work) goes to no reviewer
// until you have approved it. A named reviewer then reads it, with that file left out of its diff
// and workspace.
package review
