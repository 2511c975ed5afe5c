package status

import (
	"slices"

	"ralph/internal/core"
	"ralph/internal/project"
)

// OfForge reports whether the view is that of issues, and so has no file.
func (v *View) OfForge() bool { return v.Kind() == project.IssuesKind }

// pullsOf returns those of a build of issues, or the one that a plan's last run had to do with.
func pullsOf(v *View, state *core.State) ([]project.Pull, error) {
	if v.OfForge() {
		return v.Pulls.Under(v.Scope)
	}
	if !project.FlagsOf(state).PullRequest {
		return nil, nil
	}
	pull, err := v.Pulls.Load(v.Scope)
	return []project.Pull{pull}, err
}

// buildOfIssue returns the view that would have a task of an issue's, or nil.
func buildOfIssue(p *Reader, task string) *View {
	pull, _ := p.Pulls.Load(p.Pulls.OfIssue(project.IssueOf(task))) // one that cannot be read shows no task
	if pull.Issue.Number == 0 {
		return nil
	}
	return p.Of(p.ScopeOf(project.IssuesKind, project.IssuesName(pull.Issue.Label)))
}

// formerView returns the scope that a task's issue had in earlier versions, if the task was begun there.
func formerView(v *View, task string) *View {
	if !v.OfForge() {
		return nil
	}
	former := v.Of(v.Pulls.OfIssue(project.IssueOf(task)))
	if records, _ := former.history(task, 0); len(records) == 0 {
		return nil
	}
	return former
}

// Link adds to a status what is known of its pull requests, and of the issues behind them.
func (s *Status) Link(pulls ...project.Pull) {
	byIssue := map[int]project.Pull{}
	for _, pull := range pulls {
		byIssue[pull.Issue.Number] = pull
	}
	s.PullRequest = byIssue[0].URL
	for i := range s.Tasks {
		t := &s.Tasks[i]
		pull := byIssue[project.IssueOf(t.ID)]
		if pull.Issue.Number == 0 {
			continue
		}
		t.Issue, t.PullRequest = pull.Issue.URL, pull.URL
		switch {
		case t.State == core.Skipped && pull.Ended != "":
			t.Reason = "its pull request was " + pull.Ended
		case t.State == core.Skipped:
			t.Reason = pull.Issue.Halt()
		}
	}
}

// Links are the task's addresses on a forge.
func (t TaskStatus) Links() []string {
	return slices.DeleteFunc([]string{t.Issue, t.PullRequest}, func(link string) bool { return link == "" })
}
