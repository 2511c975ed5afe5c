package git

import (
	"errors"
	"fmt"
	"strings"
)

// Logged is a commit in a log.
type Logged struct {
	ID, Subject, Body string
	Parents           []string
}

// Log lists the commits of a range, each after its parents.
func (r *Repo) Log(revisions string) (commits []Logged, err error) {
	records, err := r.Cmd.Fields("log", "-z", "--reverse", "--topo-order", "--no-show-signature",
		"--format=%H %P%n%s%n%b", "--end-of-options", revisions, "--")
	for _, record := range records {
		ids, message, _ := strings.Cut(record, "\n")
		subject, body, _ := strings.Cut(message, "\n")
		if ids := strings.Fields(ids); len(ids) > 0 {
			commits = append(commits, Logged{ids[0], subject, body, ids[1:]})
		}
	}
	return commits, err
}

// Before returns a commit of the files that another one changed: its parent, or none for a root.
// For a merge it is what git makes of the parents by itself, conflict markers included.
func (r *Repo) Before(c Logged) (commit string, conflicts bool, err error) {
	switch len(c.Parents) {
	case 0:
		if data, err := r.ReadBlob(c.ID); err != nil || strings.Contains(firstParagraph(data), "\nparent ") {
			return "", false, errors.Join(err, fmt.Errorf("this clone is shallow, and lacks the parent of %.7s.\n"+
				"Fetch the rest with: git fetch --unshallow", c.ID))
		}
		empty, err := r.Cmd.WithStdin([]byte{}).Line("mktree")
		if err != nil {
			return "", false, err
		}
		commit, err = r.Orphan(empty)
		return commit, false, err
	case 1:
		return c.Parents[0], false, nil
	}
	commit = c.Parents[0]
	for _, other := range c.Parents[1:] {
		out, err := r.Cmd.Line("merge-tree", "--write-tree", "--allow-unrelated-histories", commit, other)
		if conflicts = conflicts || ExitCode(err) == 1; err != nil && ExitCode(err) != 1 {
			return "", false, err
		}
		tree, _, _ := strings.Cut(out, "\n")
		if commit, err = r.ScratchCommit(tree, commit, "The merge, as git would make it"); err != nil {
			return "", false, err
		}
	}
	return commit, conflicts, nil
}

func firstParagraph(data []byte) string {
	first, _, _ := strings.Cut(string(data), "\n\n")
	return first
}
