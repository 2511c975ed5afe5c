// Package show draws a run for the command line: its terms, its progress, its summary and its
// report.
//
// The report becomes a pull request's body. So it has a size limit, and text from the plan and from
// agents is escaped or fenced: it cannot format, link, mention anyone or close an issue.
package show
