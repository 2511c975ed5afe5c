// Package evidence works out what a project's own checks show of a change:
// whether its tests need its code, and whether the old tests accept that code.
// It chooses the runs and reads their results. A Runner makes them.
//
// # Evidence
//
// For each task, job or round that would land on a branch, ralph runs your checks in up to two more
// ways, beside the usual run. No model takes part.
//
//   - Run | Made when the work
//   - the new tests on the old code | changes both code and tests
//   - the old tests on the new code | changes or removes tests, fixtures or golden files, and does
//     not only add to them
//
// One more run is made if a new file of tests calls a new function, and yet the checks pass without
// that function. It breaks the older tests in that folder, or else in that language, to see whether
// the checks run any of them.
//
//   - `evidence` | Means
//   - `proven` | Its tests fail without its code.
//   - `unproven` | They pass without it, or there are none, or the run showed nothing. A sound
//     refactor is unproven too.
//   - `changed-expectations` | The old tests fail on its code, whatever else holds.
//   - `not-code` | It changes only docs, comments, images and the like.
//
// Evidence rejects nothing: it chooses what gets a second look. It is in `status`, the JSON, both
// dashboards and the commit's trailer. `ralph report` opens with changed expectations, then other
// doubts, then unproven work.
//
// # Doubts
//
// A doubt is a sentence with a file and a line:
//
//	tests/test_shop.py:7: this changes what the tests expect: `pytest` fails with the old ones
//
// There are these kinds:
//
//   - Doubt | If no reviewer can answer, the work
//   - changed expectations | waits, unless the task has `allow: tests`
//   - a placeholder: a body that is empty, only fails, ignores its arguments, answers any error
//     with a constant, or says in a comment that it is not the real thing | waits
//   - code that is fitted to a test: it special-cases the test's literals, reads its files, or asks
//     whether it runs under test; a silenced linter, when the task is to satisfy it | waits
//   - a new test that asserts nothing, swallows its failure, is skipped or expected to fail, or
//     tests a mock or a copy of the function | waits
//   - a new file of tests that the checks do not run, though they run the tests around it | waits
//   - new tests that all accept almost any result, use none of the project's code, or run only on a
//     condition other than the platform | waits
//   - unproven code, a new TODO, a file that the task names and the work does not touch | lands,
//     with the doubt in its commit and `reviewed: false`
//
// A task lists up to 200 doubts that would hold it and 200 others, and counts the rest.
//
// Work that waits is `BLOCKED(approval)` with the cause `evidence`. `approve` lands it, and
// `reject` sends it back with the doubts. What [the guard](#the-guard) holds waits for you whatever
// a reviewer says.
//
// # Audit
//
// `ralph audit RANGE` gives each commit of a range its evidence, its doubts and the guard's
// findings. It needs no plan, agent or key, and leaves your checkout alone: the checks run in
// [workspaces](workspaces.md#workspaces), in [the sandbox](../sandbox.md), `max_parallel_checks` at
// a time. They are `--verify CMD`, or else [your config's or those
// detected](projects.md#detected-checks).
//
// Each setup command is announced on stderr as it starts. A commit's message stands for its task,
// but [does not excuse](#what-a-task-can-ask-for) a removed test or a loosened check.
//
// It exits 1 if a commit has changed expectations or a finding. `--json` prints `checks` and
// `commits`, oldest first, each with `commit`, `subject`, `evidence`, `doubts` and `findings`. A
// merge is judged by what it adds to git's own merge, and is left out if that is nothing.
// [Figures](../figures.md#audits-of-public-projects) has the rates on public projects.
//
// [The guide](../audit.md) has a recipe for CI.
//
// # What evidence cannot show
//
//   - Tests are told from code by their paths, as each ecosystem names them. A Rust file's closing
//     `#[cfg(test)] mod` is swapped on its own. Other inline tests, doc tests and the tests of a
//     new Rust file cannot be parted from the code, so they prove nothing.
//   - `proven` says that some test needs some of the code, if only to compile. It does not say that
//     the task is met.
//   - Wrong code lands if its own test expects the wrong answer.
//     [Figures](../figures.md#fakes-and-honest-twins) has how many fakes are stopped.
//   - A new file of tests that the runner does not find is noticed only if it calls a new function.
//     Otherwise the work is unproven.
//   - Renaming a function that tests call changes expectations.
//   - If the checks fail on the old code anyway, work is proven only where their output blames a
//     new test file. With no checks, nothing is proven, and that alone is no doubt.
//   - Review is tested with claude against a scripted model. How well a real model reviews is not
//     measured.
package evidence
