package pulls

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/forge"
	"ralph/internal/forge/markdown"
	"ralph/internal/project"
	"ralph/internal/prompt"
	"ralph/internal/text"
	"ralph/internal/work"
)

const (
	mostFixes = 2 // in a row, before a person is asked
	mostLogs  = 4 // in one prompt
)

// ciLook is the part of a look that reads CI.
type ciLook struct{ *look }

func stateOf(results []forge.Result, job string) forge.State {
	if at := slices.IndexFunc(results, func(r forge.Result) bool { return r.Name == job }); at >= 0 {
		return results[at].State
	}
	return ""
}

func inShort(results []forge.Result) (all string) {
	for _, r := range results {
		all += fmt.Sprintln(r.Name, r.State)
	}
	return all
}

// baseWouldBreak reports whether the base fails a job that the branch passes.
func (l ciLook) baseWouldBreak(ctx context.Context) (bool, error) {
	if !l.site.env.Flags.Follow {
		return false, nil
	}
	onBase, err := l.site.forge.Results(ctx, l.base)
	if err != nil || forge.Overall(onBase) != forge.Failed {
		return false, err
	}
	results, err := l.site.forge.Results(ctx, l.tip)
	return slices.ContainsFunc(onBase, func(r forge.Result) bool {
		return r.State == forge.Failed && stateOf(results, r.Name) == forge.Passed
	}), err
}

// read goes only by the results for the commit that the branch is at.
func (l ciLook) read(ctx context.Context) error {
	p := &l.pull
	results, err := l.site.forge.Results(ctx, l.tip)
	if err != nil {
		return err
	}
	l.ci = inShort(results)
	failed, err := l.ownFailures(ctx, results)
	if err != nil {
		return err
	}
	if len(failed) == 0 {
		l.noteMended(results)
		return nil
	}
	var lastFix project.PullTask
	for _, t := range p.Tasks {
		if t.Cause == project.FromCI {
			lastFix = t
		}
	}
	switch {
	case lastFix.Commit == l.tip && lastFix.Mark == "": // this commit has its fix
		return nil
	case lastFix.ID != "" && p.Fixes >= mostFixes:
		return l.giveUp(ctx, lastFix.ID, failed)
	}
	return l.addFix(ctx, failed)
}

// noteMended starts the count of fixes again, once the jobs that were red have passed. Those that are first to
// report say nothing of them.
func (l ciLook) noteMended(results []forge.Result) {
	p := &l.pull
	if slices.ContainsFunc(p.Failing, func(job string) bool { return stateOf(results, job) != forge.Passed }) {
		return
	}
	p.Fixes, p.Failing = 0, nil
	for i, t := range p.Tasks {
		if t.Cause == project.FromCI && isOpen(l.state, t) { // its job passed when it was run again
			p.Tasks[i].Mark = work.Skipped
		}
	}
}

// ownFailures leaves out the jobs that fail on the base too, or may be about to.
func (l ciLook) ownFailures(ctx context.Context, results []forge.Result) ([]forge.Result, error) {
	failed := slices.DeleteFunc(slices.Clone(results), func(r forge.Result) bool { return r.State != forge.Failed })
	if len(failed) == 0 {
		return nil, nil
	}
	forked, err := l.site.env.Repo.Cmd.Line("merge-base", l.base, l.tip)
	if err != nil {
		return nil, err
	}
	for _, commit := range slices.Compact([]string{l.base, forked}) {
		onBase, err := l.site.forge.Results(ctx, commit)
		if err != nil {
			return nil, err
		}
		failed = slices.DeleteFunc(failed, func(r forge.Result) bool {
			state := stateOf(onBase, r.Name)
			if state == forge.Pending {
				l.lookAgain = true
			}
			return state == forge.Failed || state == forge.Pending
		})
	}
	return failed, nil
}

func namesOf(results []forge.Result) (names []string) {
	for _, r := range results {
		names = append(names, r.Name)
	}
	return names
}

func (l ciLook) addFix(ctx context.Context, failed []forge.Result) error {
	var logs []string
	for _, job := range failed[:min(len(failed), mostLogs)] {
		log, err := l.site.forge.Log(ctx, job)
		if err != nil {
			return err
		}
		logs = append(logs, prompt.Fence("Job: "+text.Line(job.Name, 200)+"\n"+text.Tail(log, work.EvidenceSize)))
	}
	p, names := &l.pull, namesOf(failed)
	p.Fixes++
	p.Failing = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.Failing, names))))
	l.add(project.PullTask{
		Cause: project.FromCI, Title: text.Line("Make CI pass: "+text.List(names), 72),
		Logs: strings.Join(logs, "\n\n"), Commit: l.tip,
	}, l.tip[:7])
	return nil
}

func (l ciLook) giveUp(ctx context.Context, lastFix string, failed []forge.Result) error {
	key := "help-after-" + lastFix
	if l.pull.Posted[key] != "" {
		return nil
	}
	l.site.Tell(fmt.Sprintf("CI still fails after %d fixes, so it needs a person: %s", mostFixes, l.pull.URL))
	jobs := markdown.Inert(text.List(namesOf(failed)), 1000)
	return l.callPerson(ctx, key, fmt.Sprintf("CI still fails after %d fixes, so ralph makes no more and needs a "+
		"person: %s.\n\nPush a fix, or say in a comment what to do.", mostFixes, jobs))
}
