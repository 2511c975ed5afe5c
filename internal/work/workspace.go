package work

import "cmp"

// Workspace is the folder that a task has to itself.
type Workspace struct {
	Path      string   `json:"path"`
	Base      string   `json:"base"`
	Tree      string   `json:"tree"` // what it held when ralph last looked
	Conflicts []string `json:"conflicts,omitempty"`
	Shared    bool     `json:"shared,omitempty"` // it is the user's checkout
	Shown     bool     `json:"shown,omitempty"`  // a person may be in it, so it stays until the task closes

	State WorkspaceState `json:"state,omitempty"`
}

// WorkspaceState says what a workspace needs next.
type WorkspaceState string

// The states of a workspace.
const (
	Saved   WorkspaceState = ""
	Ready   WorkspaceState = "ready"   // just opened for a turn
	Unsaved WorkspaceState = "unsaved" // it may hold more than Tree
)

// Is reports whether there is a workspace, in that state.
func (w *Workspace) Is(state WorkspaceState) bool { return w != nil && w.State == state }

// Snapshot is what a look at a workspace found.
type Snapshot struct {
	Tree     string     `json:"tree"`
	Ref      string     `json:"ref,omitempty"`
	Work     *Work      `json:"work,omitempty"`      // nil when the workspace holds just its base
	PlanEdit bool       `json:"plan_edit,omitempty"` // edits to the plan were left out
	Omitted  []Omission `json:"omitted,omitempty"`

	Lost     bool `json:"lost,omitempty"`     // the workspace is gone
	Obsolete bool `json:"obsolete,omitempty"` // it is to be given up, even if a person may be in it
}

// Work is what a task has changed: a commit whose parent is its base.
type Work struct {
	Base    string   `json:"base"`
	Commit  string   `json:"commit"`
	Markers []string `json:"markers,omitempty"` // files that still hold conflict markers
	Paths   []string `json:"paths,omitempty"`   // the first of the files that it changes
	// Carried means that Base holds work which was sent back or undone, and of which no merge may bring a line along.
	Carried bool `json:"carried,omitempty"`
	// Reverts means that it takes Base back, so a merge that keeps a part of that is a conflict.
	Reverts bool `json:"reverts,omitempty"`
}

// Candidate is the commit that would land: the work, merged onto what is
// ahead of it in the queue. It has no Commit if that merge failed.
type Candidate struct {
	Onto   string `json:"onto"`
	Commit string `json:"commit,omitempty"`
	Tree   string `json:"tree,omitempty"`
	Files  string `json:"files,omitempty"` // Tree before the plan was ticked
	Target string `json:"target,omitempty"`
	Before string `json:"before,omitempty"` // of a merge: what git makes of it, conflicts included
	Proof  *Proof `json:"proof,omitempty"`  // as its message has it
	Size   int    `json:"size,omitempty"`   // of a try: the lines that it adds and removes

	Passed   bool     `json:"passed,omitempty"` // StepTest
	Failure  *Failure `json:"failure,omitempty"`
	Findings []string `json:"findings,omitempty"` // of the judges at StepMerge
	Secrets  []string `json:"secrets,omitempty"`
	// Reworded means that one under it is made again with another message, so it will be too, with the same tree.
	Reworded bool `json:"reworded,omitempty"`
}

// From returns the commit from which Files differ by just what the task has done.
func (c Candidate) From() string { return cmp.Or(c.Before, c.Onto) }

// Omission is something that was written in a workspace and cannot land. It is kept under a ref of its own,
// or as OmittedSurplus in a folder.
type Omission struct {
	Kind   OmissionKind `json:"kind"`
	Paths  []string     `json:"paths"` // the first of them
	Count  int          `json:"count"`
	Ref    string       `json:"ref"`              // or that folder
	Tree   string       `json:"tree,omitempty"`   // has just those files; a repository's are at its top
	Worker string       `json:"worker,omitempty"` // in whose clone the ref is, if not in this one
}

// OmissionKind says why something cannot land. It ends the name of the ref.
type OmissionKind string

// The kinds of omission.
const (
	OmittedIgnored   OmissionKind = "ignored"   // new files that an ignore rule hides, and that are not build output
	OmittedLocal     OmissionKind = "local"     // ignored files that are plainly meant to be, such as settings
	OmittedSurplus   OmissionKind = "surplus"   // ignored files for kept/: too large or many for git, or a tool's
	OmittedLink      OmissionKind = "link"      // links into the user's checkout or a workspace
	OmittedNested    OmissionKind = "nested"    // a repository or a worktree
	OmittedBranch    OmissionKind = "branch"    // commits on a branch that the agent has left
	OmittedSubmodule OmissionKind = "submodule" // edits or unpublished commits in a submodule
)
