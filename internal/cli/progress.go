package cli

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"time"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/engine"
	"ralph/internal/text"
	"ralph/internal/view"
)

// progress tells a run's story as it happens, a line at a time.
type progress struct {
	out   *view.Stream
	waits bool
	// divert, if set, may take a notice that would otherwise be printed now.
	divert func(task, words string) (taken bool)

	mu      sync.Mutex
	began   time.Time
	idWidth int
	turns   map[string]time.Time
	told    map[string]core.Standing // the last standing that was announced
	omitted map[string]bool          // the refs that it has named
	stop    core.StopCause
	shaped  bool // it has said what shape the plan has
	rested  bool // it has said how to leave
}

func newProgress(out *view.Stream, waits bool) *progress {
	return &progress{out: out, waits: waits, began: time.Now(), turns: map[string]time.Time{}, told: map[string]core.Standing{}, omitted: map[string]bool{}}
}

func (p *progress) label(task string) string {
	elapsed := int(time.Since(p.began).Seconds())
	return fmt.Sprintf("%2d:%02d %-*s  ", elapsed/60, elapsed%60, p.idWidth, task)
}

func (p *progress) say(task string, st view.Style, format string, args ...any) {
	p.out.HangStyled(p.label(task), view.Dim, st, text.Clean(fmt.Sprintf(format, args...)))
}

// note says what a dashboard would not show by itself, or not for long.
func (p *progress) note(task, format string, args ...any) {
	if p.divert == nil || !p.divert(task, text.Clean(fmt.Sprintf(format, args...))) {
		p.say(task, view.Yellow, format, args...)
	}
}

func (p *progress) Notice(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.note("", "%s", message)
}

// sayAtMost bounds one speech, so that a talkative agent cannot bury the others.
const sayAtMost = 8

func (p *progress) Agent(task string, e agent.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	label := p.label(task)
	lines := strings.FieldsFunc(view.DescribeAgentEvent(e), func(r rune) bool { return r == '\n' })
	if len(lines) > sayAtMost {
		lines = append(lines[:sayAtMost-1], "… (the rest is in its log)")
	}
	for _, line := range lines {
		p.out.Printf("%s%s\n", p.out.Paint(view.Dim, label+"│ "), p.out.Paint(view.AgentStyle(e), text.Line(line, min(400, max(20, p.out.Width()-len(label)-2)))))
	}
}

func (p *progress) Event(s *core.State, event core.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idWidth == 0 || core.TaskOf(event) == "" {
		for _, id := range s.Order {
			p.idWidth = min(16, max(p.idWidth, len(id)))
		}
	}
	it := s.Tasks[core.TaskOf(event)]
	switch e := event.(type) {
	case core.Began:
		if !p.shaped && len(s.Order) > 1 && s.Run.Branch != "" {
			p.say("", view.Plain, "%s", engine.Shape(s))
		}
		p.shaped = true
		p.stepBegan(s, it, e)
	case core.TurnEnded:
		took := time.Since(cmp.Or(p.turns[it.ID], p.began)) // an earlier run may have begun it
		p.say(it.ID, view.Dim, "turn %s: %s", view.DescribeEnding(e.Ending), view.Commas(view.Took(took), view.Spent(e.Usage)))
	case core.Placed:
		if e.Worker != "" && it.Doing() == work.StepTurn {
			p.say(it.ID, view.Dim, "on %s", e.Worker)
		}
	case core.Reviewed:
		how := view.DescribeEnding(e.Ending)
		if e.Ending == work.Finished && e.Objection() == nil {
			how = "passed"
		}
		p.say(it.ID, view.Dim, "review %s: %s", how, view.Commas(view.Took(time.Since(p.turns[it.ID])), view.Spent(e.Usage)))
	case core.Collected:
		if e.PlanEdit {
			p.note(it.ID, "the agent edited the plan; those edits are left out")
		}
		for _, o := range it.LeftOut.Omitted {
			if o.Kind != work.OmittedSubmodule && !p.omitted[o.Ref] { // the task's reason has those
				p.omitted[o.Ref] = true
				p.note(it.ID, "%s", engine.DescribeOmission(o))
			}
		}
	case core.FailureNoted:
		summary, output, _ := strings.Cut(engine.DescribeFailure(&e.Failure), "\n")
		p.say(it.ID, view.Red, "%s", summary)
		if output != "" {
			p.say(it.ID, view.Plain, "%s", output)
		}
	case core.Paused:
		p.note("", "%s", text.Line(e.Reason, 300))
		if s.Run.Stop == nil {
			p.say("", view.Yellow, "%s", engine.PauseOf(s, e.Agent))
		}
	case core.RunStarted:
		for _, pause := range engine.Pauses(s) {
			p.say("", view.Yellow, "%s", pause)
		}
	case core.Resumed:
		p.say("", view.Yellow, "the pause of %s is over", e.Agent)
	case core.SetMode:
		p.say("", view.Yellow, "the mode is now %s", e.Mode)
	case core.Received:
		p.say(it.ID, view.Yellow, "carries on from the work on %s", e.From)
	case core.Send:
		p.say(it.ID, view.Yellow, "sent a turn by hand")
	case core.Approve:
		p.say(it.ID, view.Yellow, "approved")
	case core.Reject:
		delete(p.told, it.ID)
		p.say(it.ID, view.Yellow, "rejected")
	case core.Undo:
		p.say(it.ID, view.Yellow, "to be undone")
	case core.Landed:
		if s.Run.Branch == "" || it.Checkpoint && it.ReadOnly { // nothing was committed
			p.say(it.ID, view.Green, "done: %s (%s)", it.Title, tally(s))
			break
		}
		if it.Mark == work.Open {
			p.say(it.ID, view.Green, "undone by %s: %s (%s)", view.Short(e.Commit), it.Title, tally(s))
			break
		}
		p.say(it.ID, view.Green, "landed %s: %s (%s)", view.Short(e.Commit), it.Title, tally(s))
	}
	if it != nil {
		p.announce(s, it)
	}
	if stop := s.Run.Stop; stop != nil && stop.Cause != p.stop {
		p.stop = stop.Cause
		p.say("", view.Yellow, "%s", describeStop(stop))
	}
}

