package show

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"ralph/internal/agent"
	"ralph/internal/control"
	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Progress prints what a run does as it happens, a line at a time.
type Progress struct {
	out   *render.Stream
	waits bool
	// Divert, if set, may take a notice that would otherwise be printed now, after label.
	Divert func(task, label, words string) (taken bool)

	mu      sync.Mutex
	began   time.Time
	idWidth int
	turns   map[string]time.Time
	told    map[string]core.Standing // the last standing that was announced
	omitted map[string]bool          // the refs that it has named
	stop    core.StopCause

	saidShape, saidHowToLeave bool
}

// NewProgress starts the clock. Waits says that the run stays when only a person can move it on.
func NewProgress(out *render.Stream, waits bool) *Progress {
	return &Progress{
		out: out, waits: waits, began: time.Now(),
		turns: map[string]time.Time{}, told: map[string]core.Standing{}, omitted: map[string]bool{},
	}
}

func (p *Progress) label(task string) string {
	elapsed := int(time.Since(p.began).Seconds())
	return fmt.Sprintf("%2d:%02d %-*s  ", elapsed/60, elapsed%60, p.idWidth, task)
}

func (p *Progress) say(task string, st render.Style, format string, args ...any) {
	p.out.HangStyled(p.label(task), render.Dim, st, text.Clean(fmt.Sprintf(format, args...)))
}

// note says what a dashboard would not show by itself, or not for long.
func (p *Progress) note(task, format string, args ...any) {
	if p.Divert == nil || !p.Divert(task, p.label(task), text.Clean(fmt.Sprintf(format, args...))) {
		p.say(task, render.Yellow, format, args...)
	}
}

// Notice prints a message about the whole run.
func (p *Progress) Notice(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.note("", "%s", message)
}

// sayAtMost bounds one speech, so that a talkative agent cannot bury the others.
const sayAtMost = 8

// Agent prints what an agent says and does.
func (p *Progress) Agent(task string, e agent.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	label := p.label(task)
	lines := strings.FieldsFunc(render.DescribeAgentEvent(e), func(r rune) bool { return r == '\n' })
	if len(lines) > sayAtMost {
		lines = append(lines[:sayAtMost-1], "… (the rest is in its log)")
	}
	margin := p.out.Paint(render.Dim, label+"│ ")
	room := min(400, max(20, p.out.Width()-len(label)-2))
	for _, line := range lines {
		p.out.Printf("%s%s\n", margin, p.out.Paint(render.AgentStyle(e), text.Line(line, room)))
	}
}

// Event prints what has happened, and what follows from it.
func (p *Progress) Event(s *core.State, event core.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idWidth = min(16, max(p.idWidth, len(core.TaskOf(event))))
	if core.TaskOf(event) == "" || !p.saidShape {
		for _, id := range s.Order {
			p.idWidth = min(16, max(p.idWidth, len(id)))
		}
	}
	t := s.Tasks[core.TaskOf(event)]
	p.printEvent(s, t, event)
	if t != nil && !t.IsTry() {
		p.announce(s, t)
	}
	if stop := s.Run.Stop; stop != nil && stop.Cause != p.stop {
		p.stop = stop.Cause
		p.say("", render.Yellow, "%s", describeStop(stop))
	}
}

