package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/mask"
	"ralph/internal/project"
	"ralph/internal/prompt"
	"ralph/internal/recovery"
	"ralph/internal/source/fixed"
	"ralph/internal/status"
	"ralph/internal/target/branch"
)

// Job prepares the run of a new job: one task with no plan, checked and landed
// like any other. The run's Plan is the job's id.
func Job(p *project.Project, words string, flags project.Flags) (*Run, error) {
	words = strings.TrimSpace(mask.Text(words))
	if project.Title(words) == "" {
		return nil, errors.New("the job is empty; say what the agent should do")
	}
	r, err := newJob(p, flags)
	if err != nil {
		return nil, err
	}
	// A job that cannot start gets no number. Start gives the warnings.
	warnings := r.Warnings
	if _, err := p.Instructions(prompt.Build)(); err != nil {
		return nil, err
	}
	if err := r.preflight(context.Background()); err != nil {
		return nil, err
	}
	r.Warnings = warnings
	asked := journal.Job{Text: words}
	if asked.Flags, err = json.Marshal(flags.With("branch", r.Branch)); err == nil {
		asked.Number, err = p.Journal.AddJob(p.Name(), words, asked.Flags, takenByPlan(p))
	}
	r.setJob(asked)
	return r, err
}

// takenByPlan returns the highest N for which the plan has a task job-N, so that a new job is named otherwise.
func takenByPlan(p *project.Project) (highest int64) {
	view, err := (&status.Reader{Project: p}).Plan("")
	if err != nil { // a job needs no plan
		return 0
	}
	now, err := view.Now()
	if err != nil {
		return 0
	}
	for id := range now.Tasks {
		if digits, ok := strings.CutPrefix(id, project.JobPrefix); ok {
			if n, err := strconv.ParseInt(digits, 10, 32); err == nil {
				highest = max(highest, n)
			}
		}
	}
	return highest
}

// StartJob starts a job in a process of its own, which outlives this one, and returns once it has begun.
func StartJob(p *project.Project, words string, flags config.Overrides) (id string, err error) {
	r, err := Job(p, words, project.Flags{Config: flags})
	if err != nil {
		return "", err
	}
	return r.Plan, p.DetachJob(r.Plan)
}

// ResumeJob prepares a run that carries a job on from wherever it is, with the flags and the branch that it was given.
func ResumeJob(v *status.View) (*Run, error) {
	var flags project.Flags
	if err := json.Unmarshal(v.Asked.Flags, &flags); err != nil {
		return nil, err
	}
	return resumeJob(v, flags)
}

func resumeJob(v *status.View, flags project.Flags) (*Run, error) {
	if task, err := v.Task(v.Path); err == nil && task.State == core.Skipped {
		return nil, fmt.Errorf("%s was cancelled; to carry on from its work: %s", v.Path, status.RetryCommand(v.Path))
	}
	r, err := newJob(v.Project, flags)
	if err == nil {
		r.setJob(*v.Asked)
	}
	return r, err
}

func newJob(p *project.Project, flags project.Flags) (*Run, error) {
	if err := recovery.Checkout(context.Background(), p); err != nil {
		return nil, err
	}
	r, err := newBuild(p, flags)
	if err != nil {
		return nil, err
	}
	r.parts.Target = branch.Undoable{Target: r.landOnBranch(), Stack: p.UndoStack()}
	return r, r.refuseUnchecked()
}

func (r *Run) setJob(asked journal.Job) {
	def := r.env.DefineJob(asked)
	def.Gate = r.env.Gate()
	r.Parallel = 1
	r.env.Flags.Command = status.RetryCommand(def.ID)
	r.setSource(def.ID, fixed.New(project.JobKind, def))
}
