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

	news        bool      // it is due a visit
	changed     time.Time // when there last was news, by our clock
	again       time.Time // if set, there is news then
	ciRead      time.Time
	pullSeen    time.Time // the pull request's time of change
	summary     string    // of its tasks, at the last visit
	moved       bool      // its tasks have changed since they were last at rest
	chosen      bool      // its branch has been settled, in this process
	ready       bool      // that branch is this ralph's, and is here
	problem     error     // what the last visit failed with
	justChanged bool      // the forge's times are in seconds, so one more visit follows each change
	settles     time.Time // that visit counts only from then on
}

func (i *issue) number() int { return i.pull.Issue.Number }

// isBegun reports whether a branch has been chosen for the issue.
func (i *issue) isBegun() bool { return i.pull.Branch != "" }

func (i *issue) hasBranch() bool {
	tip, _ := i.site.env.Repo.Tip(i.pull.Branch) // a visit says what is wrong
	return tip != ""
}

// noteChange takes in that the issue or its pull request has changed on the forge.
func (i *issue) noteChange() {
	i.news, i.justChanged = true, true
	i.changed = time.Now()
}

// reset has the next look choose a branch anew.
func (i *issue) reset() {
	i.pull.Ended = ""
	i.chosen, i.ready = false, false
}

// isFree reports whether the issue could be taken, and has not been.
func (i *issue) isFree() bool {
	p := i.pull
	return !i.isBegun() && p.Issue.Halt() == "" && p.Issue.Blockers == "" && len(p.Tasks) > 0
}

// readListed takes in what the list says, which is enough to show the issue and never to work on it.
func (i *issue) readListed() {
	var blockers []string
	for _, b := range i.listed.Blockers {
		blockers = append(blockers, fmt.Sprint(b.Repo, "#", b.Number))
	}
	i.pull.Issue.Blockers = strings.Join(blockers, ", ")
	if len(i.pull.Tasks) == 0 {
		i.addIssueTask()
	}
}

// readLabel takes in the label and the text. An order stands only if the label is a
// writer's, and nobody else has changed the text or reopened the issue since.
func (i *issue) readLabel(ctx context.Context) error {
	s, known := i.site, &i.pull.Issue
	l, err := s.forge.Labelling(ctx, i.number(), known.Label)
	if errors.Is(err, forge.ErrNotFound) || err == nil && !l.Issue.Open { // the list may be older
		known.Refused = "the forge does not say who labelled it"
		return i.readAbsence(ctx)
	} else if err != nil {
		return err
	}
	// Edits cannot reach frozen text. But until work begins, the present text names the blockers.
	frozen := l.At.Equal(known.Labelled)
	if frozen && (i.isBegun() || text.Head(l.Issue.Body, issueSize) == known.Body) {
		l.Edits = nil
	}
	refused, err := s.writers().refusal(ctx, l, frozen)
	if err == nil && refused == "" && !frozen {
		err = i.freeze(ctx, l)
	}
	if err != nil {
		return err
	}
	if refused != "" && refused != known.Refused {
		s.Tell(fmt.Sprintf("#%d is not taken, as %s: %s", i.number(), refused, known.URL))
	}
	known.Refused = refused
	known.Gone, known.Left = "", time.Time{}
	known.Seen = i.listed.Updated
	return nil
}

