// Package project is a user's checkout with all that ralph keeps about it: the
// journal, the pool of workspaces, the logs and the panes.
//
// # Files
//
//   - Path | Holds
//   - `.ralph/config.toml`, `.ralph/prompts/`, `.ralph/validate.sh` | yours, to commit
//   - `.ralph/notes.md` | agents' lessons, up to 8 KB; yours to edit
//   - `.ralph/logs/` | a log for each turn and check; ignores itself
//   - `.git/ralph/journal.db` | the journal. Without it you lose attempts, costs and notes, but no
//     work and no tick.
//   - `refs/ralph/PLAN/TASK/…` | every attempt's work, and [what could not land](#what-cannot-land)
//   - `refs/ralph/held/…` | the commits that workspaces in use have borrowed, safe from `git gc`
//
// # Two plans at once
//
//	ralph build login.md &
//	ralph build search.md --branch search
//	ralph undo T1 --plan search.md
//
// Each plan has its own state, refs and `Ralph-Plan` trailer, on one branch or on two. While
// several are being built, a command that names a task needs `--plan`.
package project
