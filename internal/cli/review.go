package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/project"
	"ralph/internal/render"
	"ralph/internal/source/planfile"
	"ralph/internal/status"
	"ralph/internal/text"
)

func reviewCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "review [PLAN]",
		Short: "Go through all that waits for you, one key for each",
		Long: `Go through the tasks and jobs that wait for you. Each shows why, its evidence,
and its diff or question, and takes one key:

  a  approve the version on show
  t  tell it something
  R  retry a failure
  d  show the whole diff, in $PAGER
  e  edit its changed files, in $VISUAL or $EDITOR
  o  take over, with a shell in its workspace
  n  skip to the next
  q  quit

Then ralph offers to carry on with the build. With no terminal, it lists them.`,
	})
	return onPlan(inv, cmd, func(view *status.View, file string) error {
		r := review{inv: inv, view: view, bare: file == ""}
		plan, waiting, err := r.look()
		if err != nil || inv.JSON || !inv.AtTerminal() {
			result := map[string]any{"plan": plan.Plan, "tasks": waiting}
			return reply(inv, result, err, func() { r.list(plan, waiting) })
		}
		return r.goThrough(cmd.Context())
	})
}

// review is one pass over what waits for a person.
type review struct {
	inv  *command.Invocation
	view *status.View
	bare bool // no plan was named, so jobs and the last goal count too
}

func (r review) look() (plan status.Status, waiting []status.TaskStatus, err error) {
	if plan, err = r.view.Status(); r.bare && errors.Is(err, planfile.ErrNoPlan) {
		err = nil
	}
	waiting = append([]status.TaskStatus{}, plan.Waiting()...)
	if err != nil || !r.bare {
		return plan, waiting, err
	}
	jobs, err := r.view.WaitingJobs()
	goal, goalErr := r.view.OpenGoal()
	return plan, slices.Concat(waiting, jobs, goal.Waiting()), cmp.Or(err, goalErr)
}

// resume returns the command that carries on with the last goal or else the plan, or "" if neither can go on.
func (r review) resume(plan status.Status) string {
	if goal, _ := r.view.OpenGoal(); r.bare && goal.Resumable() { // look has met any error
		return goal.Resume
	} else if plan.Buildable() {
		return plan.Resume
	}
	return ""
}

func (r review) list(plan status.Status, waiting []status.TaskStatus) {
	out := r.inv.Out
	for _, task := range waiting {
		showWhy(out, task)
		out.Printf("Next: %s\n\n", text.Clean(task.Next))
	}
	if len(waiting) == 0 {
		out.Printf("Nothing waits for you.\n")
		if next := cmp.Or(r.resume(plan), plan.Next()); next != "" {
			r.inv.SayNext(next)
		}
	}
}

// goThrough looks afresh after each decision, since a running build may add to what waits.
func (r review) goThrough(ctx context.Context) error {
	for seen := map[string]bool{}; ; {
		plan, waiting, err := r.look()
		if err != nil {
			return err
		}
		var left []string
		for i, task := range waiting {
			if i >= len(plan.Waiting()) {
				task.ID = project.OnlyJob(task.ID)
			}
			if !seen[task.ID] {
				left = append(left, task.ID)
			}
		}
		if len(left) == 0 {
			return r.conclude(plan, waiting)
		}
		item := reviewItem{inv: r.inv, view: r.view, id: project.TaskID(left[0])}
		item.number, item.of = len(seen)+1, len(seen)+len(left)
		if !slices.ContainsFunc(plan.Tasks, func(t status.TaskStatus) bool { return t.ID == left[0] }) {
			if item.view, err = r.view.Holding("", left[0]); err != nil {
				return err
			}
		}
		seen[left[0]] = true
		if quit, err := item.decide(ctx); err != nil {
			return err
		} else if quit {
			if plan, _, err = r.look(); err == nil && plan.Next() != "" {
				r.inv.SayNext(plan.Next())
			}
			return err
		}
	}
}

// conclude offers to carry on with the build.
func (r review) conclude(plan status.Status, waiting []status.TaskStatus) error {
	out := r.inv.Out
	out.Printf("\n")
	out.Hang("", cmp.Or(status.DescribeWaiting(waiting), "Nothing waits for you."))
	switch resume := r.resume(plan); {
	case plan.Running:
		out.Printf("The build is running.\n")
	case resume != "":
		r.inv.SayNext(resume)
		if r.inv.Key(out.Paint(render.Bold, "Carry on with the build?")+" [y]es  [n]o", "yn") == 'y' {
			return r.become(resume)
		}
	case len(waiting) == 0:
		r.inv.SayNext(cmp.Or(plan.Next(), status.GoalCommand))
	}
	return nil
}

// become replaces this process with a command line of ralph's, as if the person had typed it.
func (r review) become(line string) error {
	self, err := os.Executable()
	if err := errors.Join(err, os.Chdir(r.view.Repo.Checkout)); err != nil {
		return err
	}
	r.inv.Close()
	argv := []string{"sh", "-c", `exec "$0"` + strings.TrimPrefix(line, "ralph"), self}
	return exit.With(exit.Failed, syscall.Exec("/bin/sh", argv, os.Environ()))
}
