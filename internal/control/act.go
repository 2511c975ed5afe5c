package control

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/core"
	"ralph/internal/project"
	"ralph/internal/status"
	"ralph/internal/work"
)

// Action is something that a person asks for.
type Action struct {
	Verb status.Verb `json:"action"`
	Task string      `json:"task,omitempty"`
	Text string      `json:"text,omitempty"` // feedback, a turn's message, or an answer
	Mode core.Mode   `json:"mode,omitempty"`

	// Plan and Seen are what was on show. The action is refused if that is out of date.
	Plan string `json:"plan,omitempty"`
	core.Seen
	Releases []string `json:"releases,omitzero"` // likewise, unless nil: the tasks that a switch to auto lets land
}

// Act returns once an action is accepted, with words that confirm it, or refused.
// What it sets going is another process's work, and outlives this one.
func (c Control) Act(ctx context.Context, a Action) (words string, err error) {
	on := core.On{Task: a.Task}
	if a.Task == "" && a.Verb != status.SetMode && a.Verb != status.Start && a.Verb != status.Stop {
		return "", fmt.Errorf("the action %q names no task", a.Verb)
	}
	if err := c.ConfirmPlan(a.Plan); err != nil {
		return "", err
	}
	if a.Task != "" {
		if a.Seen, err = c.bind(a.Task, a.Seen, a.Verb == status.Approve); err != nil {
			return "", err
		}
	}
	switch a.Verb {
	case status.SetMode:
		return c.switchMode(ctx, a.Mode, a.Releases)
	case status.Start:
		return startBuild(c)
	case status.Stop:
		running, err := c.Stop(ctx)
		return c.DescribeStop(running), err
	case status.Approve:
		err := c.setGoing(ctx, core.Approve{On: on, Seen: a.Seen}, "approve --work "+a.Work)
		return a.Task + " is approved, and lands if it passes its checks.", err
	case status.SendTurn:
		text, err := checkMessage(a.Text)
		if err == nil {
			err = c.setGoing(ctx, core.Send{On: on, Text: text}, "turn send", text)
		}
		return a.Task + " gets a turn with your message.", err
	case status.Reject:
		if err := c.Tell(ctx, core.Reject{On: on, Seen: a.Seen, Feedback: a.Text}); err != nil {
			return "", err
		}
		return c.confirm(a.Task, "goes back to its agent.")
	case status.Retry:
		if err := c.Retry(ctx, core.Retry{On: on, Seen: a.Seen, Message: a.Text}); err != nil {
			return "", err
		}
		return c.confirm(a.Task, "will be tried again.")
	}
	return "", fmt.Errorf("there is no action %q", a.Verb)
}

// setGoing hands an intent to the running build or, with none, to the command
// that does the same, in the background. Args follow the task.
func (c Control) setGoing(ctx context.Context, intent core.Intent, command string, args ...string) error {
	if err := c.admit(intent); err != nil {
		return err
	}
	return c.sendOr(ctx, intent, func() error {
		_, err := c.Detach(c.CommandLine(command, core.TaskOf(intent), args...)...)
		return err
	})
}

// CommandLine returns the arguments with which ralph runs a command on a task of this view.
func (c Control) CommandLine(command, task string, args ...string) []string {
	line := append([]string{"-C", c.Repo.Checkout}, strings.Fields(command)...)
	if !c.IsJob() && !c.OfForge() && c.Kind() != project.FilesKind {
		line = append(line, "--plan", c.Path)
	}
	if tag := c.TagOf(c.Scope); tag != "" {
		line = append(line, "--tag", tag)
	}
	if c.IsJob() {
		task = project.OnlyJob(task)
	}
	return slices.Concat(line, []string{"--", task}, args)
}

func (c Control) switchMode(ctx context.Context, mode core.Mode, agreed []string) (string, error) {
	if mode != core.Interactive && mode != core.Auto {
		return "", fmt.Errorf("there is no mode %q; it is interactive or auto", mode)
	}
	now, err := c.Now()
	if err != nil { // a mistyped plan must not seem to be switched
		return "", err
	}
	held := now.HeldByMode()
	unasked := func(id string) bool { return !slices.Contains(agreed, id) }
	if mode == core.Auto && agreed != nil && slices.ContainsFunc(held, unasked) {
		return "", fmt.Errorf("what waits %w. %s", core.ErrStale, status.DescribeRelease(held))
	}
	switch err := c.Tell(ctx, core.SetMode{Mode: mode}); {
	case err != nil:
		return "", err
	case mode == core.Interactive:
		return "Nothing in " + c.Path + " starts or lands without you.", nil
	case !c.Running():
		return "No build is running. Next: " + c.Resume(), nil
	}
	return "The build carries on by itself.", nil
}

// DescribeStop puts the result of Stop in words.
func (c Control) DescribeStop(running bool) string {
	if running {
		return "The build of " + c.Path + " will finish its running turns and exit."
	}
	return "No build of " + c.Path + " is running."
}

// NoBuild starts the words that say that what was asked waits for a build.
const NoBuild = " No build is running"

// confirm says that a task is due another turn, in words that follow its id, and what will start that.
func (c Control) confirm(id, words string) (string, error) {
	now, t, err := c.Find(id)
	if err != nil {
		return "", err
	}
	switch task := status.OfTask(now.State, t); {
	case task.Blocked != nil && task.Next != "":
		words += " It is " + task.Label() + ". Next: " + task.Next
	case c.IsJob():
		words += " Watch it: ralph logs " + id + " -f"
	case !c.Running():
		words += NoBuild + ", so it waits. Next: " + c.Resume()
	case t.Mark == work.Open && !t.Occupied && !now.Schedules(t):
		words += " What is running now will not start it, so it waits. Next: " + c.Resume()
	}
	return id + " " + words, nil
}

// AskedToStop is the reason for a stop that came by Stop, and not by a signal.
const AskedToStop = "asked to stop"

// Stop asks a running build to finish its turns and exit, and reports whether
// there was one.
func (c Control) Stop(ctx context.Context) (running bool, err error) {
	if err := c.RefuseInTurn(); err != nil {
		return false, err
	}
	running = true
	err = c.sendOr(ctx, core.Stopping{Cause: core.Requested, Reason: AskedToStop}, func() error {
		running = false
		return nil
	})
	return running, err
}
