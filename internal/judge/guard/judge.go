package guard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/inspect"
	"ralph/internal/mask"
	"ralph/internal/project"
	"ralph/internal/prompt"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Judge holds work for a person.
type Judge struct {
	env    *project.Env
	checks func(onto string) []string
}

// New returns nil if the guard is off. Checks returns the project's, for work on top of a commit.
func New(env *project.Env, checks func(onto string) []string) work.Judge {
	if !env.Config.Guard {
		return nil
	}
	return &Judge{env, checks}
}

// Step is the merge, since the guard only reads text.
func (j *Judge) Step() work.StepKind { return work.StepMerge }

// Version changes with the guard's rules.
func (j *Judge) Version() string { return fmt.Sprintf("%q", j.env.Config.Protect) }

// Judge holds a candidate that has any finding, though scratch files first go back to the agent. A revert has none.
func (j *Judge) Judge(_ context.Context, a work.Action) (work.Verdict, error) {
	if a.Task.Undoing() {
		return work.HoldIf(nil), nil
	}
	findings, err := j.findings(a)
	var secrets, others, secretFiles, scratch []string
	for _, finding := range findings {
		line := text.Line(mask.Text(finding.String()), 300)
		if finding.IsSecret() {
			secrets = append(secrets, line)
			secretFiles = append(secretFiles, finding.File)
			continue
		}
		others = append(others, line)
		if finding.IsScratch() {
			scratch = append(scratch, line)
		}
	}
	if len(scratch) > 0 && len(secrets) == 0 && j.agentCanTidy(&a.Task) {
		output := strings.Join(work.FirstFew(scratch), "\n") +
			"\n\nDelete these, and keep the rest of your work. Leave any that the task needs: a person will then decide."
		return work.SendBackIf(&work.Failure{Summary: leftovers, Output: output}), err
	}
	lines := work.Bounded(slices.Concat(secrets, others)) // in this order, no secret is lost in "and 9 more"
	v := work.HoldIf(slices.Concat(lines, a.Task.LeftOut.Withheld))
	v.Secrets = secretFiles
	return v, err
}

const leftovers = "the work has scratch files or logs"

// agentCanTidy reports whether to ask the agent. It is not asked twice running, nor when that would fail
// the task, nor once a person has had a say: such work is held, so that it can still be approved.
func (j *Judge) agentCanTidy(t *work.Task) bool {
	agentWrites := t.Turn != nil && t.Gate != work.ManualGate && !t.ReadOnly
	justAsked := strings.HasPrefix(t.Repeats.LastTry, leftovers)
	personHadASay := t.Forgiven > 0 || len(t.Verdicts.Shown) > 0
	return agentWrites && !justAsked && t.Attempts < j.env.Config.MaxAttempts && !personHadASay
}

func (j *Judge) findings(a work.Action) ([]inspect.Finding, error) {
	t, cfg, c := &a.Task, j.env.Config, a.Task.Candidate
	if t.Work == nil && c.Before == "" { // no agent has changed anything
		return nil, nil
	}
	diff, err := inspect.Compare(j.env.Repo, c.From(), c.Files)
	if err != nil {
		return nil, err
	}
	findings, err := diff.Findings(inspect.Rules{
		Protect: cfg.Protect, Checks: append(j.checks(c.Onto), cfg.VerifyFinal...), TaskChecks: t.Verify,
		AllowTests: t.MayCutTests, AllowProtected: t.MayTouchProtected, Task: inspect.TaskText(a),
	})
	// A file that git ignores is in the work only because it was added by force, so it is no leftover.
	return slices.DeleteFunc(findings, func(f inspect.Finding) bool {
		if !f.IsScratch() {
			return false
		}
		ignored, _ := j.env.Repo.Ignores(f.File) // if git cannot tell, the finding stands
		return ignored
	}), err
}

// Brief tells the agent what would keep its work waiting, and what did.
func (j *Judge) Brief(c work.Prompt, a work.Action) {
	if a.Task.ReadOnly {
		return
	}
	if protect := j.env.Config.Protect; len(protect) > 0 && !a.Task.MayTouchProtected {
		c.AddCommon("Protected paths",
			"Work that touches one of these waits for a person, so do that only if the task needs it:",
			prompt.Fence(strings.Join(protect, "\n")))
	}
	held := text.Head(strings.Join(a.Task.Verdicts.Shown, "\n"), work.EvidenceSize)
	c.Add("Why earlier work was held for a person", prompt.Fence(held))
}
