package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ralph/internal/app"
	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/cli/launch"
	"ralph/internal/cli/show"
	"ralph/internal/project"
	"ralph/internal/recovery"
	"ralph/internal/text"
)

type buildOptions struct {
	project.Flags
	dryRun, wait, detach, pushWork bool
	goal                           string
	yes                            bool
	prompt                         string // a file: run the classic loop, and no plan
	look                           launch.Look
}

func buildCmd(inv *command.Invocation) *cobra.Command {
	var opts buildOptions
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "build [PLAN]",
		Short: "Build a goal or a plan, one verified commit for each task",
		Long: `Work through a plan. Each ready task goes to a fresh agent in its own workspace.
ralph runs the checks itself, and lands the work only if they pass.

With --goal, an agent first writes the plan, and you are asked before it is built.

On a terminal it shows the dashboard of "ralph watch"; --plain, a pipe or
TERM=dumb gives lines. When only a person can move things on, it waits on a
terminal, and otherwise exits 3.

The first Ctrl-C lets running turns finish; the second ends them at once. The
work is kept either way, and the same command carries on.`,
		Example: `  ralph build --goal "Add a login page"
  ralph build
  ralph build --dry-run
  ralph build --issues ralph --follow
  ralph build docs/login.md --branch login --verify 'make test' -j 4`,
	})
	pickMode := inv.WithModes(cmd, "build")
	pickPlan := inv.WithMilestone(cmd)
	flags := cmd.Flags()
	command.AgentFlags(cmd)
	inv.WithReading(cmd)
	opts.addFlags(flags)
	readBudget := budgetFlags(flags)
	pickLook := withPlain(inv, cmd)
	command.Complete(cmd, "only", func(args []string) []cobra.Completion {
		file, _ := pickPlan(command.Optional(args))
		return inv.CompleteTasks(file)
	})

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		inv.Headless = inv.Headless || inv.JSON && !opts.dryRun
		chosen, err := pickMode("build")
		if err != nil {
			return err
		}
		opts.Reading = inv.Reading
		if err := opts.check(flags, args); err != nil {
			return err
		}
		if opts.Budget, err = readBudget(); err != nil {
			return err
		}
		opts.look = pickLook()
		var named []string
		if len(args) > 0 {
			named = []string{inv.FromTop(args[0])}
		}
		opts.Config = command.Overrides(flags)
		opts.Command = inv.SameCommand(cmd, named)
		watched := chosen.Mode == command.Auto && inv.AtTerminal()
		opts.wait = opts.wait || opts.detach || watched
		file, err := pickPlan(command.Optional(args))
		if err != nil {
			return err
		}
		if flags.Changed("goal") {
			return buildGoal(cmd.Context(), inv, file, opts)
		}
		return runBuild(cmd.Context(), inv, file, opts)
	}
	return cmd
}

func (opts *buildOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&opts.goal, "goal", "", "have an agent write a plan for `TEXT` first; - reads stdin")
	flags.BoolVarP(&opts.yes, "yes", "y", false, "with --goal, build the plan without asking")
	flags.StringArray("verify", nil, "a check that all work must pass: a shell `CMD` (repeatable)")
	flags.BoolVar(&opts.NoVerify, "no-verify", false, "run none of the project's checks; a task's own still apply")
	flags.IntP("jobs", "j", 0, "run up to `N` turns at once (default 3)")
	flags.Int("max-attempts", 0, "give up on a task after `N` attempts (default 3)")
	flags.Int("best-of", 0, "make `N` tries at each task, and land the best (default 1)")
	flags.IntVar(&opts.MaxIterations, "max-iterations", 0, "stop after `N` turns in all (default with --prompt: 20)")
	flags.String("branch", "", "land on the branch `NAME`, made from HEAD if new")
	flags.StringVar(&opts.Only, "only", "", "run just this `TASK`")
	flags.BoolVar(&opts.Independent, "independent", false, "a task with no needs line needs nothing")
	flags.Bool("push", false, "push the branch after each landing")
	flags.BoolVar(&opts.pushWork, "push-work", false,
		"as --push, and push work that has not landed, for another clone to carry on")
	flags.BoolVar(&opts.PullRequest, "pr", false,
		"build on the branch ralph/PLAN, from the remote's base, and open a pull request")
	flags.StringVar(&opts.Label, "issues", "", "with no plan, make a pull request for each open issue with this `LABEL`")
	flags.BoolVar(&opts.Follow, "follow", false,
		"with --pr or --issues, stay to mend red CI, answer reviews and merge the base")
	flags.BoolVar(&opts.dryRun, "dry-run", false, "show the order, the checks and the first prompt; start nothing")
	flags.BoolVar(&opts.wait, "wait", false, "wait, rather than exit 3, when only a person can move things on")
	flags.StringVar(&opts.prompt, "prompt", "", "with no plan, give the prompt in `FILE` to a fresh agent again and again")
	flags.BoolVar(&opts.detach, "detach", false, "go on in the background, outliving this terminal; implies --wait")
	flags.String("runner", "",
		"where turns run: `KIND` is process, tmux for a pane that you can enter, or temporal for a fleet")
}

