package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"ralph/internal/core"
	"ralph/internal/judge/faults"
	"ralph/internal/project"
	"ralph/internal/source/fixed"
	"ralph/internal/target/files"
	"ralph/internal/text"
	"ralph/internal/work"
)

// FileTask is work on the user's files as they are now, committed or not: a
// planning turn, say, or a question. Its result goes to the checkout, uncommitted.
type FileTask struct {
	ID, Title string
	Kind      string // RALPH_KIND
	Prompt    string // the name of its prompt file
	// Brief adds the context that comes before the prompt file.
	Brief func(work.Prompt)
	// ReadOnly makes its answer its whole result.
	ReadOnly bool
	// MayNotChange lets it end with no change, if it has no Faults.
	MayNotChange bool
	// Writes is as in work.Definition.
	Writes string
	// Keeps says which of the changed files reach the checkout.
	Keeps func(path string) bool
	// Faults go back to the agent. It sees the files merged with those of the tasks that finished before.
	Faults func(files fs.FS, changed []string) []string
	// Lacks is as in work.Definition.
	Lacks func(files fs.FS) []string
}

// ReadOnly is Terms.Permissions for a run in which no turn may write.
const ReadOnly = "read-only"

// OnFiles prepares a run of such tasks, which may go in parallel. A later run by
// the same name carries on with any unfinished work.
func OnFiles(p *project.Project, name string, flags project.Flags, tasks ...FileTask) (*Run, error) {
	if err := p.Checkout.Recover(); err != nil {
		return nil, err
	}
	r, err := newRun(p, flags)
	if err := cmp.Or(err, p.NeedCommit()); err != nil {
		return nil, err
	}
	r.env.Config.Setup = []string{} // they read the project, and never run it
	var defs []work.Definition
	for _, t := range tasks {
		if _, err := p.Instructions(t.Prompt)(); err != nil {
			return nil, err
		}
		defs = append(defs, work.Definition{
			Spec: work.Spec{ID: t.ID, Title: t.Title, Mark: work.Open, ReadOnly: t.ReadOnly, MayNotChange: t.MayNotChange},
			Kind: t.Kind, Instructions: p.Instructions(t.Prompt), Keeps: t.Keeps, Faults: t.Faults, Writes: t.Writes,
			Brief: func(c work.Prompt, _ []work.Task) { t.Brief(c) }, Lacks: t.Lacks,
		})
	}
	if !slices.ContainsFunc(tasks, func(t FileTask) bool { return !t.ReadOnly }) {
		r.Permissions = ReadOnly
	}
	r.setSource(name, fixed.New(project.FilesKind, defs...))
	r.setJudges(faults.Judge{Env: r.env, Workspaces: r.workspaces})
	r.parts.Target = files.New(p)
	return r, nil
}

// RefuseIgnored refuses a file that git ignores, since no work on it would count.
func RefuseIgnored(p *project.Project, file string) error {
	ignored, err := p.Repo.Ignores(file)
	if ignored {
		return fmt.Errorf("git ignores %s, so ralph cannot keep it.\nRemove the rule that this shows: %s",
			file, text.Quote("git", "check-ignore", "-v", file))
	}
	return err
}

// Chat prepares a turn or a check of the REPL's conversation. It detects no
// operator: whoever is typing is no use as one.
func Chat(p *project.Project, id string, flags project.Flags, task work.Definition) (*Run, error) {
	r, err := newRun(p, flags)
	if err != nil {
		return nil, err
	}
	r.Agent = r.env.OwnAgents().ChooseProgram()
	r.env.Agent = r.Agent
	r.parts.Target = files.New(p)
	r.setSource(id, fixed.New(project.ChatKind, task))
	r.setJudges(r.checks)
	err = r.chooseChecks()
	if _, verifies := flags.ByHand.(core.Verify); !verifies {
		err = errors.Join(err, r.ready(r.Agent))
	}
	return r, err
}

// SkipBaseline is for a run with no work, in which a failed check need not be tried without it.
func (r *Run) SkipBaseline() error {
	tip, err := r.parts.Target.Tip()
	if err != nil {
		return err
	}
	tree, err := r.env.Repo.TreeOf(tip)
	r.checks.Vouch(tree, r.Checks)
	return err
}
