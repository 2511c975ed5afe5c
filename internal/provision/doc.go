// Package provision makes workspaces ready for a run's tasks and judges, runs programs in them, and
// saves what was written there.
//
// No workspace serves both turns and checks, so that a check sees nothing that an agent built or
// installed. Reviews use those of turns, and commit hooks those of checks. A check gets every
// tracked file, whatever the user's sparse patterns and core.autocrlf say.
//
// Before each use, untracked and ignored files are removed, apart from the cache paths and what
// setup made. A turn also keeps a top-level target, and with no setup, node_modules and .venv.
//
// A setup that fails for a judge is run on the tip too. If it fails there, the step ends with an error and
// costs no attempt. If it passes, it gets a second run on the work.
// On top of work that is yet to land, neither run is made: the step ends, and is done again later.
//
// Those who wait for a run of setup on the same tree share its failure, and those who come later
// run it again. Only a failure on the tip is remembered, briefly, to excuse work that has failed too.
// The run that is held against work is always its own.
//
// What cannot land is kept under a ref. In auto mode the agent is told once, in an extra turn that
// costs no attempt, and then the rest of the work goes to the checks.
//
// A conflict in lock files alone takes no turn: their tool writes them again from the merged
// manifests, confined like setup, and the checks judge the result.
package provision
