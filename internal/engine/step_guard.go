package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/core"
	"ralph/internal/guard"
	"ralph/internal/prompt"
	"ralph/internal/text"
)

// findingsKept bounds what the journal holds of one candidate's findings.
const findingsKept = 20

// chooseJudges pins the guard and the reviewer of a run that lands on a branch.
func (r *Run) chooseJudges() {
	if r.cfg.Guard {
		r.rules.Guard = fmt.Sprintf("%q", r.cfg.Protect)
	}
	r.Reviewer, r.rules.Reviewer = r.cfg.Review, r.cfg.Review
}

// guard notes in the candidate what a person should see before it lands.
func (r *Run) guard(j job, c *core.Candidate) error {
	if r.rules.Guard == "" || j.it.Undo || j.it.Work == nil {
		return nil
	}
	changes, err := r.Repo.Changes(c.Onto, c.Files)
	if err != nil {
		return err
	}
	sizes, err := r.Repo.Sizes(changes)
	read := func(tree, path, id string) string {
		if sizes[id] == 0 || sizes[id] > guard.MaxSize {
			return ""
		}
		data, readErr := r.Repo.ReadFile(tree, path)
		err = cmp.Or(err, readErr)
		return string(data)
	}
	deleted := map[string]bool{}
	for _, change := range changes {
		if change.New.Absent() {
			deleted[change.Old.ID] = true
		}
	}
	files := func(yield func(guard.File) bool) {
		for _, change := range changes {
			if !yield(guard.File{
				Path: change.Path, Old: read(c.Onto, change.Path, change.Old.ID), New: read(c.Files, change.Path, change.New.ID),
				Size: sizes[change.New.ID], Added: change.Old.Absent(), Deleted: change.New.Absent(), Link: change.New.IsLink(), Moved: deleted[change.New.ID],
			}) {
				return
			}
		}
	}
	findings := guard.Inspect(files, guard.Rules{
		Protect: r.cfg.Protect, Checks: append(commandsOf(r.projectChecks(c.Onto)), r.cfg.VerifyFinal...), TaskChecks: j.it.Verify,
		AllowTests: j.it.MayCutTests, AllowProtected: j.it.MayTouchProtected,
		Read: func(path string) string {
			data, _ := r.Repo.ReadFile(c.Onto, path) // most of a command's words name no file
			return string(data)
		},
	})
	var secrets, others []guard.Finding
	for _, finding := range findings {
		if finding.IsSecret() {
			secrets, c.Secrets = append(secrets, finding), append(c.Secrets, finding.File)
		} else {
			others = append(others, finding)
		}
	}
	findings = slices.Concat(secrets, others) // so that none is lost in "and 9 more"
	for _, finding := range findings[:min(len(findings), findingsKept)] {
		c.Findings = append(c.Findings, text.Line(finding.String(), 300))
	}
	if more := len(findings) - findingsKept; more > 0 {
		c.Findings = append(c.Findings, fmt.Sprintf("and %d more", more))
	}
	return err
}

// holdUncommitted has a person see an edit to a copy of their uncommitted file,
// whose text would land along with it.
func (r *Run) holdUncommitted(j job, c *core.Candidate) error {
	if r.Branch == "" || r.rules.Shared || j.it.Undo {
		return nil
	}
	changes, err := r.Repo.Changes(c.Onto, c.Files)
	if err == nil {
		changes, err = r.pool.Uncommitted(r.copied(), changes)
	}
	for _, change := range changes[:min(len(changes), findingsKept)] {
		c.Findings = append(c.Findings, text.Line(change.Path, 200)+": edit of your uncommitted file, all of which would be committed")
	}
	return err
}

// addGuard tells the agent what would keep its work waiting, and what did.
func (r *Run) addGuard(c *prompt.Context, it *core.Item) {
	if r.rules.Guard == "" || it.ReadOnly {
		return
	}
	if len(r.cfg.Protect) > 0 && !it.MayTouchProtected {
		c.AddCommon("Protected paths", "Work that touches one of these waits for a person, so do that only if the task needs it:", prompt.Fence(strings.Join(r.cfg.Protect, "\n")))
	}
	if len(it.Findings) > 0 {
		c.Add("Why earlier work was held for a person", prompt.Fence(strings.Join(it.Findings, "\n")))
	}
}
