package pulls

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"ralph/internal/core"
	"ralph/internal/forge"
	"ralph/internal/project"
	"ralph/internal/text"
	"ralph/internal/work"
)

// issueSize bounds what is kept of an issue's text, and of its comments.
const issueSize = 64 << 10

// issue is one that has the label, or had it.
type issue struct {
	*Request
	listed forge.Issue // zero if it is not

	news      bool      // it is due a visit
	changed   time.Time // when there last was news, by our clock
	again     time.Time // if set, there is news then
	ciRead    time.Time
	pullSeen  time.Time // the pull request's time of change
	gist      string    // of its tasks, at the last visit
	moved     bool      // they have, since they were last at rest
	chosen    bool      // its branch has been settled, in this process
	ready     bool      // that branch is this ralph's, and is here
	problem   error     // what the last visit failed with
	unsettled bool      // the forge's times are in seconds, so one more visit follows each change
}

func (i *issue) number() int { return i.pull.Issue.Number }

// note takes in news from outside.
func (i *issue) note() { i.news, i.unsettled, i.changed = true, true, time.Now() }

// isFree reports whether the issue could be taken, and has not been.
func (i *issue) isFree() bool {
	p := i.pull
	return p.Branch == "" && p.Issue.Halt() == "" && p.Issue.Blockers == "" && len(p.Tasks) > 0
}

// list takes in what the list says, which is enough to show the issue and never to work on it.
func (i *issue) list() {
	var blockers []string
	for _, b := range i.listed.Blockers {
		blockers = append(blockers, fmt.Sprint(b.Repo, "#", b.Number))
	}
	if i.pull.Issue.Blockers = strings.Join(blockers, ", "); len(i.pull.Tasks) == 0 {
		i.addIssueTask()
	}
}

// read takes in the label and the text. An order stands only if the label is a
// writer's, and nobody else has changed the text or reopened the issue since.
func (i *issue) read(ctx context.Context) error {
	s, known := i.site, &i.pull.Issue
	l, err := s.forge.Labelling(ctx, i.number(), known.Label)
	if errors.Is(err, forge.ErrNotFound) || err == nil && !l.Issue.Open { // the list may be older
		known.Refused = "the forge does not say who labelled it"
		return i.leave(ctx)
	} else if err != nil {
		return err
	}
	// Edits cannot reach frozen text. But until work begins, the present text names the blockers.
	frozen := l.At.Equal(known.Labelled)
	if frozen && (i.pull.Branch != "" || text.Head(l.Issue.Body, issueSize) == known.Body) {
		l.Edits = nil
	}
	refused, err := refusal(ctx, s.writers(), l, frozen)
	if err == nil && refused == "" && !frozen {
		err = i.freeze(ctx, l)
	}
	if err != nil {
		return err
	}
	if refused != "" && refused != known.Refused {
		s.Tell(fmt.Sprintf("#%d is not taken, as %s: %s", i.number(), refused, known.URL))
	}
	known.Refused, known.Gone, known.Left, known.Seen = refused, "", time.Time{}, i.listed.Updated
	return nil
}

const notAWriter = "it was labelled by someone with no write access"

func refusal(ctx context.Context, w writers, l forge.Labelling, labelChecked bool) (string, error) {
	if !labelChecked {
		if can, err := w.has(ctx, l.By); err != nil || !can {
			return notAWriter, err
		}
	}
	if l.Reopened != nil { // Gitea lets an author undo a writer's closing
		if can, err := w.has(ctx, l.Reopened.By); err != nil || !can {
			return "someone with no write access has reopened it since it was labelled", err
		}
	}
	for _, edit := range l.Edits {
		switch can, err := w.has(ctx, edit.By); {
		case err != nil:
			return "", err
		case !can && edit.Assumed:
			return "it has changed since it was labelled, and the forge does not say whether its text has", nil
		case !can:
			return "someone with no write access has edited it since it was labelled", nil
		}
	}
	return "", nil
}

// freeze keeps the text that a new label stands for. Other text is another task; the same gets new attempts.
func (i *issue) freeze(ctx context.Context, l forge.Labelling) error {
	comments, err := i.site.forge.Comments(ctx, i.number())
	if err != nil {
		return err
	}
	var said []string
	for w := i.site.writers(); len(comments) > 0 && !comments[0].Created.After(l.At); comments = comments[1:] {
		if trusted, err := w.wrote(ctx, comments[0]); err != nil {
			return err
		} else if trusted {
			said = append(said, comments[0].Author+": "+text.Head(comments[0].Body, commentSize))
		}
	}
	known := &i.pull.Issue
	title, body := text.Line(l.Issue.Title, 200), text.Head(l.Issue.Body, issueSize)
	differs := known.Labelled.IsZero() || title != known.Title || body != known.Body
	known.Title, known.Body, known.Comments = title, body, text.Tail(strings.Join(said, "\n\n"), issueSize)
	known.Labelled, known.Retry, known.AfterMerge = l.At, true, 0
	if i.pull.Ended, i.chosen, i.ready = "", false, false; differs {
		i.addIssueTask()
	}
	return nil
}

