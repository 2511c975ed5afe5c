// Package uncommitted is the judge that has a person see work which would commit their own
// uncommitted text, from a file that was copied into the workspace.
//
// A copy that the agent leaves alone does not land. One that it edits is work, and holds the user's
// text along with the agent's. Agents' untracked settings never land, and an edit to them is kept
// under a ref.
package uncommitted
