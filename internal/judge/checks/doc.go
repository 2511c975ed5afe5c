// Package checks is the judge that runs the project's and the task's commands on a clean checkout
// of exactly the candidate.
//
// The project's checks are pinned when the build starts, and .ralph/validate.sh comes from the
// user's checkout, so an agent's version is never run. Detection only ever adds checks. GOFLAGS
// gets -count=1, so that go test reuses no result.
//
// When a project's check fails, it is tried once without the work, to tell the agent whether the
// fault is older. A task's own check is expected to fail beforehand, so it is not tried.
//
// Checks run side by side, and may clash, as over a port or a scratch file. A run that a clash may have
// decided is void, and is made again alone at no attempt. If it then passes, its command runs alone
// for the rest of the run. A run that failed beside another is void:
//
//   - if there is a sign of a clash: the command uses a fixed port or has been flaky, it timed out or
//     was killed, or its output says that something was taken;
//   - with no sign, only while ralph cannot yet tell whether the command can share the machine. It
//     can, once two runs side by side have both passed, or one failure has come out the same alone.
//     Nor is there a doubt if all the runs side by side failed alike, since a clash has a winner.
//
// A run that passed is void if it may have tested another check's server. A command that can share may
// yet clash now and then, so the last of several attempts is checked alone. A clash with an agent's
// own process, such as a dev server, is not detected.
//
// A tree is checked once with each list of checks, so identical tries share one run. It is checked
// again:
//
//   - if its run was void or cut short;
//   - when a person asks, as with "verify", or with an approval or undo in a later run;
//   - to show a flake: with verify_retries, or when a repair turn leaves files that have failed before;
//   - in a later run if it failed or is the base of a failure, since the machine may have changed;
//   - with another list, since one check may build what the next needs;
//   - for another task, if it failed or the command names a RALPH_ variable;
//   - in a shared checkout, which holds more than the tree.
package checks
