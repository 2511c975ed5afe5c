package project

import (
	"errors"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/plan"
	"ralph/internal/work"
)

// Rebase is that of Trees, and settles lock files too. A task which merges a commit starts from
// what git makes of that. As in any work, the plan stays as it is.
func (e *Env) Rebase(def work.Definition, w *work.Work, onto string) (git.Merge, error) {
	if def.Merges == "" || w != nil {
		merge, err := e.Trees.Rebase(def, w, onto)
		if err != nil || len(merge.Conflicts) == 0 {
			return merge, err
		}
		return e.relockOnce(merge, onto, *w)
	}
	merge, err := e.Join(onto, def.Merges)
	if err == nil {
		merge.Tree, err = e.TakePlan(onto, merge.Tree)
	}
	return merge, err
}

// Join merges another commit into one of the branch, and settles what needs no agent.
func (e *Env) Join(ours, theirs string) (git.Merge, error) {
	merge, err := e.joinLists(e.joinPlans(ours, theirs))
	if err == nil {
		merge, err = e.foldHeadings(merge, ours, theirs)
	}
	if err != nil || len(merge.Conflicts) == 0 {
		return merge, err
	}
	base, err := e.Repo.Cmd.Line("merge-base", ours, theirs)
	if err != nil {
		return merge, err
	}
	return e.relockOnce(merge, ours, work.Work{Base: base, Commit: theirs})
}

// joinPlans merges two commits. No agent may edit the plan, so where that
// conflicts, it is the other's with the branch's ticks.
func (e *Env) joinPlans(ours, theirs string) (git.Merge, error) {
	merge, err := e.Repo.Join(ours, theirs)
	inPlan := func(path string) bool { return git.AtOrBelow(path, e.Plan) }
	if err != nil || !slices.ContainsFunc(merge.Conflicts, inPlan) {
		return merge, err
	}
	merge.Conflicts = slices.DeleteFunc(merge.Conflicts, inPlan)
	aboutPlan := func(line string) bool { return strings.Contains(line, " "+e.Plan) }
	merge.Messages = strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(merge.Messages)), aboutPlan), "")
	own, ownErr := e.Committed(e.Plan, ours)
	data, err := e.Committed(e.Plan, theirs)
	if err := errors.Join(ownErr, err); err != nil || own == nil || data == nil {
		return merge, err
	}
	options := e.PlanOptions(e.Plan, e.Flags.Reading)
	options.Independent, options.SkipReadings = true, true
	parsed, err := plan.Parse(e.Plan, own, options)
	if err != nil {
		return merge, err
	}
	for _, task := range parsed.Tasks {
		if task.Mark != plan.Open && err == nil {
			data, err = plan.Tick(e.Plan, data, options, task, task.Mark)
		}
	}
	merged, mergedErr := e.Committed(e.Plan, merge.Tree)
	if err = errors.Join(err, mergedErr); err == nil {
		merge.Tree, err = e.WithPlan(e.Plan, merge.Tree, merged, data)
	}
	return merge, err
}

// TakePlan returns a tree with the plan as another has it, even if that is not at all.
func (e *Env) TakePlan(from, tree string) (string, error) {
	changes, err := e.Repo.Changes(tree, from)
	changes = slices.DeleteFunc(changes, func(c git.Change) bool { return !git.AtOrBelow(c.Path, e.Plan) })
	if err != nil || len(changes) == 0 {
		return tree, err
	}
	return e.Repo.Amend(tree, changes)
}
