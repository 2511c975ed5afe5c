package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"ralph/internal/checkout"
	"ralph/internal/core"
	"ralph/internal/git"
	"ralph/internal/plan"
	"ralph/internal/text"
	"ralph/internal/workspace"
)

// branchTarget delivers work as one commit on a branch, which holds the plan's
// tick too.
type branchTarget struct {
	repo    *git.Repo
	writer  *checkout.Checkout
	pool    *workspace.Pool
	seen    string // the tip, when last looked at
	name    string
	message string    // commit_message
	plan    *planFile // nil if there is none to tick

	otherPlans func() []string
}

func (r *Run) targetBranch() *branchTarget {
	return &branchTarget{repo: r.Repo, writer: r.Checkout, pool: r.pool, name: r.Branch, message: r.cfg.CommitMessage, plan: r.planFile, otherPlans: sync.OnceValue(r.knownPlans)}
}

func (b *branchTarget) tip() (string, error) {
	tip, err := b.repo.Tip(b.name)
	if err == nil && tip == "" {
		err = fmt.Errorf("the branch %s no longer exists; to carry on, run: ralph build --branch NAME", b.name)
	}
	if err == nil && tip != b.seen {
		tip, err = b.pool.Shared.Reclaim(b.name)
	}
	b.seen = tip
	return tip, err
}

// makesNoCommit reports whether an item only has the tip checked: for the
// classic loop's last word, or for verify_final.
func makesNoCommit(j job) bool { return j.it.Work == nil && (j.it.Final || j.Task == finalID) }

func (b *branchTarget) candidate(j job, files string) (core.Candidate, error) {
	c := core.Candidate{Onto: j.Onto, Files: files, Target: b.name}
	if makesNoCommit(j) {
		c.Commit, c.Tree = j.Onto, files
		return c, nil
	}
	var err error
	if !j.def.round { // a loop's prompt may well keep a checklist of its own
		if files, err = b.untickOthers(j.Onto, files); err != nil {
			return c, err
		}
		c.Files = files
	}
	if c.Tree, err = b.plan.tickTree(files, tickFor(j)); err == nil {
		message := b.commitMessage(j)
		if hooked := j.it.Hooked; hooked != nil && !j.it.Undo {
			message = cmp.Or(hooked.Message, message)
		}
		c.Commit, err = b.repo.Commit(c.Tree, message, j.Onto)
	}
	return c, err
}

// untickOthers takes back the ticks that an agent made in the project's other
// plans. Its other edits to them are work like any.
func (b *branchTarget) untickOthers(onto, files string) (string, error) {
	for _, path := range b.otherPlans() {
		was, _ := b.repo.Resolve(onto + ":" + path)
		if now, _ := b.repo.Resolve(files + ":" + path); now == was || now == "" || was == "" || b.plan != nil && path == b.plan.path {
			continue
		}
		before, beforeErr := b.repo.ReadFile(onto, path)
		data, err := b.repo.ReadFile(files, path)
		marks := plan.Marks(path, before, plan.Options{})
		for id, mark := range plan.Marks(path, data, plan.Options{}) {
			if err == nil && mark != plan.Open && marks[id] == plan.Open {
				data, err = plan.SetMark(path, data, plan.Options{}, id, plan.Open)
			}
		}
		if err := errors.Join(beforeErr, err); err != nil {
			return "", err
		}
		if files, err = b.repo.ReplaceFile(files, path, data); err != nil {
			return "", err
		}
	}
	return files, nil
}

// knownPlans lists the configured plan, and those that have been built.
func (r *Run) knownPlans() []string {
	paths := []string{cmp.Or(r.cfg.Plan, "PLAN.md")}
	scopes, _ := r.journal.Scopes() // the run has read the journal by now
	for _, name := range scopes {
		if s := scope(name); s.untagged() == r.scopeOf(planKind, s.name()) {
			paths = append(paths, s.name())
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(paths))), filepath.IsAbs)
}

func (b *branchTarget) commitMessage(j job) string {
	ofPlan := ""
	if b.plan != nil {
		ofPlan = "Ralph-Plan: " + b.plan.trailer() + "\n"
	}
	if j.it.Undo {
		return fmt.Sprintf("Revert \"%s\"\n\nThis reverts commit %s.\n\nRalph-Undo: %s\n%s",
			text.Line(j.it.Title, 1000), cmp.Or(j.it.Commit, "(none: the task was ticked by hand)"), j.Task, ofPlan)
	}
	title := text.Line(j.it.Title, 1000)
	first, size := utf8.DecodeRuneInString(title)
	fill := strings.NewReplacer("{title}", title, "{lowercase_title}", string(unicode.ToLower(first))+title[size:], "{id}", j.Task)
	paragraphs := []string{cmp.Or(j.it.Subject, fill.Replace(b.message))}
	if j.it.ReadOnly && j.it.Turn != nil && j.it.Turn.Text != "" {
		// The answer is all that the task made. Indented, it cannot pass for a trailer.
		paragraphs = append(paragraphs, "    "+strings.ReplaceAll(strings.TrimSpace(text.Clean(j.it.Turn.Text)), "\n", "\n    "))
	}
	return strings.Join(append(paragraphs, "Ralph-Task: "+j.Task+"\n"+ofPlan), "\n\n")
}

func (b *branchTarget) landing(c core.Candidate, t tick) checkout.Landing {
	l := checkout.Landing{Branch: c.Target, From: c.Onto, To: c.Commit, Files: c.Files}
	if b.plan != nil && b.plan.inRepository() {
		l.Plan, l.Tick = b.plan.path, b.plan.ticker(t)
	}
	return l
}

func (b *branchTarget) deliver(ctx context.Context, j job) error {
	c := *j.it.Candidate
	owed := owedTick{tickFor(j), c.Target, c.Commit, c.Tree != c.Files}
	if err := b.plan.owe(owed); err != nil {
		return err
	}
	err := checkout.ErrMoved
	if c.Target == b.name {
		err = b.writer.Land(ctx, b.landing(c, owed.Tick))
	}
	if err != nil && !b.landedBefore(j) {
		return errors.Join(err, b.plan.settle(owed, false))
	}
	return b.plan.settle(owed, true)
}

// landedBefore reports whether a run that died got as far as moving the branch.
// The user may have amended or rebased the commit since, so its trailers count too.
func (b *branchTarget) landedBefore(j job) bool {
	c := j.it.Candidate
	tip, _ := b.repo.Tip(c.Target)
	if there := tip != "" && b.repo.Contains(tip, c.Commit); there || tip == "" || b.plan == nil {
		return there
	}
	landed, _ := b.repo.LandedTasks(c.Onto+".."+tip, b.plan.trailer())
	commit, found := landed[j.Task]
	return found && (commit == "") == j.it.Undo
}

// revert returns the work that takes a landed commit back, its tick apart.
func (r *Run) revert(commit string) (*core.Work, error) {
	if commit == "" {
		return nil, nil
	}
	tree, err := r.Repo.TreeOf(commit + "^")
	if err == nil {
		tree, err = r.planFile.withPlanOf(commit, tree)
	}
	if err != nil {
		return nil, err
	}
	work, err := r.Repo.ScratchCommit(tree, commit, "Revert")
	return &core.Work{Base: commit, Commit: work}, err
}

func (b *branchTarget) obstructed(c core.Candidate) bool {
	return b.writer.Obstructed(b.landing(c, tick{})) != nil
}
