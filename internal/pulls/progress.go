package pulls

import (
	"context"
	"fmt"

	"ralph/internal/core"
	"ralph/internal/forge/markdown"
	"ralph/internal/project"
	"ralph/internal/status"
	"ralph/internal/work"
)

// showProgress keeps an issue's one comment up to date.
func (l *look) showProgress(ctx context.Context) error {
	p := l.pull
	if p.Issue.Number == 0 {
		return nil
	}
	words := progressOf(l.state, p)
	if p.URL != "" {
		words += "\n\nPull request: " + p.URL
	}
	if cost := l.state.Usage.Cost; cost != nil {
		words += fmt.Sprintf("\n\nCost so far: $%.2f", *cost)
	}
	return l.comment(ctx, p.Issue.Number, "progress", words)
}

func progressOf(state *core.State, p project.Pull) string {
	var latest *work.Task // of those that were asked for
	for _, t := range p.Tasks {
		if t.Cause.IsAsked() {
			latest = state.Tasks[t.ID]
		}
	}
	relabel := "remove the label " + markdown.Inert(p.Issue.Label, 100) + " and add it again"
	switch {
	case p.Ended == project.Merged:
		return "ralph's pull request was merged."
	case p.Ended != "":
		return "ralph's pull request was closed. For a new one, " + relabel + "."
	case p.Issue.Gone != "":
		return "ralph has stopped, as " + p.Issue.Gone + ". Its work is kept."
	case p.Issue.Refused != "":
		return "ralph does not work on this, as " + markdown.Inert(p.Issue.Refused, 300) +
			". Someone with write access can read it, then " + relabel + "."
	case latest == nil || latest.Mark == work.Open && !rests(state, latest):
		return "ralph is working on this, on the branch `" + p.Branch + "`."
	case latest.Asks():
		return "ralph waits for the answer to a question below."
	case gaveUp(state, latest):
		return "ralph could not finish this, and keeps its work. For another try, " + relabel + ".\n\n" +
			explained(status.OfTask(state, latest))
	case latest.Mark == work.Open:
		return "ralph waits for a person.\n\n" + explained(status.OfTask(state, latest))
	case p.Number == 0:
		return "ralph has done this, on the branch `" + p.Branch + "`, and has yet to open a pull request."
	}
	return "ralph has opened a pull request."
}
