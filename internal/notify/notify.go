package notify

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/mask"
	"ralph/internal/project"
	"ralph/internal/runner"
	"ralph/internal/sandbox"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

const (
	notifyTimeout = 10 * time.Second
	// How long a run that is over waits for the events that are left.
	lastCall, hurriedLastCall = 15 * time.Second, 2 * time.Second
)

// A notification is what a notify command reads. Its JSON is part of the contract.
type notification struct {
	Event       string             `json:"event"`   // needs_person, task_failed, paused, limit or run_ended
	Message     string             `json:"message"` // one line
	Time        time.Time          `json:"time"`
	Run         string             `json:"run"`
	Plan        string             `json:"plan"`
	Branch      string             `json:"branch"`
	Counts      status.Counts      `json:"counts"`                 // as in status
	Cost        *float64           `json:"cost_usd"`               // the run's
	Task        *status.TaskStatus `json:"task,omitempty"`         // as in status, for needs_person and task_failed
	Agent       string             `json:"agent,omitempty"`        // for paused
	Until       time.Time          `json:"until,omitzero"`         // for paused
	Result      string             `json:"result,omitempty"`       // for run_ended: done, waiting, failed or limit
	PullRequest string             `json:"pull_request,omitempty"` // for run_ended
}

var resultNames = map[core.Result]string{
	core.Complete: "done", core.Waiting: "waiting", core.Unsuccessful: "failed", core.OverLimit: "limit",
}

// Notifier runs the commands beside a run, so that a slow one holds up no work.
type Notifier struct {
	env       *project.Env
	sandbox   sandbox.Rules
	state     *core.State
	told      map[string]core.Standing
	paused    map[string]time.Time // by agent: the start of the last spell that was told of
	limited   bool
	sending   sync.Mutex
	delivered chan struct{} // closed once all that was sent so far has been
	ctx       context.Context
	giveUp    context.CancelFunc
}

// New returns that of a run with this state. Call Finish afterwards.
func New(env *project.Env, rules sandbox.Rules, state *core.State) *Notifier {
	n := &Notifier{
		env: env, sandbox: rules, state: state, told: map[string]core.Standing{}, paused: map[string]time.Time{},
		delivered: make(chan struct{}),
	}
	n.ctx, n.giveUp = context.WithCancel(context.Background())
	close(n.delivered)
	for id, t := range state.Tasks {
		if t.Failed() { // the run that it failed in has said so
			n.told[id] = state.Standing(t)
		}
	}
	return n
}

// Look sends what is new. The journal has it by then, so a command may ask ralph for more.
func (n *Notifier) Look() {
	state := n.state
	for _, id := range state.Order {
		t := state.Tasks[id]
		standing := state.Standing(t)
		// Its reason is complete once it has no step in flight.
		if standing == n.told[id] || !state.Selected(t) || standing.Rests() && t.Step != nil {
			continue
		}
		n.told[id] = standing
		// A person who took over has no need to be called.
		if standing.Rests() && standing.Cause != core.Attended && standing.Cause != core.InteractiveMode {
			note := aboutTask(status.OfTask(state, t))
			note.Branch = t.Branch
			n.send(note)
		}
	}
	for name, pause := range state.Pauses {
		if pause.Ending == work.Limited && pause.Until.After(time.Now()) && !pause.Since.Equal(n.paused[name]) {
			n.paused[name] = pause.Since
			message := name + " is at its usage limit until " + pause.Until.Local().Format("Jan 2 15:04")
			if pause.Used > 0 {
				message = pause.Reason + ", so it is paused until " + pause.Until.Local().Format("Jan 2 15:04")
			}
			n.send(notification{Event: "paused", Agent: name, Until: pause.Until.UTC(), Message: message})
		}
	}
	if stop := state.Run.Stop; stop != nil && stop.Cause == core.AtLimit {
		n.limit(stop.Reason)
	}
}

