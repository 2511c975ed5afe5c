// Package checks is the judge that runs the project's and the task's commands on
// a clean checkout of exactly the candidate.
//
// # Checks
//
//   - Check | From
//   - the project's | `--verify CMD`, or `verify` in the
//     [config](projects.md#where-settings-come-from), or else
//     [detected](projects.md#detected-checks)
//   - `.ralph/validate.sh` | your checkout, if it is executable; the agent's version is never run
//   - the task's own | its `verify:` lines
//
// They run in that order, through `sh -c`, until one fails. The project's are pinned when the build
// starts, though [detection may add to them](projects.md#a-new-project). With no check for some
// task, and none on the first to stand in, the build exits 2. `--no-verify` drops the first two
// rows. A slow suite belongs in [`verify_final`](#slow-and-flaky-checks).
//
// A check gets the commit's files, your `copy` files and what [`setup`](projects.md#setup) made,
// but nothing that a turn built or installed. It runs with `CI=true`, and with `-count=1` in
// `GOFLAGS`, so `go test` reuses no result.
//
// When a project's check fails, ralph finds out once whether it fails without the work too, and
// tells you and the agent. If it does and the task runs out of attempts, no more tasks start. A
// task's own check is expected to fail beforehand, so it is not tried.
//
// A tree is checked once with each list of checks. Identical tries share one run, and so do
// attempts whose [evidence](evidence.md#evidence) needs the same tree. A tick in a tracked plan
// makes another tree. These are the repeats:
//
//   - A tree is checked again | Because
//   - on `ralph verify`, or on an approval or undo in a later run | you ask
//   - by `verify_retries`, after a repair that changes nothing, or alone after a clash | [a
//     flake](#slow-and-flaky-checks) shows only so
//   - if its check was cut short, as when work ahead of it seemed to fail | there is no verdict
//   - in a later run, if it failed or is the base of a failure | the machine may have changed, which
//     must cost no attempt
//   - with a longer list, or for another task if the command names a `RALPH_` variable | one check
//     may build what the next needs, or go by the task
//   - in a shared checkout | it holds more than the tree
//
// # Slow and flaky checks
//
//	verify = ["./test-changed.sh $RALPH_BASE"]   # RALPH_BASE: the commit under the work
//	verify_final = ["make e2e"]
//	verify_retries = 1
//
// `verify_final` runs once no task is open, and not again until the branch moves. If it fails,
// ralph adds a repair task to the plan, with the output, and that task must pass it. `--only` and
// `--no-verify` leave it out.
//
// `verify_retries` reruns the checks on a clean copy of the same tree before the agent hears of a
// failure. A repair turn that changes nothing is checked again too. The summary names each check
// that both failed and passed on the same files.
//
// A check that fails while another is running is tried again alone, at no attempt. So is one that
// passes while another has its port. If it then passes, as when both wanted one port, it runs alone
// for the rest of the run. A clash with an agent's own process, such as a dev server, is not
// detected: choose ports by [`RALPH_SLOT`](agents.md#environment).
//
// A check whose program is not on the `PATH` stops the build before any turn. One that exits 126 or
// 127 stops it then, with the work kept, if it is a hook, is in `verify_final`, or fails without
// the work too.
package checks
