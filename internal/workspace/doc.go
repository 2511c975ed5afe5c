// Package workspace gives turns and checks their folders, and saves what was
// written there.
//
// A workspace is a git repository of its own, which borrows the user's objects.
// Its .git belongs to whatever runs there, so ralph makes it anew at each reset
// and never trusts it. ralph lays out and saves the files with the user's
// repository and an index that it keeps beside the workspace.
//
// A workspace's `.git` belongs to whatever runs there, so ralph makes it anew at each reset. It
// lays out and saves files with the user's repository and an index that it keeps beside the
// workspace, so an agent's config or hooks never run as ralph's. A workspace's role, turns or
// checks, never changes.
package workspace
