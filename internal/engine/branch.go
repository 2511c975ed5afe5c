package engine

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"ralph/internal/core"
	"ralph/internal/git"
	"ralph/internal/text"
)

// branchTarget delivers work as one commit on a branch, which holds the plan's
// tick too.
type branchTarget struct {
	repo    *git.Repo
	name    string
	message string    // commit_message
	plan    *planFile // nil if there is none to tick
}

func (b *branchTarget) tip() (string, error) {
	tip, err := b.repo.Tip(b.name)
	if err == nil && tip == "" {
		err = fmt.Errorf("the branch %s no longer exists; to carry on, run: ralph build --branch NAME", b.name)
	}
	return tip, err
}

func (b *branchTarget) candidate(j job, files string) (core.Candidate, error) {
	c := core.Candidate{Onto: j.Onto, Files: files, Target: b.name}
	if j.it.Final && j.it.Work == nil { // the loop's last word, and nothing to commit
		c.Commit, c.Tree = j.Onto, files
		return c, nil
	}
	var err error
	if c.Tree, err = b.plan.tickTree(files, j.Task); err == nil {
		c.Commit, err = b.repo.Commit(c.Tree, b.commitMessage(j), j.Onto)
	}
	return c, err
}

func (b *branchTarget) commitMessage(j job) string {
	fill := strings.NewReplacer("{title}", text.Line(j.it.Title, 1000), "{id}", j.Task)
	paragraphs := []string{cmp.Or(j.it.Subject, fill.Replace(b.message))}
	if j.it.ReadOnly && j.it.Turn != nil && j.it.Turn.Text != "" {
		// The answer is all that the task made. Indented, it cannot pass for a trailer.
		paragraphs = append(paragraphs, "    "+strings.ReplaceAll(strings.TrimSpace(text.Clean(j.it.Turn.Text)), "\n", "\n    "))
	}
	trailers := "Ralph-Task: " + j.Task + "\n"
	if b.plan != nil {
		trailers += "Ralph-Plan: " + b.plan.path + "\n"
	}
	return strings.Join(append(paragraphs, trailers), "\n\n")
}

func (b *branchTarget) landing(c core.Candidate, task string) git.Landing {
	l := git.Landing{Branch: c.Target, From: c.Onto, To: c.Commit, Files: c.Files}
	if b.plan != nil && b.plan.inRepository() {
		l.Plan, l.Tick = b.plan.path, b.plan.ticker(task)
	}
	return l
}

func (b *branchTarget) deliver(j job) error {
	c := *j.it.Candidate
	err := git.ErrMoved
	if c.Target == b.name {
		err = b.repo.Land(b.landing(c, j.Task))
	}
	if err != nil {
		// A run that died may have got this far before.
		if tip, tipErr := b.repo.Tip(c.Target); tipErr != nil || tip == "" || !b.repo.Contains(tip, c.Commit) {
			return errors.Join(err, tipErr)
		}
	}
	return b.plan.tickInPlace(j.Task, c.Target, c.Tree != c.Files)
}

func (b *branchTarget) obstructed(c core.Candidate) bool {
	return b.repo.Obstructed(b.landing(c, "")) != nil
}