// printEvent has a case for each event that is worth a line.
func (p *Progress) printEvent(s *core.State, t *work.Task, event core.Event) {
	switch e := event.(type) {
	case core.Began:
		if !p.saidShape && len(s.Order) > 1 && s.Run.Branch != "" && t.Branch == "" {
			p.say("", render.Plain, "%s", status.Shape(s))
		}
		p.saidShape = true
		p.stepBegan(s, t, e)
	case core.TurnEnded:
		took := time.Since(cmp.Or(p.turns[t.ID], p.began)) // an earlier run may have begun it
		p.say(t.ID, render.Dim, "turn %s: %s", render.DescribeEnding(e.Ending), tookAndSpent(took, e.Usage))
	case core.TriesBegan, core.Picked, core.Joined:
		p.say(t.ID, render.Bold, "%s", status.DescribeEffort(e))
	case core.Placed:
		if e.Worker != "" && t.Doing() == work.StepTurn {
			p.say(t.ID, render.Dim, "on %s", e.Worker)
		}
	case core.VerdictGiven:
		p.reviewed(t.ID, e.Verdict)
	case core.Collected:
		if e.PlanEdit {
			p.note(t.ID, "the agent edited the plan; those edits are left out")
		}
		for _, o := range t.LeftOut.Omitted {
			if o.Kind != work.OmittedSubmodule && !p.omitted[o.Ref] { // the task's reason has those
				p.omitted[o.Ref] = true
				p.note(t.ID, "%s", status.DescribeOmission(o))
			}
		}
	case core.StepAbandoned:
		if why, _, _ := strings.Cut(e.Error, "\n"); why != "" && t.BrokeOn != "" {
			p.say(t.ID, render.Dim, "waits, since work that is still being checked may be the cause of this: %s", why)
		}
	case core.FailureNoted:
		summary, output, _ := strings.Cut(status.DescribeFailure(&e.Failure), "\n")
		p.say(t.ID, render.Red, "%s", summary)
		if output != "" {
			p.say(t.ID, render.Plain, "%s", output)
		}
	case core.Paused:
		p.note("", "%s", text.Line(e.Reason, 300))
		if s.Run.Stop == nil {
			p.say("", render.Yellow, "%s", status.PauseOf(s, e.Agent))
		}
	case core.RunStarted:
		for _, pause := range status.Pauses(s) {
			p.say("", render.Yellow, "%s", pause)
		}
	case core.Resumed:
		p.say("", render.Yellow, "the pause of %s is over", e.Agent)
	case core.SetMode:
		p.say("", render.Yellow, "the mode is now %s", e.Mode)
	case core.Received:
		p.say(t.ID, render.Yellow, "carries on from the work on %s", e.From)
	case core.Send:
		p.say(t.ID, render.Yellow, "sent a turn by hand")
	case core.Note:
		p.say(t.ID, render.Yellow, "told: %s", text.Line(e.Text, 200))
	case core.Approve:
		p.say(t.ID, render.Yellow, "approved")
	case core.Reject:
		delete(p.told, t.ID)
		p.say(t.ID, render.Yellow, "rejected")
	case core.Undo:
		p.say(t.ID, render.Yellow, "to be undone")
	case core.Landed:
		p.say(t.ID, render.Green, "%s: %s (%s)", describeLanding(s, t, e.Commit), t.Title, tally(s))
		if task := status.OfTask(s, t); task.Evidence != nil && *task.Evidence != work.NotCode {
			p.say(t.ID, render.Dim, "%s", strings.Join(append([]string{task.DescribeEvidence()}, task.Doubts...), "\n"))
		}
	}
}

func (p *Progress) stepBegan(s *core.State, t *work.Task, e core.Began) {
	switch e.Kind {
	case work.StepTurn:
		p.turns[t.ID] = time.Now()
		delete(p.told, t.ID)
		if t.Attempts > 1 {
			p.say(t.ID, render.Bold, "attempt %d of %d: %s", t.Attempts, t.Forgiven+s.Run.Rules.MaxAttempts, t.Title)
		} else {
			p.say(t.ID, render.Bold, "started: %s", t.Title)
		}
		var under []string
		for _, basis := range slices.Backward(t.Early.On) {
			under = append(under, basis.Task)
		}
		if under != nil {
			p.say(t.ID, render.Dim, "on top of work that is still being checked: %s", strings.Join(under, ", "))
		}
		if t.Repeats.Afresh {
			p.note(t.ID, "stuck: the same work failed twice in the same way, so this attempt starts fresh")
		}
		switch own, by := s.OwnAgent(t), t.Turn.Author(); {
		case by.Agent != own:
			p.note(t.ID, "%s stands in for %s", by.Agent, own)
		case t.Attempts > 1 && slices.ContainsFunc(t.Tried, func(earlier work.Tried) bool { return earlier.Author != by }):
			p.note(t.ID, "escalated to %s", by)
		}
	case work.StepTest:
		delete(p.told, t.ID)
		if s.Run.Branch != "" || !t.ReadOnly {
			p.say(t.ID, render.Dim, "checking")
		}
	case work.StepRead:
		p.turns[t.ID] = time.Now()
		p.say(t.ID, render.Dim, "%s is reviewing", e.Agent)
	case work.StepAmend:
		p.say(t.ID, render.Dim, "running the commit hooks")
	}
}

