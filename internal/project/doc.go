// Package project is a user's checkout with all that ralph keeps about it: the journal, the pool of
// workspaces, the logs and the panes.
//
// Each plan or job is a scope, with its own state and refs. The journal, locks and logs are private
// to the user: 0600, in 0700 folders. A copy of the repository gets a pool of its own, so it has
// the saved work but not the original's running turns.
package project
