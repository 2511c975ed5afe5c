package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"ralph/internal/core"
	"ralph/internal/runner"
	"ralph/internal/text"
)

const (
	notifyTimeout = 10 * time.Second
	// How long a run that is over waits for the events that are left.
	lastCall, hurriedLastCall = 15 * time.Second, 2 * time.Second
)

// A notification is what a notify command reads. Its JSON is part of the contract.
type notification struct {
	Event       string      `json:"event"`
	Message     string      `json:"message"`
	Time        time.Time   `json:"time"`
	Run         string      `json:"run"`
	Plan        string      `json:"plan"`
	Branch      string      `json:"branch"`
	Counts      Counts      `json:"counts"`
	Cost        *float64    `json:"cost_usd"`
	Task        *TaskStatus `json:"task,omitempty"`
	Agent       string      `json:"agent,omitempty"`
	Until       time.Time   `json:"until,omitzero"`
	Result      string      `json:"result,omitempty"`
	PullRequest string      `json:"pull_request,omitempty"`
}

var resultNames = map[core.Result]string{core.Complete: "done", core.Waiting: "waiting", core.Unsuccessful: "failed", core.OverLimit: "limit"}

// notifier runs the notify commands beside the run, so that a slow one holds up
// no work. A nil notifier does nothing.
type notifier struct {
	run       *Run
	told      map[string]core.Standing
	paused    map[string]time.Time // by agent: the start of the last spell that was told of
	limited   bool
	delivered chan struct{} // closed once all that was sent so far has been
	ctx       context.Context
	giveUp    context.CancelFunc
}

// newNotifier returns nil for a command by hand, whose person is looking on.
func (r *Run) newNotifier() *notifier {
	if len(r.cfg.Notify) == 0 || r.rules.Passive || r.trying {
		return nil
	}
	n := &notifier{run: r, told: map[string]core.Standing{}, paused: map[string]time.Time{}, delivered: make(chan struct{})}
	n.ctx, n.giveUp = context.WithCancel(context.Background())
	close(n.delivered)
	for id, it := range r.state.Items {
		if it.Failed { // the run that it failed in has said so
			n.told[id] = r.state.Standing(it)
		}
	}
	return n
}

// look sends what is new. The journal has it by then, so a command may ask ralph for more.
func (n *notifier) look() {
	if n == nil {
		return
	}
	state := n.run.state
	for _, id := range state.Order {
		it := state.Items[id]
		standing := state.Standing(it)
		resting := standing.Status == core.Failed || standing.NeedsPerson()
		// Its reason is complete once it has no step in flight.
		if standing == n.told[id] || !state.Selected(it) || resting && it.Step != "" {
			continue
		}
		n.told[id] = standing
		// A person who took over has no need to be called.
		if resting && standing.Cause != core.Attended && standing.Cause != core.InteractiveMode {
			n.send(aboutTask(StatusOfTask(state, it)))
		}
	}
	for name, pause := range state.Pauses {
		if pause.Ending == core.Limited && pause.Until.After(time.Now()) && !pause.Since.Equal(n.paused[name]) {
			n.paused[name] = pause.Since
			n.send(notification{Event: "paused", Agent: name, Until: pause.Until.UTC(), Message: name + " is at its usage limit until " + pause.Until.Local().Format("Jan 2 15:04")})
		}
	}
	if stop := state.Run.Stop; stop != nil && stop.Cause == core.AtLimit {
		n.limit(stop.Reason)
	}
}

func aboutTask(task TaskStatus) notification {
	reason, _, _ := strings.Cut(task.Reason, "\n")
	if task.State == core.Failed {
		return notification{Event: "task_failed", Task: &task, Message: task.ID + " failed: " + reason}
	}
	return notification{Event: "needs_person", Task: &task, Message: task.ID + " needs you: " + reason}
}

// limit tells of the limit that ends the run, once.
func (n *notifier) limit(reason string) {
	if !n.limited {
		n.limited = true
		n.send(notification{Event: "limit", Message: reason})
	}
}

// finish tells how the run ended, and waits a while for the commands.
func (n *notifier) finish(ctx context.Context, report Report, failure error) {
	if n == nil {
		return
	}
	if report.Result == core.OverLimit {
		n.limit("stopped after " + text.Count(report.Turns, "turn") + ", the limit of --max-iterations")
	}
	counts := report.Status.Counts
	end := notification{
		Event: "run_ended", Result: resultNames[report.Result], PullRequest: report.PullRequest,
		Message: fmt.Sprintf("%s: %d of %s done", n.run.Plan, counts.Done, text.Count(counts.Total, "task")),
	}
	if failure = cmp.Or(failure, report.Push); failure != nil {
		end.Result, end.Message = resultNames[max(report.Result, core.Unsuccessful)], end.Message+"; "+failure.Error()
	} else if report.Stop != nil {
		end.Message += "; " + report.Stop.Reason
	}
	n.send(end)

	defer n.giveUp()
	defer time.AfterFunc(lastCall, n.giveUp).Stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(hurriedLastCall, n.giveUp) })()
	<-n.delivered
}

// send delivers a notification after those before it, and returns at once.
func (n *notifier) send(note notification) {
	r := n.run
	note.Message, note.Time = text.Line(note.Message, 500), time.Now().UTC().Truncate(time.Second)
	note.Run, note.Plan, note.Branch, note.Counts, note.Cost = r.state.Run.ID, r.Plan, r.Branch, CountTasks(r.state), r.state.Run.Usage.Cost
	line, _ := json.Marshal(note) // it is plain data
	earlier, delivered := n.delivered, make(chan struct{})
	n.delivered = delivered
	go func() {
		defer close(delivered)
		<-earlier
		for _, command := range r.cfg.Notify {
			if problem := n.deliver(command, note, string(line)+"\n"); problem != "" {
				r.observer.Notice(fmt.Sprintf("notify: %s did not take the %s event: %s", text.Line(command, 60), note.Event, problem))
			}
		}
	}()
}

func (n *notifier) deliver(command string, note notification, input string) (problem string) {
	result, err := runner.RunCommand(n.ctx, runner.Command{
		ID: "notify-" + rand.Text(), Dir: n.run.Repo.Checkout, Argv: []string{"sh", "-c", command}, Input: input,
		Env: []string{"RALPH_EVENT=" + note.Event, "RALPH_MESSAGE=" + note.Message}, Timeout: notifyTimeout,
	}, nil)
	switch {
	case err != nil && n.ctx.Err() != nil:
		return "the run is over"
	case err != nil:
		return err.Error()
	case result.TimedOut:
		return "it was ended after " + notifyTimeout.String()
	case !result.OK():
		return strings.TrimSpace(fmt.Sprintf("exit %d\n%s", result.Exit, text.Tail(result.Tail, 300)))
	}
	return ""
}
