package core

import (
	"slices"
	"strings"
)

// clearFindings makes an approval cover the guard's findings that are on show,
// which they are while it is due.
func (it *Item) clearFindings() {
	if it.Approval == Due {
		it.Cleared = it.Findings
	} else if !it.approved() {
		it.Cleared = nil
	}
}

// cleared reports whether the approval covers all that the guard found in the candidate.
func (it *Item) cleared() bool {
	if it.Work != nil && it.Work.Commit == it.Redone {
		return true
	}
	covered := slices.Clone(it.Cleared)
	for _, finding := range it.Candidate.Findings {
		i := slices.IndexFunc(covered, func(seen string) bool { return anyLine(seen) == anyLine(finding) })
		if i < 0 {
			return false
		}
		covered = slices.Delete(covered, i, i+1)
	}
	return true
}

// anyLine drops a finding's line number, which moves with the branch.
func anyLine(finding string) string {
	place, what, _ := strings.Cut(finding, ": ")
	if file, numbered := strings.CutSuffix(strings.TrimRight(place, "0123456789"), ":"); numbered {
		return file + ": " + what
	}
	return finding
}
