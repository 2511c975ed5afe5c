package pulls

import (
	"context"
	"errors"
	"fmt"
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
	gist      string    // of its journal, at the last visit
	chosen    bool      // its branch has been settled, in this process
	wants     bool      // it has work for a run
	running   *child
	idleRuns  int   // in a row, that took no step
	problem   error // what the last visit or run failed with
	unsettled bool  // the forge's times are in seconds, so one more visit follows each change
}

func (i *issue) number() int { return i.pull.Issue.Number }

// note takes in news from outside.
func (i *issue) note() { i.news, i.unsettled, i.changed = true, true, time.Now() }

// isFree reports whether the issue could be taken, and has not been.
func (i *issue) isFree() bool {
	p := i.pull
	return p.Branch == "" && p.Issue.Halt() == "" && p.Issue.Blockers == "" && len(p.Tasks) > 0 && i.problem == nil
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
	if known.Labelled, known.Retry, i.pull.Ended, i.chosen = l.At, true, "", false; differs {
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

// whyGone returns "" for an issue that a list has only missed.
func (i *issue) whyGone(ctx context.Context) (string, error) {
	known := i.Pull().Issue
	switch now, err := i.site.forge.Issue(ctx, known.Number); {
	case errors.Is(err, forge.ErrNotFound), err == nil && !now.Open:
		return wasClosed, nil
	case err != nil || now.Has(known.Label):
		return "", err
	}
	return "its label was removed", nil
}

func (i *issue) leave(ctx context.Context) error {
	why, err := i.whyGone(ctx)
	if why != "" {
		i.pull.Issue.Gone = why
	}
	return err
}

// load returns the issue's state as a run would find it, and whether that differs from the journal's.
func (i *issue) load() (state *core.State, differs bool, err error) {
	if state, err = i.site.env.Load(i.scope); err != nil {
		return nil, false, err
	}
	if state.Live() {
		state.Apply(core.RunEnded{})
	}
	state.Mode, state.Run.Rules.Passive = core.Auto, false
	change, differs := state.Replan(i.site.env.DefinePull(i.pull, state.History()))
	state.Apply(change)
	return state, differs, nil
}

// look is that of an issue that is this ralph's, and has no run.
func (i *issue) look(ctx context.Context) error {
	if p := i.pull; !i.chosen && p.Ended == "" && p.Issue.Halt() == "" {
		if err := i.choose(ctx, "ralph/"+project.IssueID(i.number())); err != nil {
			return err
		}
		i.chosen = true
	}
	state, _, err := i.load()
	if err != nil {
		return err
	}
	// As with a plan, the next build takes up what a fault of this machine has stopped.
	resumes := !i.looked && state.Run.Stop != nil && state.Run.Stop.Cause == core.Fault && state.Result() != core.Complete
	l := look{Request: i.Request, state: state}
	if err := l.run(ctx); err != nil {
		return err
	}
	state, differs, err := i.load()
	if err != nil {
		return err
	}
	hasWorkspace := func(id string) bool { return state.Tasks[id].Workspace != nil }
	i.gist = gistOf(state)
	i.wants = resumes || l.unsent || !i.settled(state) || differs && slices.ContainsFunc(state.Order, hasWorkspace)
	if !i.wants && !l.knowsItsTasks() { // it has found the work on the branch
		return i.look(ctx)
	}
	return nil
}
