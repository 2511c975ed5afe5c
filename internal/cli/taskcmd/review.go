package taskcmd

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/project"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

// Review is `ralph review`.
func Review(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "review [PLAN]",
		Short: "Go through all that waits for you, one key for each",
		Long: `Go through the tasks and jobs that wait for you. Each shows why, its evidence,
and its diff or question, and takes one key:

  a  approve the version on show, unless it has failed
  t  tell it something
  R  retry a failure
  d  show the whole diff, in $PAGER
  e  edit its changed files, in $VISUAL or $EDITOR
  o  take over, with a shell in its workspace
  n  skip to the next
  q  quit

Then ralph offers to carry on with the build. With no terminal, it lists them.`,
	})
	return command.OnPlan(inv, cmd, func(view *status.View, file string) error {
		r := review{inv: inv, view: view, bare: file == ""}
		plan, waiting, err := r.look()
		if err != nil || inv.JSON || !inv.AtTerminal() {
			result := map[string]any{"plan": plan.Plan, "tasks": waiting}
			return inv.Reply(result, err, func() { r.list(plan, waiting) })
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

// look returns the plan and all that waits: its tasks first, then jobs and the last goal.
func (r review) look() (plan status.Status, waiting []status.TaskStatus, err error) {
	plan, err = r.view.Status()
	if r.bare && errors.Is(err, status.ErrNoPlan) {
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
	goal, _ := r.view.OpenGoal() // look has met any error
	if r.bare && goal.Resumable() {
		return goal.Resume
	}
	if plan.Buildable() {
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
	shown := map[string]bool{}
	for {
		plan, waiting, err := r.look()
		if err != nil {
			return err
		}
		left := slices.DeleteFunc(namesOf(plan, waiting), func(name string) bool { return shown[name] })
		if len(left) == 0 {
			return r.conclude(plan, waiting)
		}
		name := left[0]
		view, err := r.viewOf(plan, name)
		if err != nil {
			return err
		}
		item := reviewItem{inv: r.inv, view: view, id: project.TaskID(name)}
		item.number, item.of = len(shown)+1, len(shown)+len(left)
		shown[name] = true
		quit, err := item.decide(ctx)
		if err != nil {
			return err
		}
		if quit {
			return r.leave()
		}
	}
}

// namesOf names what waits, so that no job is taken for a plan's task with the same id.
func namesOf(plan status.Status, waiting []status.TaskStatus) (names []string) {
	inPlan := len(plan.Waiting())
	for _, task := range waiting[:inPlan] {
		names = append(names, task.ID)
	}
	for _, task := range waiting[inPlan:] {
		names = append(names, project.OnlyJob(task.ID))
	}
	return names
}

func (r review) viewOf(plan status.Status, name string) (*status.View, error) {
	if slices.ContainsFunc(plan.Tasks, func(t status.TaskStatus) bool { return t.ID == name }) {
		return r.view, nil
	}
	return r.view.Holding("", name)
}

// leave ends a review that the person has quit.
func (r review) leave() error {
	plan, _, err := r.look()
	if err == nil && plan.Next() != "" {
		r.inv.SayNext(plan.Next())
	}
	return err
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
	if err != nil {
		return err
	}
	if err := os.Chdir(r.view.Repo.Checkout); err != nil {
		return err
	}
	r.inv.Close()
	argv := text.Unquote(line)
	argv[0] = self
	return exit.With(exit.Failed, syscall.Exec(self, argv, os.Environ()))
}
