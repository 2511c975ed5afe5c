package status

import (
	"slices"

	"ralph/internal/core"
	"ralph/internal/project"
)

// A build of issues has no task of its own. Each issue has a scope, and the build's view shows them together.

// For returns the view that can show and steer one of the tasks that this one lists.
func (v *View) For(task string) *View {
	if number := project.IssueOf(task); number != 0 && v.Kind() == project.IssuesKind {
		return v.Of(v.Pulls.OfIssue(number))
	}
	return v
}

// OfForge reports whether the view is that of issues, or of one, and so has no file.
func (v *View) OfForge() bool { return v.Kind() == project.IssuesKind || v.Kind() == project.IssueKind }

// EachIssue visits nothing unless the view is that of a build of issues.
func (v *View) EachIssue(visit func(*View) error) error {
	if v.Kind() != project.IssuesKind {
		return nil
	}
	pulls, err := v.Pulls.Under(v.Scope)
	for _, pull := range pulls {
		if err == nil && !pull.Issue.LongGone() {
			err = visit(v.Of(v.Pulls.OfIssue(pull.Issue.Number)))
		}
	}
	return err
}

// pullOf returns the zero Pull unless the scope's last run had to do with one.
func pullOf(v *View, state *core.State) (project.Pull, error) {
	if v.Kind() != project.IssueKind && !project.FlagsOf(state).PullRequest {
		return project.Pull{}, nil
	}
	return v.Pulls.Load(v.Scope)
}

// Link adds to a status what is known of its pull request, and of the issue behind that.
func (s *Status) Link(pull project.Pull) {
	s.PullRequest = pull.URL
	issue := pull.Issue
	if issue.Number == 0 {
		return
	}
	for i := range s.Tasks {
		t := &s.Tasks[i]
		t.Issue, t.PullRequest = issue.URL, pull.URL
		switch {
		case t.State == core.Skipped && pull.Ended != "":
			t.Reason = "its pull request was " + pull.Ended
		case t.State == core.Skipped:
			t.Reason = issue.Halt()
		case t.State == core.Ready && pull.Branch == "" && issue.Blockers != "":
			t.State, t.Blocked, t.Cause = core.Blocked, new(core.ByDependency), new(core.Upstream)
			t.Reason = "needs " + issue.Blockers
		}
	}
}

// Links are the task's addresses on a forge.
func (t TaskStatus) Links() []string {
	return slices.DeleteFunc([]string{t.Issue, t.PullRequest}, func(link string) bool { return link == "" })
}

func (s *Status) add(issue Status) {
	s.Cost, s.Reviews = sumCosts(s.Cost, issue.Cost), sumCosts(s.Reviews, issue.Reviews)
	s.Estimate, s.Partial = s.Estimate || issue.Estimate, s.Partial || issue.Partial
	s.Counts = s.Counts.plus(issue.Counts)
	s.Tasks = append(s.Tasks, issue.Tasks...)
	if len(s.Paused) == 0 {
		s.Paused = issue.Paused
	}
}

func (o *Overview) add(issue Overview) {
	o.Status.add(issue.Status)
	o.Tasks = append(o.Tasks, issue.Tasks...)
	o.Spans = append(o.Spans, issue.Spans...)
	o.Tokens += issue.Tokens
	o.Panes = o.Panes || issue.Panes
	o.Left = nil
}

func (c Counts) plus(d Counts) Counts {
	return Counts{c.Total + d.Total, c.Done + d.Done, c.Skipped + d.Skipped, c.Failed + d.Failed}
}

// addIssues takes in every issue of a build of issues, even one that is long gone, which a past build worked on.
func (t *timeline) addIssues(v *View) error {
	if v.Kind() != project.IssuesKind {
		return nil
	}
	pulls, err := v.Pulls.Under(v.Scope)
	for _, pull := range pulls {
		issue, err := settled(v.Of(v.Pulls.OfIssue(pull.Issue.Number)))
		if err != nil {
			return err
		}
		t.addIssue(issue)
	}
	return err
}

// addIssue counts each of an issue's runs towards the last build that began before it.
func (t *timeline) addIssue(issue timeline) {
	t.issues = append(t.issues, issue)
	for i := range t.builds {
		b := &t.builds[i]
		var counts Counts // as of its last run in this build
		for _, run := range issue.builds {
			inLaterBuild := i+1 < len(t.builds) && !run.Started.Before(t.builds[i+1].Started)
			if run.Started.Before(b.Started) || inLaterBuild {
				continue
			}
			counts = run.Counts
			b.runs = slices.Concat(b.runs, run.runs)
			b.Turns += run.Turns
			b.Landed += run.Landed
			b.Tokens += run.Tokens
			b.Cost = sumCosts(b.Cost, run.Cost)
		}
		b.Counts = b.Counts.plus(counts)
	}
}
