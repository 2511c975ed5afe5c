package pulls

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"ralph/internal/core"
	"ralph/internal/forge"
	"ralph/internal/project"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

// The bounds on the parts of a body.
const (
	changesSize  = 16 << 10
	accountSize  = 1000 // of one commit
	templateSize = 8 << 10
)

// propose opens the pull request once the branch has a commit of its own, and keeps its text up to date.
func (l *look) propose(ctx context.Context) error {
	s, p := l.site, &l.pull
	if l.tip != l.theirs || s.contains(l.base, l.tip) {
		return nil
	}
	commits, err := l.commits()
	if err != nil {
		return err
	}
	if l.adopt(commits); !l.knowsItsTasks() {
		return nil
	}
	w := wording{l}
	proposal := forge.Proposal{
		Key: l.key(), Head: l.head(p.Branch), Base: p.Base,
		Title: w.title(commits), Body: w.body(commits), Draft: w.isDraft(),
	}
	return l.post("pull-request", fmt.Sprint(proposal), func() error {
		byPerson := p.Title != "" && l.theirTitle != p.Title
		if byPerson {
			proposal.Title = l.theirTitle
		}
		pr, err := s.forge.PutPullRequest(ctx, proposal)
		if err != nil {
			return err
		}
		if p.Number == 0 {
			s.Tell("opened " + pr.URL)
		}
		if l.take(pr); !byPerson {
			p.Title = pr.Title
		}
		p.Ready = !proposal.Draft
		return nil
	})
}

// knowsItsTasks is false for the moment between the adding of a task and the run's seeing it.
func (l *look) knowsItsTasks() bool {
	return l.last || !slices.ContainsFunc(l.pull.Tasks, func(t project.PullTask) bool {
		known := l.state.Tasks[t.ID]
		return known == nil || t.Mark == work.Done && known.Mark != work.Done
	})
}

// adopt takes an issue's task for done if its commit came with the branch, from a build that had it before.
func (l *look) adopt(commits []ownCommit) {
	for i, t := range l.pull.Tasks {
		known := l.state.Tasks[t.ID]
		if t.Cause.IsAsked() && t.Mark == "" && known != nil && known.Commit() == "" &&
			slices.ContainsFunc(commits, func(c ownCommit) bool { return c.task == t.ID }) {
			l.pull.Tasks[i].Mark = work.Done
		}
	}
}

// followsUp reports whether a task came from the pull request itself, and so is not what it is for.
func (r *Request) followsUp(id string) bool {
	return slices.ContainsFunc(r.pull.Tasks, func(t project.PullTask) bool {
		return t.ID == id && !t.Cause.IsAsked()
	})
}

// wording is the part of a look that says what the pull request is.
type wording struct{ *look }

// isDraft does not flicker with the tasks that follow a review, nor with the final checks after those.
func (l wording) isDraft() bool {
	return slices.ContainsFunc(l.state.Order, func(id string) bool {
		t := l.state.Tasks[id]
		return t.Mark == work.Open && !l.followsUp(id) && (id != work.FinalChecks || t.Failed() || !l.pull.Ready)
	})
}

func (l wording) title(commits []ownCommit) string {
	if issue := l.pull.Issue; issue.Number != 0 && issue.AfterMerge == 0 {
		return issue.Title
	}
	var subjects []string
	for _, c := range commits {
		if c.task != "" && len(c.Parents) == 1 && !l.followsUp(c.task) {
			subjects = append(subjects, c.Subject)
		}
	}
	switch all := strings.Join(subjects, "; "); {
	case len(subjects) == 0:
		return commits[0].Subject
	case len(subjects) == 1 || len(all) <= 72:
		return all
	}
	return text.Line(subjects[0], 80) + ", and " + text.Count(len(subjects)-1, "more change")
}

var afterAccount = text.Regexp(`(?m)^(Checks that passed:|No check was run\.|Ralph-Task: )`)