// addIssueTask makes the issue's text a task, in the place of any that has not landed.
func (r *Request) addIssueTask() {
	p := &r.pull
	if p.Branch == "" { // none has been begun
		p.Tasks, p.Issue.Versions = nil, 0
	}
	for i, t := range p.Tasks {
		if t.Cause == project.FromIssue && t.Mark == "" {
			p.Tasks[i].Mark = work.Skipped
		}
	}
	id := project.IssueID(p.Issue.Number)
	if p.Issue.Versions++; p.Issue.Versions > 1 {
		id += fmt.Sprint("-v", p.Issue.Versions)
	}
	p.Tasks = append(p.Tasks, project.PullTask{
		ID: id, Cause: project.FromIssue, Title: p.Issue.Title, Body: p.Issue.Body, Gate: r.site.env.Gate(),
	})
}

const wasClosed = "the issue was closed"

// leave notes why the issue is not listed, unless the list has only missed it.
func (i *issue) leave(ctx context.Context) error {
	known := &i.pull.Issue
	switch now, err := i.site.forge.Issue(ctx, known.Number); {
	case errors.Is(err, forge.ErrNotFound), err == nil && !now.Open:
		known.Gone = wasClosed
	case err != nil:
		return err
	case !now.Has(known.Label):
		known.Gone = "its label was removed"
	}
	return nil
}

// tasksIn returns the ids of the issue's tasks in a run.
func (i *issue) tasksIn(run *core.State) []string {
	return slices.DeleteFunc(slices.Clone(run.Order), func(id string) bool { return project.IssueOf(id) != i.number() })
}

func (i *issue) gistIn(run *core.State) string { return gistOf(run, i.tasksIn(run)) }

// partOf returns a run's state with only the issue's tasks, as they are once the run has read its source again.
func (i *issue) partOf(run *core.State) *core.State {
	state := run.Clone()
	state.Order, state.Usage = i.tasksIn(run), work.Usage{}
	change, _ := state.Replan(project.DefineIssues(i.site.env.Project, []project.Pull{i.pull}, state.History()))
	state.Apply(change)
	for _, id := range slices.Sorted(maps.Keys(run.Tasks)) {
		if project.IssueOf(id) == i.number() {
			state.Usage = state.Usage.Plus(run.Tasks[id].Usage)
		}
	}
	state.Run.Usage = state.Usage
	return state
}

// isWindingDown reports whether the issue has been halted, and the run has yet to stop and save its work.
func (i *issue) isWindingDown(run *core.State) bool {
	goesOn := func(id string) bool { return run.Tasks[id].Mark == work.Open || run.Tasks[id].Step != nil }
	p := i.pull
	return p.Branch != "" && p.Ended == "" && p.Issue.Halt() != "" && slices.ContainsFunc(i.tasksIn(run), goesOn)
}

// owesFollowUp reports whether a person has asked for more than the merged pull request has.
func (i *issue) owesFollowUp(run *core.State) bool {
	return i.pull.Ended == "merged" && slices.ContainsFunc(i.pull.Tasks, func(t project.PullTask) bool {
		return t.Cause == project.FromPerson && (&look{state: run}).isOpen(t)
	})
}

// startAfterMerge has the next look choose a new branch for the follow-ups.
func (i *issue) startAfterMerge() {
	known := &i.pull.Issue
	known.AfterMerge, known.Gone, known.Refused, known.Left = known.Told, "", "", time.Time{}
	i.pull.Ended, i.chosen, i.ready = "", false, false
}

// needsNoLabel reports whether the work is a follow-up after a merge, which has mostly closed the issue.
func (i *issue) needsNoLabel() bool { return i.pull.Issue.AfterMerge != 0 && i.pull.Ended == "" }

// look is that of an issue that is this ralph's.
func (i *issue) look(ctx context.Context, run *core.State, last bool) error {
	if p := i.pull; !i.chosen && p.Ended == "" && p.Issue.Halt() == "" {
		if err := i.choose(ctx, project.IssueBranch(i.number())); err != nil {
			return err
		}
		i.chosen = true
	}
	l := look{Request: i.Request, state: i.partOf(run), last: last}
	if err := l.run(ctx); err != nil {
		return err
	}
	i.ready = i.pull.Ended == "" && i.pull.Issue.Halt() == ""
	i.soon = i.soon || i.needsNoLabel() && len(l.asking(true)) > 0 // no list shows the answer
	return nil
}