// announce says when a task comes to rest.
func (p *Progress) announce(s *core.State, t *work.Task) {
	standing := s.Standing(t)
	rests := t.Step == nil && (standing.Status == core.Failed || standing.NeedsPerson())
	if !rests || standing == p.told[t.ID] {
		return
	}
	p.told[t.ID] = standing
	task := status.OfTask(s, t)
	if t.Failure != nil && t.Hold() == nil { // its output has been shown
		task.Reason, _, _ = strings.Cut(task.Reason, "\n")
	}
	switch {
	case standing.Status == core.Failed && t.Judging() && !t.ReadOnly: // by an error, which spent no attempt
		p.say(t.ID, render.Red, "failed, as its work could not be judged or landed")
	case standing.Status == core.Failed && t.Attempts == 0:
		p.say(t.ID, render.Red, "failed")
	case standing.Status == core.Failed:
		p.say(t.ID, render.Red, "failed after %s", text.Count(t.Attempts, "attempt"))
	case p.waits && standing.Cause == work.InCheckout:
		p.say(t.ID, render.Yellow, "%s: %s\nIt lands as soon as that is done.", task.Label(), task.Reason)
	case task.Next == "":
		p.say(t.ID, render.Yellow, "%s: %s", task.Label(), task.Reason)
	default:
		p.say(t.ID, render.Yellow, "%s: %s\nNext: %s", task.Label(), task.Reason, task.Next)
	}
}

// Waiting says which tasks need a person.
func (p *Progress) Waiting(s *core.State) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var waiting []string
	for _, id := range s.Order {
		if s.Standing(s.Tasks[id]).NeedsPerson() {
			waiting = append(waiting, id)
		}
	}
	p.say("", render.Yellow, "waiting for you on %s", text.Line(strings.Join(waiting, ", "), 100))
	if !p.saidHowToLeave {
		p.saidHowToLeave = true
		p.say("", render.Dim, "In another shell: ralph review. To leave: Ctrl-C, or ralph run stop")
	}
}

func tally(s *core.State) string {
	counts := status.CountTasks(s)
	total := ""
	if s.Run.Usage.Cost != nil {
		total = render.Cost(s.Run.Usage) + " in all"
	}
	return render.Commas(fmt.Sprintf("%d/%d done", counts.Done, counts.Total-counts.Skipped), total)
}

func describeLanding(s *core.State, t *work.Task, commit string) string {
	switch {
	case s.Run.Branch == "" || t.Checkpoint && t.ReadOnly: // nothing was committed
		return "done"
	case t.Mark == work.Open:
		return "undone by " + render.Short(commit)
	}
	return "landed " + render.Short(commit)
}

func describeStop(stop *core.Stopping) string {
	switch stop.Cause {
	case core.Requested:
		if stop.Reason == control.AskedToStop {
			return stop.Reason + ": letting running turns finish"
		}
		return stop.Reason + ": letting running turns finish (Ctrl-C again ends them at once)"
	case core.Aborted:
		return stop.Reason + ": ending all turns and saving their work"
	case core.BrokenBase:
		return stop.Reason
	}
	reason, _, _ := strings.Cut(stop.Reason, "\n")
	return "starting no more turns: " + reason
}

// reviewed tells of a verdict that an agent gave.
func (p *Progress) reviewed(task string, v work.Verdict) {
	if v.Turn == nil {
		return
	}
	took := time.Since(p.turns[task])
	how := render.DescribeEnding(v.Turn.Ending)
	if v.Unread {
		how = "gave no verdict that could be read"
	} else if v.Decision == work.Pass {
		how = "passed"
	}
	p.say(task, render.Dim, "review %s: %s", how, tookAndSpent(took, v.Turn.Usage))
}

func tookAndSpent(took time.Duration, usage work.Usage) string {
	return render.Commas(render.Took(took), render.Spent(usage))
}
