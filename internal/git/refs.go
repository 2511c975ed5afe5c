package git

import (
	"fmt"
	"strings"
)

// Heads is the start of a branch's full name.
const Heads = "refs/heads/"

// Tip returns the commit that a branch is at, or "" if there is no such branch.
func (r *Repo) Tip(branch string) (string, error) { return r.Resolve(Heads + branch) }

// ValidBranch refuses a name that cannot be a branch's.
func (r *Repo) ValidBranch(name string) error {
	if name == "HEAD" || strings.HasPrefix(name, "-") || r.Cmd.Run("check-ref-format", Heads+name) != nil {
		return fmt.Errorf("%q cannot be the name of a branch; see: git help check-ref-format", name)
	}
	return nil
}

// CreateBranch makes a branch that does not exist yet.
func (r *Repo) CreateBranch(name, commit string) error {
	return r.Cmd.Run("update-ref", "-m", "ralph: new branch", Heads+name, commit, "")
}

// Contains reports whether commit is in the history of tip.
func (r *Repo) Contains(tip, commit string) bool {
	return tip == commit || r.Cmd.Run("merge-base", "--is-ancestor", commit, tip) == nil
}

// LandedTasks reads the trailers in a branch's history, and returns the latest
// commit of each of a plan's tasks: "" if that has been undone. Tip may be a range.
func (r *Repo) LandedTasks(tip, plan string) (map[string]string, error) {
	const format = "--format=%H%n%(trailers:key=Ralph-Task,key=Ralph-Undo,unfold)%(trailers:key=Ralph-Plan,valueonly)"
	commits, err := r.Cmd.Fields("log", "-z", "--no-show-signature", "--fixed-strings", "--grep=Ralph-Plan: "+plan,
		format, tip, "--")
	landed := map[string]string{}
	for _, commit := range commits {
		f := strings.Split(commit, "\n")
		if len(f) < 3 || f[2] != plan {
			continue
		}
		key, task, _ := strings.Cut(f[1], ": ")
		if _, seen := landed[task]; !seen && key == "Ralph-Undo" {
			landed[task] = ""
		} else if !seen {
			landed[task] = f[0]
		}
	}
	return landed, err
}

// Ref is a ref's full name, and the object that it names.
type Ref struct{ Name, ID string }

// Refs lists the refs that match any of the patterns, by name.
func (c Cmd) Refs(patterns ...string) (refs []Ref, err error) {
	out, err := c.Line(append([]string{"for-each-ref", "--format=%(refname) %(objectname)"}, patterns...)...)
	for line := range strings.Lines(out) {
		name, id, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		refs = append(refs, Ref{name, id})
	}
	return refs, err
}

// Refs returns the full names of the refs below prefix.
func (r *Repo) Refs(prefix string) (names []string, err error) {
	refs, err := r.Cmd.Refs(prefix)
	for _, ref := range refs {
		names = append(names, ref.Name)
	}
	return names, err
}

// SetRefs points refs at objects, all or none.
func (r *Repo) SetRefs(refs ...Ref) error { return setRefs(r.refs, refs) }

// SaveRefs is SetRefs that survives a power cut.
func (r *Repo) SaveRefs(refs ...Ref) error { return setRefs(r.durableRefs, refs) }

func setRefs(updater *Batch, refs []Ref) error {
	if len(refs) == 0 {
		return nil
	}
	var script strings.Builder
	for _, ref := range refs {
		fmt.Fprintf(&script, "update %s\x00%s\x00\x00", ref.Name, ref.ID)
	}
	return updater.Ask("start\x00"+script.String()+"commit\x00", Until("commit: ok"))
}

// Keep saves a tree as work on base, under a new ref below owner. The suffix
// says what it is, if it is not the work itself.
func (r *Repo) Keep(owner, base, tree, suffix string) (commit, ref string, err error) {
	if commit, err = r.ScratchCommit(tree, base, "Work saved by ralph"); err != nil {
		return "", "", err
	}
	if ref = fmt.Sprintf("%s/%.12s", owner, commit); suffix != "" {
		ref = fmt.Sprintf("%s/%.12s%s", owner, tree, suffix) // the same each time that it is saved
	}
	return commit, ref, r.SaveRefs(Ref{Name: ref, ID: commit})
}

// LandAction is what a reflog says of a landing.
const LandAction = "ralph: land"
