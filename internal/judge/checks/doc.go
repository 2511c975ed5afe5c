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
// Checks run side by side, and may clash, as over a port. A run that failed beside another is void,
// and is made again alone at no attempt, only if there is a sign of that:
//
//   - its output says that something was taken, or that time or memory ran out;
//   - it timed out or was killed;
//   - the command has been seen to listen on a fixed port, or to connect to a server;
//   - it gave up at once with no output, while another run of the command went on.
//
// If it then passes, it runs alone for the rest of the run. A clash with no sign costs an attempt,
// so the last of several attempts is checked alone. A clash with an agent's own process, such as a
// dev server, is not detected.
//
// A tree is checked once with each list of checks, so identical tries share one run. It is checked
// again:
//
//   - when a person asks, as with "verify", or with an approval or undo in a later run;
//   - to show a flake: with verify_retries, or when a repair turn changes nothing;
//   - if its run was void or cut short;
//   - in a later run if it failed or is the base of a failure, since the machine may have changed;
//   - with a longer list, since one check may build what the next needs;
//   - for another task, if the command names a RALPH_ variable;
//   - in a shared checkout, which holds more than the tree.
package checks
