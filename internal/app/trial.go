package app

import (
	"context"
	"fmt"
	"strings"
	"time"

	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/project"
	"ralph/internal/provision"
	"ralph/internal/source/fixed"
	"ralph/internal/status"
	"ralph/internal/target/branch"
	"ralph/internal/text"
	"ralph/internal/work"
)

const trialTask = "trial"

// Trial runs setup and the checks on the branch in a fresh workspace, as a build would, and says how long each took.
func Trial(ctx context.Context, p *project.Project, stop <-chan struct{}) Diagnosis {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-stop: // there is no turn to let finish
			cancel()
		case <-ctx.Done():
		}
	}()
	var lines []string
	var slowest time.Duration
	failure, err := tryChecks(ctx, p, func(c work.Command, took time.Duration, ok bool) { // one at a time
		if ok {
			took, slowest = took.Round(100*time.Millisecond), max(slowest, took)
			lines = append(lines, fmt.Sprintf("%s passed in %s: %s", c.Role, took, text.Line(c.Shell, 200)))
		}
	})
	switch {
	case err != nil:
		lines = []string{err.Error()}
	case failure != nil:
		lines = append(lines,
			status.DescribeFailure(&work.Failure{Summary: failure.Summary + ", in a fresh workspace", Output: failure.Output}),
			"If it passes in your checkout, the workspace lacks something. In "+config.File+",",
			`setup = ["COMMAND"] can make it, and copy = ["PATH"] can bring it.`)
	case lines == nil:
		lines = []string{"there is no setup or check to try"}
	default:
		// Checks run beside each other and beside agents, and an agent runs them several times.
		verify := max(2*time.Minute, (5 * slowest).Round(time.Minute))
		turn := max(30*time.Minute, (20*time.Minute + 10*slowest).Round(5*time.Minute))
		lines = append(lines, fmt.Sprintf(`timeouts to suit: verify_timeout = "%.0fm", turn_timeout = "%.0fm"`,
			verify.Minutes(), turn.Minutes()))
		if slowest > 2*time.Minute {
			lines = append(lines, "every task waits for these; a slow suite is better in verify_final")
		}
	}
	return Diagnosis{Name: "trial", OK: err == nil && failure == nil, Detail: strings.Join(lines, "\n")}
}

func tryChecks(ctx context.Context, p *project.Project, timed provision.Timer) (*work.Failure, error) {
	r, err := newBuild(p, project.Flags{ByHand: core.Verify{On: core.On{Task: trialTask}}})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	env := r.env
	if tip, _ := p.Repo.Tip(r.Branch); tip == "" { // a trial makes no branch
		r.Branch, env.Branch = p.CheckedOut(), p.CheckedOut()
	}
	env.Trial, r.workspaces.Timed = true, timed
	if env.Runner == config.Tmux {
		env.Runner = ""
	}
	spec := work.Spec{ID: trialTask, Title: "Try the checks", Mark: work.Open, Gate: work.ManualGate}
	spec.Verify = env.Config.VerifyFinal
	r.setSource(trialTask, fixed.New(project.FilesKind, work.Definition{Spec: spec, Kind: work.BuildKind}))
	r.parts.Target = branch.New(env, nil, func() []string { return nil })
	r.setJudges(r.checks)
	if err := r.Start(ctx); err != nil {
		return nil, err
	}
	if _, err := r.Execute(ctx, nil, Unobserved); err != nil {
		return nil, err
	}
	return r.owned.State.Tasks[trialTask].Failure, ctx.Err()
}
