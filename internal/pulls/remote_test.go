package pulls

import (
	"fmt"
	"testing"
	"time"

	"ralph/internal/core"
	"ralph/internal/project"
	"ralph/internal/publish"
	"ralph/internal/remote"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

func TestABranchIsPushedEarlyOnlyWhereARuleCoversIt(t *testing.T) {
	p := worktest.New(t, "", nil)
	p.Sh(`git init -q --bare "$SIDE/origin.git" && git remote add origin "$SIDE/origin.git" && git push -q origin main`)
	p.Write(worktest.Files{p.Side + "/origin.git/hooks/pre-receive": `#!/bin/sh
read -r _ new ref
case $ref:$new in */locked:* | */kept:0000000*) echo protected; exit 1 ;; esac
`})
	origin, _ := remote.Named(p.Env.Repo, "origin")
	try := func(branch string) error {
		r := Request{site: &Site{env: p.Env, push: origin}, pull: project.Pull{Branch: branch}, base: p.Tip()}
		return r.tryBranch(t.Context())
	}
	worktest.Must(t, try("free"))
	worktest.Must(t, try("kept"))
	worktest.Fails(t, try("locked"), publish.ErrRefused.Error())
	worktest.Fails(t, origin.TryBranch(t.Context(), "kept"), "stale info") // so it deletes none that is there
	worktest.Equal(t, "branches", p.Sh(`git -C "$SIDE/origin.git" branch --format='%(refname:short)'`), "kept\nmain")
}

func TestOnlyIssuesThatAreLongGoneAndWereNeverBegunAreForgotten(t *testing.T) {
	env, longAgo := worktest.New(t, "", nil).Env, time.Now().AddDate(0, -1, 0)
	all := []project.Pull{
		{Issue: project.Issue{Number: 1}},
		{Issue: project.Issue{Number: 2, Left: time.Now()}},
		{Issue: project.Issue{Number: 3, Left: longAgo}},
		{Issue: project.Issue{Number: 4, Left: longAgo}, Branch: "ralph/issue-4"},
	}
	for _, pull := range all {
		worktest.Must(t, env.Pulls.Save(env.Pulls.OfIssue(pull.Issue.Number), pull))
	}
	env.Pulls.Prune(all)
	left, err := env.Pulls.Under(env.ScopeOf(project.IssuesKind, project.IssuesName("")))
	worktest.Must(t, err)
	var numbers []int
	for _, pull := range left {
		numbers = append(numbers, pull.Issue.Number)
	}
	worktest.Equal(t, "issues", fmt.Sprint(numbers), "[1 2 4]")
}

func TestAFailedMergeIsDroppedOnceTheBranchHasWhatItWasFor(t *testing.T) {
	p := worktest.New(t, "", nil)
	first, rewritten := p.Work(p.Tip(), "touch a").Commit, p.Work(p.Tip(), "touch b").Commit
	onFirst, onRewritten := p.Work(first, "touch c").Commit, p.Work(rewritten, "touch c").Commit
	for name, c := range map[string]struct {
		from, tip, base string
		want            work.Mark
	}{
		"not mended":                     {"main", onRewritten, first, ""},
		"merged by hand":                 {"main", onFirst, rewritten, work.Skipped},
		"rebased on a rewritten base":    {"main", onRewritten, rewritten, work.Skipped},
		"the person's commit taken back": {"origin/topic", onRewritten, first, work.Skipped},
	} {
		origin, _ := remote.Named(p.Env.Repo, "origin")
		l := look{state: core.New(), Request: &Request{
			site: &Site{env: p.Env, push: origin, ancestors: map[[2]string]bool{}},
			pull: project.Pull{Branch: "topic", Base: "main"}, tip: c.tip, theirs: c.tip, base: c.base,
		}}
		l.addMerge(c.from, first)
		task := &work.Task{Spec: work.Spec{ID: l.pull.Tasks[0].ID, Mark: work.Open}}
		task.Phase, task.Failure = work.Failed{}, &work.Failure{}
		l.state.Tasks[task.ID] = task

		l.dropNeedless()

		worktest.Equal(t, name, l.pull.Tasks[0].Mark, c.want)
	}
}
