// Package engine is the loop of a run. It asks schedule what to do next, writes that to the
// journal, has one of the run's parts do it, and writes down the result. It knows the parts only by
// the interfaces in package work.
//
// A task has one step in flight at most. Logs and JSON call amend, test and read "hook", "check"
// and "review", after their usual judges.
//
// Where tasks name branches of their own, as issues do, each branch has its own tip and queue. Such
// a task's first step takes a turn's slot and has the target make the branch. So an issue is
// claimed only when the schedule has room for it.
//
// A commit's message gives its proof (work/proof.go), so merge writes the likeliest one. If the
// runs show another, the candidate is built again with the same tree, and its pass stands.
//
// A try (core/tries.go) is a task with one attempt that stops where it would land. Its own task
// then takes over the best one's work, so only one can land. The parts of a split task
// (core/split.go) are tasks of the plan, which the loop writes there once the journal has the
// split.
//
// # Speed
//
// A change must keep these, here and in the packages below:
//
//   - No decision passes over the whole plan (core/ranking.go), and a snapshot of the state saves
//     folding the whole journal.
//   - One git process answers a batch of requests, and a keeper waits briefly for another program.
//   - Checkouts take turns, one for every two cores, so that no agent waits for the slowest.
//   - The workspaces for checks are made while the first agents work.
//   - A folder of a commit is listed again only when its id changes, and a tick does not cause the
//     plan to be parsed again.
//   - Patterns compile on first use. Watch start-up with GODEBUG=inittrace=1.
//   - Nothing runs text/template, for which the linker would keep every method: a sixth of the
//     binary.
//
// Unless it starts early, a turn starts on the tip of the moment that it gets its slot, because a
// stale base makes conflicts, and a conflict costs a whole turn.
package engine
