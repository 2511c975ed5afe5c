package app

import (
	"cmp"
	"context"
	"fmt"

	"ralph/internal/core"
	"ralph/internal/project"
	"ralph/internal/recovery"
	"ralph/internal/source/issues"
	"ralph/internal/target/branches"
	"ralph/internal/work"
)

// Issues prepares a build of the issues with a label.
func Issues(p *project.Project, label string, flags project.Flags) (*Run, error) {
	flags.Label = label
	return newIssues(p, project.IssuesName(label), forForge(flags, "ralph/issue-N").With("push_work", false))
}

// newIssues goes by what was kept of the issues, until the run has connected to the forge. One by hand never does.
func newIssues(p *project.Project, name string, flags project.Flags) (*Run, error) {
	r, err := newBuild(p, flags)
	if err != nil {
		return nil, err
	}
	kept, err := p.Pulls.Under(p.ScopeOf(project.IssuesKind, name))
	r.setSource(name, &issues.Source{Project: p, Pulls: func() []project.Pull {
		if r.forge.issues != nil {
			return r.forge.issues.Pulls()
		}
		return kept
	}})
	r.parts.Target = &branches.Target{Target: r.landOnBranch(), Repo: p.Repo, Maker: keptBranches{}}
	return r, cmp.Or(err, r.refuseUnchecked())
}

// keptBranches are those that are here already.
type keptBranches struct{}

func (keptBranches) IsReady(string) bool { return true }

func (keptBranches) Take(_ context.Context, task string) error {
	return fmt.Errorf("%s has no branch here, so run this first: ralph build --issues LABEL", task)
}

// branchOfIssue returns the branch of an intent's task. It refuses one that needs a branch which only a build can make.
func branchOfIssue(p *project.Project, flags project.Flags, intent core.Intent) (string, error) {
	number := project.IssueOf(work.Spec{ID: core.TaskOf(intent)}.OwnID())
	pull, err := p.Pulls.Load(p.Pulls.OfIssue(number))
	switch intent.(type) {
	case core.Send, core.Verify, core.Approve, core.Visit:
		if tip, _ := p.Repo.Tip(pull.Branch); err == nil && (tip == "" || pull.Ended != "") {
			err = fmt.Errorf("%s has no branch to work on until a build takes it up: %s",
				core.TaskOf(intent), cmp.Or(flags.Command, "ralph build --issues LABEL"))
		}
	}
	return cmp.Or(pull.Branch, project.IssueBranch(number)), err
}

// issueRests does for an issue what the end of a run does, since a build that follows issues may never end.
func (h *host) issueRests(state *core.State, pull project.Pull, failure error) {
	env := h.run.env
	if h.notifier != nil {
		h.notifier.IssueRests(state, pull, failure)
	}
	if err := cmp.Or(env.Pool.ReleaseRefs(), recovery.Expire(env.Project, env.Scope)); err != nil {
		env.Notice("old logs and refs could not be removed: " + err.Error())
	}
}
