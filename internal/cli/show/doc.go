// Package show draws a run for the command line: its terms, its progress, its summary and its report.
//
// # The report
//
// `ralph report [PLAN]` prints Markdown. It opens with [what to read first](evidence.md#evidence):
// changed expectations, then other doubts, then unproven work. Then come what failed and what needs
// you, each with why and what to type; then what is done, with commits and costs; then the rest.
// `--json` gives the fields of `status --json`, with `title` and `markdown`.
//
// Text from the plan and from agents is escaped or fenced, so it cannot format, link, mention
// anyone or close an issue. The list stops at 60,000 bytes, to fit a pull request.
package show
