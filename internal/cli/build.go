package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ralph/internal/agent"
	"ralph/internal/app"
	"ralph/internal/config"
	"ralph/internal/project"
	"ralph/internal/recovery"
	"ralph/internal/text"
	"ralph/internal/tui"
)

type buildOptions struct {
	project.Flags
	dryRun, wait, detach bool
	prompt               string // a file: run the classic loop, and no plan
}

func (a *invocation) build() *cobra.Command {
	var opts buildOptions
	cmd := a.reports(&cobra.Command{
		Use:   "build [PLAN]",
		Short: "Work through a plan, landing one verified commit for each task",
		Long: `Work through a plan. Each ready task goes to a fresh agent in its own workspace.
ralph runs the checks itself, and lands the work only if they pass.

On a terminal it shows the dashboard of "ralph watch"; --plain gives lines.

The first Ctrl-C lets running turns finish; the second ends them at once. The
work is kept either way, and the same command carries on.`,
		Example: `  ralph build
  ralph build --dry-run
  ralph build docs/login.md --branch login --verify 'make test' -j 4`,
		Args: takes(0, 1),
	})
	pickMode, pickPlan := a.withModes(cmd, "build"), a.withMilestone(cmd)
	flags := cmd.Flags()
	agentFlags(cmd)
	a.withReading(cmd)
	flags.StringArray("verify", nil, "a check that all work must pass: a shell `CMD` (repeatable)")
	flags.BoolVar(&opts.NoVerify, "no-verify", false, "run none of the project's checks; a task's own still apply")
	flags.IntP("jobs", "j", 0, "run up to `N` turns at once (default 3)")
	flags.Int("max-attempts", 0, "give up on a task after `N` attempts (default 3)")
	flags.IntVar(&opts.MaxIterations, "max-iterations", 0, "stop after `N` turns in all (default with --prompt: 20)")
	readBudget := budgetFlags(flags)
	flags.String("branch", "", "land on the branch `NAME`, made from HEAD if new")
	flags.StringVar(&opts.Only, "only", "", "run just this `TASK`")
	flags.BoolVar(&opts.Independent, "independent", false, "a task with no needs line needs nothing")
	flags.Bool("push", false, "push the branch after each landing")
	pushWork := flags.Bool("push-work", false, "as --push, and push work that has not landed, for another clone to carry on")
	flags.BoolVar(&opts.PullRequest, "pr", false, "build on the branch ralph/PLAN, push it, and open a pull request with gh")
	flags.BoolVar(&opts.dryRun, "dry-run", false, "show the order, the checks and the first prompt; start nothing")
	flags.BoolVar(&opts.wait, "wait", false, "wait, rather than exit 3, when only a person can move things on")
	flags.StringVar(&opts.prompt, "prompt", "", "with no plan, give the prompt in `FILE` to a fresh agent again and again")
	flags.BoolVar(&opts.detach, "detach", false, "go on in the background, outliving this terminal; implies --wait")
	flags.String("runner", "", "where turns run: `KIND` is process, tmux for a pane that you can enter, or temporal for a fleet")
	pickLook := a.withPlain(cmd)
	_ = cmd.RegisterFlagCompletionFunc("only", func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		file, _ := pickPlan(optional(args))
		return a.completeTasks(file)
	})

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		a.headless = a.headless || a.json && !opts.dryRun
		chosen, err := pickMode("build")
		switch {
		case err != nil:
			return err
		case opts.NoVerify && flags.Changed("verify"):
			return usagef("--verify and --no-verify contradict each other; give one")
		case flags.Changed("prompt") && (opts.prompt == "" || len(args) > 0 || opts.Only != "" || opts.Independent || a.reading != project.Reading{}):
			return usagef("--prompt takes a file and runs no plan, so it goes with no PLAN, --only, --independent, --by or --tag")
		case opts.PullRequest && flags.Changed("prompt"):
			return usagef("--pr needs a plan, so it does not go with --prompt")
		case *pushWork && flags.Changed("prompt"):
			return usagef("--push-work needs a plan, so it does not go with --prompt; --push does")
		case flags.Changed("max-iterations") && opts.MaxIterations < 1:
			return usagef("--max-iterations must be 1 or more")
		}
		if opts.Budget, err = readBudget(); err != nil {
			return err
		}
		pickLook()
		var named []string
		if len(args) > 0 {
			named = []string{a.fromTop(args[0])}
		}
		opts.Config, opts.Command, opts.Reading = overrides(flags), a.sameCommand(cmd, named), a.reading
		opts.wait = opts.wait || opts.detach || chosen.mode == autoMode && a.atTerminal()
		file, err := pickPlan(optional(args))
		if err != nil {
			return err
		}
		return a.runBuild(cmd.Context(), file, opts)
	}
	return cmd
}