func (p *progress) stepBegan(s *core.State, it *work.Task, e core.Began) {
	switch e.Kind {
	case work.StepTurn:
		p.turns[it.ID] = time.Now()
		delete(p.told, it.ID)
		if it.Attempts > 1 {
			p.say(it.ID, view.Bold, "attempt %d of %d: %s", it.Attempts, it.Forgiven+s.Run.Rules.MaxAttempts, it.Title)
		} else {
			p.say(it.ID, view.Bold, "started: %s", it.Title)
		}
		if it.Repeats.Afresh {
			p.note(it.ID, "stuck: the same work failed twice in the same way, so this attempt starts fresh")
		}
		if own := s.OwnAgent(it); it.Turn.Agent != own {
			p.note(it.ID, "%s stands in for %s", it.Turn.Agent, own)
		}
	case work.StepTest:
		delete(p.told, it.ID)
		if s.Run.Branch != "" || !it.ReadOnly {
			p.say(it.ID, view.Dim, "checking")
		}
	case work.StepRead:
		p.turns[it.ID] = time.Now()
		p.say(it.ID, view.Dim, "%s is reviewing", e.Agent)
	case work.StepAmend:
		p.say(it.ID, view.Dim, "running the commit hooks")
	}
}

// announce says when a task comes to rest.
func (p *progress) announce(s *core.State, it *work.Task) {
	standing := s.Standing(it)
	if it.Step != nil || standing == p.told[it.ID] || standing.Status != core.Failed && !standing.NeedsPerson() {
		return
	}
	p.told[it.ID] = standing
	task := engine.StatusOfTask(s, it)
	if it.Failure != nil && it.Hold() == nil { // its output has been shown
		task.Reason, _, _ = strings.Cut(task.Reason, "\n")
	}
	switch {
	case standing.Status == core.Failed && it.Attempts == 0:
		p.say(it.ID, view.Red, "failed")
	case standing.Status == core.Failed:
		p.say(it.ID, view.Red, "failed after %s", text.Count(it.Attempts, "attempt"))
	case p.waits && standing.Cause == work.InCheckout:
		p.say(it.ID, view.Yellow, "%s: %s\nIt lands as soon as that is done.", task.Label(), task.Reason)
	case task.Next == "":
		p.say(it.ID, view.Yellow, "%s: %s", task.Label(), task.Reason)
	default:
		p.say(it.ID, view.Yellow, "%s: %s\nNext: %s", task.Label(), task.Reason, task.Next)
	}
}

func (p *progress) Waiting(s *core.State) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var waiting []string
	for _, id := range s.Order {
		if s.Standing(s.Tasks[id]).NeedsPerson() {
			waiting = append(waiting, id)
		}
	}
	p.say("", view.Yellow, "waiting for you on %s", text.Line(strings.Join(waiting, ", "), 100))
	if !p.rested {
		p.rested = true
		p.say("", view.Dim, "Answer from another shell. To leave: Ctrl-C, or ralph run stop")
	}
}

func tally(s *core.State) string {
	counts := engine.CountTasks(s)
	total := ""
	if s.Run.Usage.Cost != nil {
		total = view.Cost(s.Run.Usage) + " in all"
	}
	return view.Commas(fmt.Sprintf("%d/%d done", counts.Done, counts.Total-counts.Skipped), total)
}

func describeStop(stop *core.Stopping) string {
	switch stop.Cause {
	case core.Requested:
		if stop.Reason == engine.AskedToStop {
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
