// Package guard is the judge that stops the changes which should not land unseen: weaker tests,
// altered checks, protected paths, secrets and leftovers. Package inspect finds them, and
// docs/guard.md lists them.
//
// Held work is checked as usual, and nothing is built on it. An approval covers only the findings
// that were on show when it was given. Scratch files first go back to the agent, which can remove
// them by itself.
//
// A task excuses what it plainly orders, and the name must be what the verb acts on: "Remove the
// bug so that test_total passes" excuses nothing. In an audit, the work's own author wrote the
// message, so it excuses only the tests of a function that it names and removes.
//
// The rules read text, by brackets and indentation for all but Go's functions and configs. So they
// miss a row that is replaced by an easier one, a table that is not written a row to a line or
// block, and a setting that comes from a preset. They also hold some sound work: a test that is
// renamed and rewritten to call something else, or several that are folded into a table.
package guard