// withPlain gives a command --plain, and returns the function that heeds it.
func (a *invocation) withPlain(cmd *cobra.Command) func() {
	plain := cmd.Flags().Bool("plain", false, "show progress as plain lines, with no dashboard and no colour")
	return func() {
		if a.onScreen = !*plain; *plain {
			a.out.Colour, a.err.Colour = false, false
		}
	}
}

func agentFlags(cmd *cobra.Command) {
	cmd.Flags().String("agent", "", "the agent's `NAME` (default: from the config, or the one installed)")
	cmd.Flags().String("model", "", "the model's `NAME`, as the agent knows it")
	_ = cmd.RegisterFlagCompletionFunc("agent", cobra.FixedCompletions(agent.Names(), cobra.ShellCompDirectiveNoFileComp))
}

// configFlags maps flags to the config keys that they override.
var configFlags = map[string]string{
	"agent": "agent", "model": "model", "verify": "verify", "jobs": "max_parallel_turns",
	"max-cost": "max_cost_usd", "max-attempts": "max_attempts", "branch": "branch", "runner": "runner",
	"push": "push", "push-work": "push_work",
}

func overrides(flags *pflag.FlagSet) config.Overrides {
	given := config.Overrides{}
	flags.Visit(func(flag *pflag.Flag) {
		key, ok := configFlags[flag.Name]
		switch kind := flag.Value.Type(); {
		case !ok:
		case kind == "int":
			given[key], _ = flags.GetInt(flag.Name)
		case kind == "float64":
			given[key], _ = flags.GetFloat64(flag.Name)
		case kind == "bool":
			given[key], _ = flags.GetBool(flag.Name)
		case kind == "stringArray":
			given[key] = flag.Value.(pflag.SliceValue).GetSlice()
		default:
			given[key] = flag.Value.String()
		}
	})
	return given
}

func (a *invocation) runBuild(ctx context.Context, file string, opts buildOptions) error {
	p, err := a.open()
	if err != nil {
		return err
	}
	if !opts.dryRun { // first, or the config would be read from a dead agent's files
		lent := p.Lent()
		if err := recovery.Checkout(ctx, p.Project); err != nil {
			return err
		}
		if lent && !p.Lent() {
			a.err.Hang("ralph: ", "the last run died while a task had your checkout. All that was changed in it, by you too, is now that task's work; see: ralph diff TASK")
		}
	}
	prepare := app.Build
	if opts.prompt != "" {
		prepare, file = app.Loop, a.abs(opts.prompt)
	}
	var run *app.Run
	err = a.onPlan(file, func(chosen string) (err error) {
		if chosen != file {
			opts.Command += " " + text.Quote(a.fromTop(chosen))
		}
		run, err = prepare(p.Project, chosen, opts.Flags)
		return err
	})
	if err != nil {
		return err
	}
	if opts.dryRun {
		return a.dryRun(run)
	}
	if opts.detach && a.began == nil {
		return a.detach(run.Terms)
	}
	run.Wait, run.DescribePullRequest = opts.wait, writeReport
	report, err := a.execute(ctx, run, "Building "+run.Plan)
	if err != nil {
		return err
	}
	return a.conclude(report)
}

// execute starts a run and shows it until it ends.
func (a *invocation) execute(ctx context.Context, run *app.Run, title string) (app.Report, error) {
	run.Began, a.headless = a.began, a.headless && a.began == nil // a detached run's output is a log for people
	if err := a.meetOperator(run, title); err != nil {
		return app.Report{}, err
	}
	ctx, stop := a.signals.catch(ctx)
	defer run.Close()
	if err := run.Start(ctx); err != nil && ctx.Err() != nil { // whatever failed was only cut short
		return app.Report{}, errors.New("interrupted before any work began")
	} else if err != nil {
		return app.Report{}, err
	}
	out := a.progressStream()
	out.Printf("%s", describeTerms(out, title, run.Terms))
	a.caution(run.Warnings)
	live, backlog := out.Unblocking()
	observer, done := newProgress(live, run.Wait), func() {}
	if a.onScreen && out == a.out && tui.Fits(out) {
		observer, done = a.showDashboard(ctx, run, live)
	}
	report, err := run.Execute(ctx, stop, observer)
	_ = run.Close() // the kernel would do as much at exit
	a.signals.leaveSoon(ctx)
	done()
	backlog.Drain()
	if err != nil {
		return report, exitError{exitFailed, err}
	}
	return report, nil
}
