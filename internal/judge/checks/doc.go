// Package checks is the judge that runs the project's and the task's commands on a clean checkout
// of exactly the candidate.
//
// The project's checks are pinned when the build starts, and .ralph/validate.sh comes from the
// user's checkout, so an agent's version is never run. Detection only ever adds checks. GOFLAGS
// gets -count=1, so that go test reuses no result.
//
// When a project's check fails, it is tried once without the work, to tell the agent whether the
// fault is older. A task's own check is expected to fail beforehand, so it is not tried.
// If other work has come in since the agent's turn began, the work is then tried without that. A pass
// there shows a lost race, which costs no attempt. The repair waits for this run, and the queue does not.
//
// Checks run side by side, and may clash, as over a port or a scratch file. A run that a clash may have
// decided is void, and is made again alone at no attempt. If it then passes, its command runs alone for
// the rest of the run. A clash need show no sign, so a failure beside another check stands only if:
//
//   - the sandbox keeps their files apart, as it does with no sandbox_paths;
//   - ralph can see them use a server, as it can on Linux unless a database has a Unix socket;
//   - two runs of the command have passed side by side, or two of each command beside it;
//   - the command has not been seen to use a fixed port, or to be flaky;
//   - it did not time out, was not killed, and does not say that something was taken; and
//   - it is not the task's last attempt.
//
// The same goes for a hook beside a check or another hook, and for a setup command beside another.
//
// In a run for the evidence, such a failure stands only if it timed out, or names a changed test and has
// no sign of a clash. If the command's last failure fell short of that, such a run starts alone. A run that
// passed is void if it may have tested another check's server. Two clashes can still cost an attempt:
// one with setup or an agent's own process, such as a dev server, and one that begins in mid-run with
// no such sign, as over a cache or through brief connections.
//
// A tree is checked once with each list of checks, so identical tries share one run. It is checked
// again:
//
//   - if its run was void or cut short, from the first check on, or its evidence was cut short by a stop;
//   - when a person asks, as with "verify", or with an approval or undo in a later run;
//   - to show a flake: with verify_retries, or when a repair turn leaves files that have failed before;
//   - in a later run if it failed or is the base of a failure, since the machine may have changed;
//   - with another list, since one check may build what the next needs;
//   - for another task, if the command names a RALPH_ variable;
//   - for another task after a failure, unless its own work has just failed that check too;
//   - in a shared checkout, which holds more than the tree.
package checks