// freeze keeps the text that a new label stands for. Other text is another task; the same gets new attempts.
func (i *issue) freeze(ctx context.Context, l forge.Labelling) error {
	comments, err := i.site.forge.Comments(ctx, i.number())
	if err != nil {
		return err
	}
	var said []string
	writers := i.site.writers()
	for _, c := range comments {
		if c.Created.After(l.At) {
			break
		}
		trusted, err := writers.wrote(ctx, c)
		if err != nil {
			return err
		}
		if trusted {
			said = append(said, c.Author+": "+text.Head(c.Body, commentSize))
		}
	}
	known := &i.pull.Issue
	title, body := text.Line(l.Issue.Title, 200), text.Head(l.Issue.Body, issueSize)
	differs := known.Labelled.IsZero() || title != known.Title || body != known.Body
	known.Title, known.Body = title, body
	known.Comments = text.Tail(strings.Join(said, "\n\n"), issueSize)
	known.Labelled = l.At
	known.Retry = true
	known.AfterMerge = 0
	i.reset()
	if differs {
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
	p.Issue.Versions++
	if p.Issue.Versions > 1 {
		id += fmt.Sprint("-v", p.Issue.Versions)
	}
	p.Tasks = append(p.Tasks, project.PullTask{
		ID: id, Cause: project.FromIssue, Title: p.Issue.Title, Body: p.Issue.Body, Gate: r.site.env.Gate(),
	})
}

const wasClosed = "the issue was closed"

// readAbsence notes why the issue is not listed, unless the list has only missed it.
func (i *issue) readAbsence(ctx context.Context) error {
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

func (i *issue) summaryIn(run *core.State) string { return summarize(run, i.tasksIn(run)) }

// partOf returns a run's state with only the issue's tasks, as they are once the run has read its source again.
func (i *issue) partOf(run *core.State) *core.State {
	state := run.Clone()
	state.Order = i.tasksIn(run)
	change, _ := state.Replan(project.DefineIssues(i.site.env.Project, []project.Pull{i.pull}, state.History()))
	state.Apply(change)
	state.Usage = usageOf(run, i.number())
	state.Run.Usage = state.Usage
	return state
}

// usageOf adds up all the tasks that an issue has had. A task's usage includes that of its tries.
func usageOf(run *core.State, issue int) (usage work.Usage) {
	for _, id := range slices.Sorted(maps.Keys(run.Tasks)) {
		if t := run.Tasks[id]; project.IssueOf(id) == issue && !t.IsTry() {
			usage = usage.Plus(t.Usage)
		}
	}
	return usage
}

// isWindingDown reports whether the issue has been halted, and the run has yet to stop and save its work.
func (i *issue) isWindingDown(run *core.State) bool {
	goesOn := func(id string) bool { return run.Tasks[id].Mark == work.Open || run.Tasks[id].Step != nil }
	return i.isBegun() && i.pull.Ended == "" && i.pull.Issue.Halt() != "" && slices.ContainsFunc(i.tasksIn(run), goesOn)
}

// owesFollowUp reports whether a person has asked for more than the merged pull request has.
func (i *issue) owesFollowUp(run *core.State) bool {
	return i.pull.Ended == project.Merged && slices.ContainsFunc(i.pull.Tasks, func(t project.PullTask) bool {
		return t.Cause == project.FromPerson && isOpen(run, t)
	})
}

// startAfterMerge has the next look choose a new branch for the follow-ups.
func (i *issue) startAfterMerge() {
	known := &i.pull.Issue
	known.AfterMerge = known.Told
	known.Refused = ""
	known.Gone, known.Left = "", time.Time{}
	i.reset()
}

// needsNoLabel reports whether the work is a follow-up after a merge, which has mostly closed the issue.
func (i *issue) needsNoLabel() bool { return i.pull.Issue.AfterMerge != 0 && i.pull.Ended == "" }

// look is that of an issue that is this ralph's.
func (i *issue) look(ctx context.Context, run *core.State, last bool) error {
	if !i.chosen && !i.pull.IsHalted() {
		if err := i.choose(ctx, project.IssueBranch(i.number())); err != nil {
			return err
		}
		i.chosen = true
	}
	l := look{Request: i.Request, state: i.partOf(run), last: last}
	if err := l.run(ctx); err != nil {
		return err
	}
	i.ready = !i.pull.IsHalted()
	if i.needsNoLabel() && len(l.asking(true)) > 0 { // no list shows the answer
		i.lookAgain = true
	}
	return nil
}
