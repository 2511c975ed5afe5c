// Package workspace gives turns and checks their folders, and saves what was written there.
//
// A workspace is a git repository of its own, which borrows the user's objects and has copies of
// their refs and config. Its .git belongs to whatever runs there, so ralph makes it anew at each
// reset and never trusts it. Files are laid out and saved with the user's repository and an index
// that is kept beside the workspace. Filters and merge drivers start in the user's checkout. So an
// agent's config, hooks and scripts never run as ralph's.
//
// The work is what the files hold when the turn ends. If the agent has checked out another commit,
// only what it changed there is taken. A workspace's role, turns or checks, never changes.
//
// A shared workspace is the user's checkout, with HEAD detached so that an agent's commits reach no
// branch. All that changed there is saved before a reset. A file that was ignored before or during
// a turn stays in place and never lands, and work that would replace one fails.
package workspace
