package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/prompt"
	"ralph/internal/text"
)

const (
	jobKind    = "job"
	jobPrefix  = "job-"
	titleWidth = 72 // a job's title is its commit's subject
)

func jobID(number int64) string { return fmt.Sprint(jobPrefix, number) }

// Job prepares the run of a new job: one task with no plan, checked and landed
// like any other. The run's Plan is the job's id.
func (p *Project) Job(words string, flags Flags) (*Run, error) {
	if words = strings.TrimSpace(words); jobTitle(words) == "" {
		return nil, errors.New("the job is empty; say what the agent should do")
	}
	r, err := p.newJobRun(flags)
	if err != nil {
		return nil, err
	}
	// A job that cannot start gets no number. Start gives the warnings.
	warnings := r.Warnings
	if _, err := p.promptFile(buildPrompt)(); err != nil {
		return nil, err
	}
	if err := r.preflight(context.Background()); err != nil {
		return nil, err
	}
	r.Warnings = warnings

	flags.Config = maps.Collect(maps.All(flags.Config))
	flags.Config["branch"] = r.Branch
	asked := journal.Job{Text: words}
	if asked.Flags, err = json.Marshal(flags); err == nil {
		asked.Number, err = p.journal.AddJob(p.checkoutName(), words, asked.Flags)
	}
	r.takeJob(asked)
	return r, err
}

// ResumeJob prepares a run that carries a job on from wherever it is, with the
// flags and the branch that it was given.
func (p *Project) ResumeJob(id string) (*Run, error) {
	b, err := p.jobBoard(id)
	if err != nil {
		return nil, err
	}
	var flags Flags
	if err := json.Unmarshal(b.job.Flags, &flags); err != nil {
		return nil, err
	}
	return b.jobRun(flags)
}

// StartJob starts a job in a process of its own, which outlives this one, and
// returns once it has begun.
func (p *Project) StartJob(words string, flags config.Overrides) (id string, err error) {
	r, err := p.Job(words, Flags{Config: flags})
	if err != nil {
		return "", err
	}
	return r.Plan, p.DetachJob(r.Plan)
}

// DetachJob carries a job on in a process of its own.
func (p *Project) DetachJob(id string) error {
	_, err := p.Detach("-C", p.Repo.Checkout, "jobs", "run", id)
	return err
}

func (p *Project) newJobRun(flags Flags) (*Run, error) {
	if err := p.RecoverCheckout(context.Background()); err != nil {
		return nil, err
	}
	r, err := p.newBuild(flags)
	if err != nil {
		return nil, err
	}
	return r, r.refuseUnchecked()
}

func (b *Board) jobRun(flags Flags) (*Run, error) {
	if task, err := b.Task(b.Path); err == nil && task.State == core.Status(core.Skipped) {
		return nil, fmt.Errorf("%s was cancelled; to carry on from its work: %s", b.Path, retryCommand(b.Path))
	}
	r, err := b.newJobRun(flags)
	if err == nil {
		r.takeJob(*b.job)
	}
	return r, err
}

func (r *Run) takeJob(asked journal.Job) {
	def := item{
		Spec: jobSpec(asked), kind: "build", instructions: r.promptFile(buildPrompt),
		brief: func(c *prompt.Context, _ *core.State) {
			addProtocol(c)
			c.Add("Your task", asked.Text)
		},
	}
	if r.cfg.Approval == "always" {
		def.Gate = core.ApprovalGate
	}
	r.Plan, r.scope, r.flags.Command = def.ID, r.scopeOf(jobKind, def.ID), retryCommand(def.ID)
	r.Parallel = 1
	r.source, r.target = &jobSource{listSource{[]item{def}}}, jobTarget{r.targetBranch(), r.ledger()}
}

func retryCommand(id string) string { return "ralph task retry " + id }

func jobSpec(asked journal.Job) core.Spec {
	return core.Spec{ID: jobID(asked.Number), Title: jobTitle(asked.Text), Mark: core.Open}
}

func jobTitle(words string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(text.Clean(words)), "\n")
	return text.Line(first, titleWidth)
}

// jobSource has one item. With no plan to hold its mark, the journal does.
type jobSource struct{ listSource }

func (s *jobSource) items(state *core.State) ([]item, error) {
	for i, def := range s.list {
		if it := state.Items[def.ID]; it != nil {
			s.list[i].Mark = it.Mark
		}
	}
	return s.listSource.items(state)
}
