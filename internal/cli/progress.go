package cli

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/engine"
	"ralph/internal/text"
)

// progress tells a run's story as it happens, a line at a time.
type progress struct {
	out   *stream
	waits bool

	mu      sync.Mutex
	began   time.Time
	idWidth int
	turns   map[string]time.Time
	told    map[string]core.Standing // the last standing that was announced
	stop    core.StopCause
}

func newProgress(out *stream, waits bool) *progress {
	return &progress{out: out, waits: waits, began: time.Now(), turns: map[string]time.Time{}, told: map[string]core.Standing{}}
}

func (p *progress) label(task string) string {
	elapsed := int(time.Since(p.began).Seconds())
	return fmt.Sprintf("%2d:%02d %-*s  ", elapsed/60, elapsed%60, p.idWidth, task)
}

func (p *progress) say(task string, st style, format string, args ...any) {
	p.out.hangStyled(p.label(task), dim, st, text.Clean(fmt.Sprintf(format, args...)))
}

func (p *progress) Notice(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.say("", yellow, "%s", message)
}

// sayAtMost bounds one speech, so that a talkative agent cannot bury the others.
const sayAtMost = 8

func (p *progress) Agent(task string, e agent.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	label := p.label(task)
	lines := strings.FieldsFunc(describeAgentEvent(e), func(r rune) bool { return r == '\n' })
	if len(lines) > sayAtMost {
		lines = append(lines[:sayAtMost-1], "… (the rest is in: ralph logs "+task+")")
	}
	for _, line := range lines {
		p.out.printf("%s%s\n", p.out.paint(dim, label+"│ "), p.out.paint(agentStyle(e), text.Line(line, min(400, max(20, p.out.width()-len(label)-2)))))
	}
}

func describeAgentEvent(e agent.Event) string {
	switch {
	case e.Kind == agent.ToolStart:
		return "[" + e.Tool + "] " + e.Text
	case e.Kind == agent.ToolEnd && e.Text != "":
		return "[failed] " + e.Text
	}
	return e.Text
}

func agentStyle(e agent.Event) style {
	return map[agent.Kind]style{agent.ToolStart: cyan, agent.ToolEnd: dim, agent.Notice: dim}[e.Kind]
}

func (p *progress) Event(s *core.State, event core.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idWidth == 0 || core.TaskOf(event) == "" {
		for _, id := range s.Order {
			p.idWidth = min(16, max(p.idWidth, len(id)))
		}
	}
	it := s.Items[core.TaskOf(event)]
	switch e := event.(type) {
	case core.Began:
		p.stepBegan(s, it, e.Step)
	case core.TurnEnded:
		p.say(it.ID, dim, "turn %s: %s", describeEnding(e.Ending), commas(took(time.Since(p.turns[it.ID])), spent(e.Usage)))
	case core.Collected:
		if e.PlanEdit {
			p.say(it.ID, yellow, "the agent edited the plan; those edits are left out")
		}
	case core.Faulted:
		summary, output, _ := strings.Cut(engine.DescribeFailure(&e.Failure), "\n")
		p.say(it.ID, red, "%s", summary)
		if output != "" {
			p.say(it.ID, plain, "%s", output)
		}
	case core.SetMode:
		p.say("", yellow, "the mode is now %s", e.Mode)
	case core.Landed:
		if it.Mark == core.Open {
			p.say(it.ID, green, "undone by %s: %s (%s)", short(e.Commit), it.Title, tally(s))
			break
		}
		p.say(it.ID, green, "landed %s: %s (%s)", short(e.Commit), it.Title, tally(s))
	}
	if it != nil {
		p.announce(s, it)
	}
	if stop := s.Run.Stop; stop != nil && stop.Cause != p.stop {
		p.stop = stop.Cause
		p.say("", yellow, "%s", describeStop(stop))
	}
}

func (p *progress) stepBegan(s *core.State, it *core.Item, step core.Step) {
	switch step {
	case core.StepTurn:
		p.turns[it.ID] = time.Now()
		delete(p.told, it.ID)
		if it.Attempts > 1 {
			p.say(it.ID, bold, "attempt %d of %d: %s", it.Attempts, it.Forgiven+s.Run.Rules.MaxAttempts, it.Title)
		} else {
			p.say(it.ID, bold, "started: %s", it.Title)
		}
	case core.StepCheck:
		delete(p.told, it.ID)
		p.say(it.ID, dim, "checking")
	}
}

// announce says when a task comes to rest.
func (p *progress) announce(s *core.State, it *core.Item) {
	standing := s.Standing(it)
	if it.Step != "" || standing == p.told[it.ID] || standing.Status != core.Failed && !standing.NeedsPerson() {
		return
	}
	p.told[it.ID] = standing
	task := engine.StatusOfTask(s, it)
	if it.Failure != nil && it.Hold == nil { // its output has been shown
		task.Reason, _, _ = strings.Cut(task.Reason, "\n")
	}
	switch {
	case standing.Status == core.Failed:
		p.say(it.ID, red, "failed after %s", text.Count(it.Attempts, "attempt"))
	case p.waits && standing.Cause == core.Checkout:
		p.say(it.ID, yellow, "%s: %s\nIt lands as soon as that is done.", task.Label(), task.Reason)
	case task.Next == "":
		p.say(it.ID, yellow, "%s: %s", task.Label(), task.Reason)
	default:
		p.say(it.ID, yellow, "%s: %s\nNext: %s", task.Label(), task.Reason, task.Next)
	}
}

func (p *progress) Waiting(s *core.State) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var waiting []string
	for _, id := range s.Order {
		if s.Standing(s.Items[id]).NeedsPerson() {
			waiting = append(waiting, id)
		}
	}
	p.say("", yellow, "waiting for you on %s: see `ralph status` in another shell, or press Ctrl-C to leave", text.Line(strings.Join(waiting, ", "), 100))
}

func tally(s *core.State) string {
	counts := engine.CountTasks(s)
	total := ""
	if s.Run.Usage.Cost != nil {
		total = money(s.Run.Usage.Cost) + " in all"
	}
	return commas(fmt.Sprintf("%d/%d done", counts.Done, counts.Total-counts.Skipped), total)
}

func describeEnding(e core.Ending) string {
	switch e {
	case core.Finished:
		return "ended"
	case core.Limited:
		return "hit a usage limit"
	case core.LoggedOut:
		return "was refused its login"
	case core.Unstartable:
		return "could not start"
	}
	return string(e)
}

func describeStop(stop *core.Stopping) string {
	switch stop.Cause {
	case core.Requested:
		return stop.Reason + ": letting running turns finish (Ctrl-C again ends them at once)"
	case core.Aborted:
		return stop.Reason + ": ending all turns and saving their work"
	case core.BrokenBase:
		return stop.Reason
	}
	reason, _, _ := strings.Cut(stop.Reason, "\n")
	return "starting no more turns: " + reason
}