func aboutTask(task status.TaskStatus) notification {
	reason, _, _ := strings.Cut(task.Reason, "\n")
	if task.State == core.Failed {
		return notification{Event: "task_failed", Task: &task, Message: task.ID + " failed: " + reason}
	}
	return notification{Event: "needs_person", Task: &task, Message: task.ID + " needs you: " + reason}
}

// limit tells of the limit that ends the run, once.
func (n *Notifier) limit(reason string) {
	if !n.limited {
		n.limited = true
		n.send(notification{Event: "limit", Message: reason})
	}
}

// Finish tells how the run ended, and waits a while for the commands.
func (n *Notifier) Finish(ctx context.Context, pullRequest string, failure error) {
	if n.state.Result() == core.OverLimit {
		n.limit("stopped after " + text.Count(n.state.Run.Turns, "turn") + ", the limit of --max-iterations")
	}
	n.send(aboutEnd(n.state, n.env.Scope.Name(), pullRequest, failure))

	defer n.giveUp()
	defer time.AfterFunc(lastCall, n.giveUp).Stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(hurriedLastCall, n.giveUp) })()
	<-n.delivered
}

// IssueRests tells of an issue that has come to rest, as of a run of its own. The state has only the issue's tasks.
// Any goroutine may call it.
func (n *Notifier) IssueRests(state *core.State, pull project.Pull, failure error) {
	end := aboutEnd(state, project.IssueID(pull.Issue.Number), pull.URL, failure)
	end.Branch = pull.Branch
	n.sendAbout(state, end)
}

func aboutEnd(state *core.State, plan, pullRequest string, failure error) notification {
	result, counts := state.Result(), status.CountTasks(state)
	end := notification{
		Event: "run_ended", Result: resultNames[result], Plan: plan, PullRequest: pullRequest,
		Message: fmt.Sprintf("%s: %d of %s done", plan, counts.Done, text.Count(counts.Total, "task")),
	}
	if failure != nil {
		end.Result, end.Message = resultNames[max(result, core.Unsuccessful)], end.Message+"; "+failure.Error()
	} else if stop := state.Run.Stop; stop != nil {
		end.Message += "; " + stop.Reason
	}
	return end
}

func (n *Notifier) send(note notification) { n.sendAbout(n.state, note) }

// sendAbout delivers a notification after those before it, and returns at once.
func (n *Notifier) sendAbout(state *core.State, note notification) {
	n.sending.Lock()
	defer n.sending.Unlock()
	note.Message, note.Time = text.Line(mask.Text(note.Message), 500), time.Now().UTC().Truncate(time.Second)
	note.Plan, note.Branch = cmp.Or(note.Plan, n.env.Scope.Name()), cmp.Or(note.Branch, n.env.Branch)
	note.Run, note.Counts, note.Cost = state.Run.ID, status.CountTasks(state), state.Run.Usage.Cost
	line, _ := json.Marshal(note) // it is plain data
	earlier, delivered := n.delivered, make(chan struct{})
	n.delivered = delivered
	go func() {
		defer close(delivered)
		<-earlier
		for _, command := range n.env.Config.Notify {
			if problem := n.deliver(command, note, string(mask.JSON(line))+"\n"); problem != "" {
				n.env.Notice(fmt.Sprintf("notify: %s did not take the %s event: %s",
					text.Line(command, 60), note.Event, problem))
			}
		}
	}()
}

func (n *Notifier) deliver(command string, note notification, input string) (problem string) {
	run := runner.Command{
		ID: "notify-" + rand.Text(), Dir: n.env.Repo.Checkout, Argv: []string{"sh", "-c", command}, Input: input,
		Env: []string{"RALPH_EVENT=" + note.Event, "RALPH_MESSAGE=" + note.Message}, Timeout: notifyTimeout,
	}
	if n.env.Config.NotifyIsRepos {
		box, err := n.sandbox.For(agent.Agent{}, run.Dir)
		if err != nil {
			return err.Error()
		}
		run.Sandbox, run.Env = box, append(run.Env, n.sandbox.Removed(false)...)
	}
	result, err := runner.RunCommand(n.ctx, run, nil)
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
