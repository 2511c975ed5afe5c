// Package hooks is the judge that runs the user's commit hooks as "git commit" would: on the target
// branch, with the work staged.
//
// Hooks are found from the user's checkout, first in git's config and then as files, so
// core.hooksPath may name an ignored folder, as husky's does. They run before the checks, since
// what they rewrite is part of the work. A hook that rewrites files and fails gets a second run.
// ralph's trailers stay last in a message that a hook edits. An undo runs no hook.
//
// The first open task's message is tried against commit-msg before any turn is paid for.
package hooks
