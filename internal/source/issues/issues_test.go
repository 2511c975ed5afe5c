package issues_test

import (
	"fmt"
	"testing"

	"ralph/internal/core"
	"ralph/internal/project"
	"ralph/internal/recovery"
	"ralph/internal/source/issues"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

func sourceOf(p *worktest.Project, ids ...string) *issues.Source {
	pull := project.Pull{Branch: "ralph/issue-1", Issue: project.Issue{Number: 1, Label: "ralph"}}
	for _, id := range ids {
		pull.Tasks = append(pull.Tasks, project.PullTask{ID: id, Cause: project.FromIssue, Title: "Do it"})
	}
	return &issues.Source{Project: p.Env.Project, Pulls: func() []project.Pull { return []project.Pull{pull} }}
}

func TestConformance(t *testing.T) {
	worktest.Source{New: func(p *worktest.Project) work.Source { return sourceOf(p, "issue-1") }}.Test(t)
}

func TestTasksGoOnFromTheScopeThatTheirIssueOnceHad(t *testing.T) {
	p := worktest.New(t, "", nil)
	landed, asks := core.On{Task: "issue-1"}, core.On{Task: "issue-1-v2"}
	old, err := recovery.TakeOver(t.Context(), p.Env.Project, p.Env.Pulls.OfIssue(1), true)
	worktest.Must(t, err)
	asked := core.TurnEnded{On: asks, Outbox: work.Outbox{Question: "Which?"}}
	asked.Ending, asked.Usage.Cost = work.Finished, new(2.0)
	worktest.Must(t, old.Record(
		core.RunStarted{ID: "old"},
		core.Planned{Order: []string{landed.Task, asks.Task}, Specs: []work.Spec{
			{ID: landed.Task, Title: "Do it", Mark: work.Open}, {ID: asks.Task, Title: "Do it", Mark: work.Open},
		}},
		core.Landed{On: landed, Commit: "abc"}, core.Note{On: asks, Text: "Be brief"}, core.Opened{On: asks},
		core.Began{On: asks, Step: work.Step{Kind: work.StepTurn, ID: "turn", Executor: "process"}}, asked,
		core.Collected{On: asks, Snapshot: work.Snapshot{Ref: "refs/kept", Tree: "tree", Work: &work.Work{Commit: "def"}}},
	))
	question := old.State.Tasks[asks.Task].QuestionID()
	worktest.Must(t, old.Close())

	scope := p.Env.ScopeOf(project.IssuesKind, project.IssuesName("ralph"))
	build, err := recovery.TakeOver(t.Context(), p.Env.Project, scope, true)
	worktest.Must(t, err)
	defer build.Close()
	for range 2 {
		defs, _, err := sourceOf(p, landed.Task, asks.Task).Tasks(build.State.History())
		worktest.Must(t, err)
		change, _ := build.State.Replan(defs)
		worktest.Must(t, build.Record(change))
	}
	state, err := p.Env.Load(scope)
	worktest.Must(t, err)
	first, second := state.Tasks[landed.Task], state.Tasks[asks.Task]
	worktest.Equal(t, "the landed task", fmt.Sprint(first.Mark, " ", first.Commit()), "done abc")
	worktest.Equal(t, "what the other was told", fmt.Sprint(second.Remarks), "[Be brief]")
	worktest.Equal(t, "the other",
		fmt.Sprint(second.Asks(), second.QuestionID(), second.Ref, second.Workspace, *state.Usage.Cost),
		fmt.Sprint(true, question, "refs/kept", nil, 2))
}