// check refuses flags that do not go together.
func (opts *buildOptions) check(flags *pflag.FlagSet, args []string) error {
	goal, issues, loops := flags.Changed("goal"), flags.Changed("issues"), flags.Changed("prompt")
	aboutPlan := len(args) > 0 || opts.Only != "" || opts.Independent || opts.Reading != project.Reading{}
	switch {
	case opts.yes && !goal:
		return exit.Usagef("--yes agrees to the plan of a goal, so it needs --goal TEXT")
	case goal && (issues || loops || opts.dryRun || opts.Tag != "" || flags.Changed("milestone")):
		return exit.Usagef("--goal writes a new plan, so it goes with no --issues, --prompt, --milestone, --tag or " +
			"--dry-run; without --yes, you see the plan before it is built")
	case issues && strings.TrimSpace(opts.Label) == "":
		return exit.Usagef("--issues takes a label, as in: ralph build --issues ralph")
	case issues && (aboutPlan || loops || opts.pushWork || flags.Changed("branch") || flags.Changed("milestone")):
		return exit.Usagef("--issues runs no plan and gives each issue its own branch, so it goes with no PLAN, " +
			"--milestone, --prompt, --only, --independent, --by, --tag, --branch or --push-work")
	case issues && opts.dryRun:
		return exit.Usagef("--dry-run reads no forge, so it does not go with --issues")
	case opts.Follow && !issues && !opts.PullRequest:
		return exit.Usagef("--follow needs --pr or --issues LABEL")
	case opts.Follow && opts.Only != "":
		return exit.Usagef("--follow adds tasks of its own, so it does not go with --only")
	case opts.NoVerify && flags.Changed("verify"):
		return errVerifyOrNot
	case loops && (opts.prompt == "" || aboutPlan):
		return exit.Usagef("--prompt takes a file and runs no plan, " +
			"so it goes with no PLAN, --only, --independent, --by or --tag")
	case loops && opts.PullRequest:
		return exit.Usagef("--pr needs a plan, so it does not go with --prompt")
	case loops && opts.pushWork:
		return exit.Usagef("--push-work needs a plan, so it does not go with --prompt; --push does")
	case flags.Changed("max-iterations") && opts.MaxIterations < 1:
		return exit.Usagef("--max-iterations must be 1 or more")
	}
	return nil
}

var errVerifyOrNot = exit.Usagef("--verify and --no-verify contradict each other; give one")

// withPlain gives a command --plain, and returns the function that heeds it.
func withPlain(inv *command.Invocation, cmd *cobra.Command) func() launch.Look {
	plain := cmd.Flags().Bool("plain", false, "show progress as plain lines, with no dashboard and no colour")
	return func() launch.Look {
		if *plain {
			inv.Out.Colour, inv.Err.Colour = false, false
		}
		return launch.Look{Dashboard: !*plain}
	}
}

func runBuild(ctx context.Context, inv *command.Invocation, file string, opts buildOptions) error {
	p, err := inv.Open()
	if err != nil {
		return err
	}
	if !opts.dryRun { // first, or the config would be read from a dead agent's files
		if err := recoverCheckout(ctx, inv, p.Project); err != nil {
			return err
		}
	}
	prepare := app.Build
	if opts.prompt != "" {
		prepare, file = app.Loop, inv.Abs(opts.prompt)
	} else if opts.Label != "" {
		prepare, file = app.Issues, opts.Label
	}
	var run *app.Run
	err = inv.ChoosePlan(file, func(chosen string) (err error) {
		if chosen != file {
			opts.Command += " " + text.Quote(inv.FromTop(chosen))
		}
		run, err = prepare(p.Project, chosen, opts.Flags)
		return err
	})
	if err != nil {
		return err
	}
	if opts.dryRun {
		return dryRun(inv, run)
	}
	if opts.detach && inv.Began == nil {
		return launch.DetachBuild(inv, run.Terms)
	}
	run.Wait = opts.wait
	run.Account = show.Account
	return launch.Build(ctx, inv, run, opts.look)
}

// recoverCheckout takes the user's checkout back from a run that died with it, and says so.
func recoverCheckout(ctx context.Context, inv *command.Invocation, p *project.Project) error {
	wasLent := p.Lent()
	if err := recovery.Checkout(ctx, p); err != nil {
		return err
	}
	if wasLent && !p.Lent() {
		inv.Caution("the last run died while a task had your checkout. " +
			"All that was changed in it, by you too, is now that task's work; see: ralph diff TASK")
	}
	return nil
}

func dryRun(inv *command.Invocation, run *app.Run) error {
	preview, err := run.Preview()
	if err != nil {
		return err
	}
	if inv.JSON && !inv.Headless {
		return inv.Out.PrintJSON(preview)
	}
	inv.Out.Colour = inv.Out.Colour && !inv.Headless
	account := show.Preview(inv.Out, run.Plan, preview)
	inv.Caution(preview.Warnings...)
	if inv.Headless {
		inv.Answer(command.Answer{OK: true, Result: account, Preview: &preview})
	} else {
		inv.Out.Printf("%s", account)
	}
	return nil
}
