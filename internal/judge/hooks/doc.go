// Package hooks is the judge that runs the user's commit hooks as `git commit`
// would: on the target branch, with the work staged.
//
// # Commit hooks
//
// `pre-commit`, `prepare-commit-msg` and `commit-msg` are found as git would find them from your
// checkout: first those that `hook.NAME.event` names in git's config, then the file. So
// `core.hooksPath` may name an ignored folder, as husky's does. They run before the checks, in a
// workspace that is on the target branch and has the work staged. No other commit hook runs, and
// `undo` runs none.
//
//   - The hook | Then
//   - rewrites files | That is part of the work, and needs a new approval if it had one. If the
//     hook also failed, it gets a second run.
//   - edits the message | The edit lands, with ralph's trailers kept last.
//   - refuses | Its output goes to the agent, at the cost of an attempt.
//
// Before any turn, ralph tries the first open task's message against `commit-msg`. Subjects follow
// [your history's convention](building.md#the-commit). If that is not enough for commitlint's
// conventional rules, it suggests:
//
//	commit_message = "feat: {lowercase_title}"
//
// A hook that forbids commits to your branch stops the build, at no attempt. Build with
// `--branch NAME`, or turn that hook off for the run: with the pre-commit tool,
// `SKIP=no-commit-to-branch ralph build`.
package hooks
