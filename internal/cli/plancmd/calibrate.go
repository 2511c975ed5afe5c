package plancmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/app"
	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/cli/launch"
	"ralph/internal/cli/show"
	"ralph/internal/control"
	"ralph/internal/core"
	"ralph/internal/plan"
	"ralph/internal/planning"
	"ralph/internal/project"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

var calibrations = []string{planning.Intention, planning.Technical, planning.Improve}

// Calibrate is `ralph calibrate`.
func Calibrate(inv *command.Invocation) *cobra.Command {
	choices := append(slices.Clone(calibrations), "all")
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "calibrate [" + strings.Join(choices, "|") + "]",
		Short: "Have an agent judge finished work, and propose corrective tasks",
		Long: `Have read-only agents judge a plan's finished work, and report with evidence.

  intention   the diffs against their tasks and stories
  technical   the diffs against the project's standards
  improve     the turn logs, for waste and for changes to prompts
  all         those three at once (the default)

The standards are AGENTS.md, CLAUDE.md, CONTRIBUTING.md and the like. It covers
the last 40 tasks, and saves its report as .ralph/logs/calibration-ID.md.
Findings do not change the exit code.

--apply runs the agents again, and they may not say the same. To take exactly
the tasks that you have read, copy their boxes from the report into the plan.`,
		Example:   "  ralph calibrate\n  ralph calibrate intention --milestone mvp --apply",
		ValidArgs: choices,
	})
	pickMode := inv.WithModes(cmd, "calibrate")
	pickPlan := inv.WithMilestone(cmd)
	command.AgentFlags(cmd)
	file := cmd.Flags().String("plan", "", "the plan `FILE` (default: that of the current or last build)")
	apply := cmd.Flags().Bool("apply", false, "add the corrective tasks to the plan")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		inv.Headless = inv.Headless || inv.JSON
		picked, err := pickMode("calibrate")
		if err != nil {
			return err
		}
		c := calibration{inv: inv, kinds: calibrations, prompt: picked.Prompt, apply: *apply}
		kind := cmp.Or(command.Optional(args), "all")
		if !slices.Contains(choices, kind) {
			return exit.Usagef("there is no calibration %q%s; choose %s", kind, text.Suggest(kind, choices), text.Or(choices...))
		}
		if kind != "all" {
			c.kinds = []string{kind}
		}
		path, err := pickPlan(*file)
		if err != nil {
			return err
		}
		if c.view, err = inv.View(path); err != nil {
			return err
		}
		c.flags = project.Flags{Config: command.Overrides(cmd.Flags()), Command: inv.SameCommand(cmd, args)}
		return c.run(cmd.Context())
	}
	return cmd
}

type calibration struct {
	inv    *command.Invocation
	view   *status.View
	kinds  []string
	prompt string // with KIND for the kind
	flags  project.Flags
	apply  bool
}

func (c calibration) run(ctx context.Context) error {
	evidence, err := evidenceOf(ctx, c.view)
	if err != nil {
		return err
	}
	if c.apply && evidence.Loop {
		return fmt.Errorf("the last build was a loop over %s, which has no plan for --apply to add to", c.view.Path)
	}
	var tasks []app.FileTask
	for _, kind := range c.kinds {
		if evidence.Serves(kind) {
			tasks = append(tasks, app.FileTask{
				ID: kind, Title: "Calibrate " + kind, Kind: "calibrate",
				Prompt: strings.Replace(c.prompt, "KIND", kind, 1), ReadOnly: true,
				Brief: func(brief work.Prompt) { evidence.Brief(brief, kind) },
			})
		}
	}
	if tasks == nil {
		return fmt.Errorf("%s has no finished work to judge.\nFirst run: %s", c.view.Path, c.view.Resume())
	}
	run, err := app.OnFiles(c.inv.Project.Project, "calibration of "+c.view.Path, c.flags, tasks...)
	if err != nil {
		return err
	}
	report, err := launch.Execute(ctx, c.inv, run, "Calibrating "+c.view.Path, launch.Look{})
	if err != nil {
		return err
	}
	account, drafts := c.read(report)
	next := "ralph status"
	if account != "" {
		next, err = c.present(ctx, report.ID, account, planning.Fresh(drafts, evidence.Tasks))
	}
	if len(tasks) == 1 {
		account = launch.LastWords(report)
	}
	return launch.ConcludeOnFiles(c.inv, report, account, err, next)
}

// read returns the agents' answers as one report, and the tasks that they propose.
func (c calibration) read(report app.Report) (account string, drafts []plan.Draft) {
	for _, task := range report.Status.Tasks {
		if task.State != core.Done {
			continue
		}
		answer := strings.TrimSpace(text.Clean(report.Last[task.ID].Text))
		body := cmp.Or(answer, "The agent gave no answer.")
		account += fmt.Sprintf("\n# Calibration of %s: %s\n\n%s\n", c.view.Path, task.ID, body)
		found, err := planning.Corrections(answer)
		if err != nil {
			c.inv.Warn(fmt.Sprintf("the %s report's %v", task.ID, err))
		}
		drafts = append(drafts, found...)
	}
	for _, title := range report.Suggested {
		drafts = append(drafts, plan.Draft{Title: title, Needs: []string{}})
	}
	return strings.TrimPrefix(account, "\n"), drafts
}

// present shows and saves the report, lists or adds its tasks, and returns the next command.
func (c calibration) present(ctx context.Context, id, account string, drafts []plan.Draft) (next string, err error) {
	out := c.inv.Progress()
	if !c.inv.Headless {
		out.Printf("\n")
		out.Hang("", strings.TrimSpace(account))
	}
	saved, err := c.inv.Project.SaveLog("calibration-"+id+".md", account)
	if err == nil {
		show.List(out, "The report is saved", []string{c.inv.FromHere(saved)})
	}
	var lines []string
	for _, draft := range drafts {
		if !c.apply {
			lines = append(lines, draft.Title)
		} else if id, failure := control.Of(c.view).Add(ctx, draft); failure == nil {
			lines = append(lines, id+": "+draft.Title)
		} else {
			err = errors.Join(err, failure)
		}
	}
	switch {
	case lines == nil:
		out.Printf("\nNo new corrective tasks.\n")
		return "ralph status", err
	case c.apply:
		show.List(out, "Added to "+c.view.Path, lines)
		return c.view.Resume(), err
	}
	show.List(out, "Corrective tasks, not added", lines)
	return c.flags.Command + " --apply", err
}
