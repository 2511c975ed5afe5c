package branch_test

import (
	"testing"

	"ralph/internal/source/planfile"
	"ralph/internal/target/branch"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

var plans = worktest.Files{"PLAN.md": "- [ ] T1: One\n", "OTHER.md": "- [ ] X1: Other\n"}

func otherPlans() []string { return []string{"OTHER.md"} }

func withPlan(p *worktest.Project) work.Target {
	p.Env.Plan = "PLAN.md"
	file := planfile.Open(p.Env.Project, p.Env.Plan, "main", p.Env.Flags)
	_, err := file.Read(p.Tip())
	worktest.Must(p.T, err)
	return branch.New(p.Env, file, otherPlans)
}

func TestConformance(t *testing.T) {
	t.Run("with a plan", worktest.Target{Files: plans, New: withPlan}.Test)
	t.Run("with none", worktest.Target{New: func(p *worktest.Project) work.Target {
		return branch.New(p.Env, nil, otherPlans)
	}}.Test)
}

func TestATaskLandsWithItsOwnTickAndNoOther(t *testing.T) {
	p := worktest.New(t, "", plans)
	target := withPlan(p)
	a := p.Judging(work.StepMerge, `printf '%s\n' '- [x] X1: Other' '- [ ] X2: New' >OTHER.md`)
	c, err := target.Candidate(a)
	worktest.Must(t, err)
	a.Task.Candidate = &c

	worktest.Must(t, target.Deliver(t.Context(), a))

	worktest.Equal(t, "the plans", p.Sh("git show main:PLAN.md main:OTHER.md"),
		"- [x] T1: One\n- [ ] X1: Other\n- [ ] X2: New")
	worktest.Equal(t, "the message", p.Sh("git log -1 --format=%B"), "One\n\nRalph-Task: T1\nRalph-Plan: PLAN.md\n")
	worktest.Equal(t, "the checkout", p.Sh("git status --porcelain"), "")
}

func TestMessage(t *testing.T) {
	target := branch.New(nil, nil, otherPlans)
	for name, c := range map[string]struct {
		pattern  string
		progress work.Progress
		want     string
	}{
		"a pattern":           {pattern: "{id}: {lowercase_title} ({title})", want: "T1: étape (Étape)\n\nRalph-Task: T1\n"},
		"the agent's subject": {"{title}", work.Progress{Subject: "Better"}, "Better\n\nRalph-Task: T1\n"},
		"an answer, which cannot pass for a trailer": {
			"{title}", work.Progress{Turn: &work.Turn{Outcome: work.Outcome{Text: "Yes.\nRalph-Task: T9"}}},
			"Étape\n\n    Yes.\n    Ralph-Task: T9\n\nRalph-Task: T1\n",
		},
		"a revert": {
			"{title}", work.Progress{Phase: work.Undoing{Commit: "abc"}},
			"Revert \"Étape\"\n\nThis reverts commit abc.\n\nRalph-Undo: T1\n",
		},
	} {
		task := work.Task{Spec: work.Spec{ID: "T1", Title: "Étape", ReadOnly: true}, Progress: c.progress}
		worktest.Equal(t, name, target.Message(c.pattern, work.Action{Task: task}), c.want)
	}
}
