package branch

import (
	"ralph/internal/target"
	"ralph/internal/work"
)

// mergeCandidate is the merge commit of a task that merges. It has no proof, as
// the change is not its own, and judges read only what its agent did to git's result.
func (b *Target) mergeCandidate(a work.Action) (c work.Candidate, err error) {
	env, t, theirs := b.env, &a.Task, a.Def.Merges
	if t.Work == nil && t.WorkTree != "" { // its agent has chosen the branch's side throughout
		a.Def.Merges = ""
	}
	files, refused, err := target.Merge(env, a, t.Work)
	if files == "" {
		return refused, err
	}
	byGit, err := env.Join(a.Onto, theirs)
	if err == nil {
		files, err = env.TakePlan(byGit.Tree, files)
	}
	if err != nil {
		return c, err
	}
	c = work.Candidate{Onto: a.Onto, Commit: a.Onto, Tree: files, Files: files, Target: env.BranchOf(a)}
	if t.Work == nil && env.Repo.Contains(a.Onto, theirs) {
		return c, nil
	}
	if c.Before, err = env.Repo.ScratchCommit(byGit.Tree, a.Onto, "The merge, as git would make it"); err == nil {
		c.Commit, err = env.Repo.Commit(files, b.finalMessage(a), a.Onto, theirs)
	}
	return c, err
}