func (l wording) body(commits []ownCommit) string {
	var parts []string
	if issue := l.pull.Issue; issue.AfterMerge != 0 {
		parts = append(parts, fmt.Sprintf("Follows up #%d", issue.Number))
	} else if issue.Number != 0 {
		parts = append(parts, fmt.Sprintf("Closes #%d", issue.Number))
	}
	changes, omitted := "", 0
	for _, c := range commits {
		entry := fmt.Sprintf("- %.7s %s\n", c.ID, forge.Inert(c.Subject, 300))
		if account := text.Line(afterAccount().Split(c.Body, 2)[0], accountSize); account != "" && c.task != "" {
			entry += "\n  " + forge.Inert(account, 2*accountSize) + "\n"
		}
		if omitted > 0 || len(changes)+len(entry) > changesSize {
			omitted++
		} else if len(c.Parents) == 1 {
			changes += entry
		}
	}
	if omitted > 0 {
		changes += "- and " + text.Count(omitted, "more commit") + "\n"
	}
	parts = append(parts, "## What changed\n\n"+changes, "## Tasks\n\n"+l.site.Account(l.status(commits)))
	if template := l.template(); template != "" {
		parts = append(parts, "---\n\n"+template)
	}
	return strings.Join(parts, "\n\n")
}

// status leaves out the tasks that earlier pull requests have done, and the merges that needed nobody.
func (l wording) status(commits []ownCommit) status.Status {
	all := status.Of(l.state, l.scope, nil)
	own := status.Status{Estimate: all.Estimate, Partial: all.Partial}
	var cost, reviews work.Usage
	for _, task := range all.Tasks {
		t := l.state.Tasks[task.ID]
		here := slices.ContainsFunc(commits, func(c ownCommit) bool { return c.task == task.ID })
		followsUp := l.followsUp(task.ID)
		if followsUp && t.Turn == nil && !rests(l.state, t) || !followsUp && t.Mark == work.Done && !here {
			continue
		}
		own.Tasks, cost, reviews = append(own.Tasks, task), cost.Plus(t.Usage), reviews.Plus(t.Reviews)
		switch own.Counts.Total++; task.State {
		case core.Done:
			own.Counts.Done++
		case core.Skipped:
			own.Counts.Skipped++
		case core.Failed:
			own.Counts.Failed++
		}
	}
	if own.Cost, own.Reviews = cost.Cost, reviews.Cost; !l.settled(l.state) && l.last {
		own.Stopped = all.Stopped
	}
	return own
}

// template comes from the base, where no agent can have changed it.
func (l wording) template() string {
	repo := l.site.env.Repo
	for _, dir := range []string{".github", ".gitea", ".forgejo", ".", "docs"} {
		entries, _ := fs.ReadDir(repo.Files(l.base), dir) // most are not there
		for _, entry := range entries {
			if strings.EqualFold(entry.Name(), "pull_request_template.md") {
				data, _ := repo.ReadFile(l.base, path.Join(dir, entry.Name()))
				template, _ := text.Decode(data)
				return strings.TrimSpace(text.Head(template, templateSize))
			}
		}
	}
	return ""
}

// showProgress keeps an issue's one comment up to date.
func (l *look) showProgress(ctx context.Context) error {
	p, issue := l.pull, l.pull.Issue
	if issue.Number == 0 {
		return nil
	}
	again := "remove the label " + forge.Inert(issue.Label, 100) + " and add it again"
	var own *work.Task
	for _, t := range p.Tasks {
		if t.Cause.IsAsked() {
			own = l.state.Tasks[t.ID]
		}
	}
	var words string
	switch {
	case p.Ended == "merged":
		words = "ralph's pull request was merged."
	case p.Ended != "":
		words = "ralph's pull request was closed. For a new one, " + again + "."
	case issue.Gone != "":
		words = "ralph has stopped, as " + issue.Gone + ". Its work is kept."
	case issue.Refused != "":
		words = "ralph does not work on this, as " + forge.Inert(issue.Refused, 300) +
			". Someone with write access can read it, then " + again + "."
	case own == nil || own.Mark == work.Open && !rests(l.state, own):
		words = "ralph is working on this, on the branch `" + p.Branch + "`."
	case own.Asks():
		words = "ralph waits for the answer to a question below."
	case l.gaveUp(own):
		words = "ralph could not finish this, and keeps its work. For another try, " + again + ".\n\n" +
			explained(status.OfTask(l.state, own))
	case own.Mark == work.Open:
		words = "ralph waits for a person.\n\n" + explained(status.OfTask(l.state, own))
	case p.Number == 0:
		words = "ralph has done this, on the branch `" + p.Branch + "`, and has yet to open a pull request."
	default:
		words = "ralph has opened a pull request."
	}
	if p.URL != "" {
		words += "\n\nPull request: " + p.URL
	}
	if cost := l.state.Usage.Cost; cost != nil {
		words += fmt.Sprintf("\n\nCost so far: $%.2f", *cost)
	}
	return l.comment(ctx, issue.Number, "progress", words)
}
