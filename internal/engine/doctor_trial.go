package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/text"
)

// checkRecord is what a run has seen its commands do.
type checkRecord struct {
	mu      sync.Mutex
	runs    []commandRun
	failed  map[[2]string]bool // by tree and command
	flaky   []string
	servers sync.Map  // the commands that have been seen to listen on a fixed port
	alone   *sync.Map // the commands that failed beside other checks, and passed with none
}

type commandRun struct {
	check
	took time.Duration
	ok   bool
}

// noteTime keeps a command's time, for a trial.
func (c *checkRecord) noteTime(run commandRun) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.runs = append(c.runs, run)
}

// noteVerdict finds the checks that both fail and pass on one tree.
func (c *checkRecord) noteVerdict(tree, command string, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := [2]string{tree, command}
	if c.failed == nil {
		c.failed = map[[2]string]bool{}
	}
	if !ok {
		c.failed[key] = true
	} else if c.failed[key] && !slices.Contains(c.flaky, command) {
		c.flaky = append(c.flaky, command)
	}
}

// Trial runs setup and the checks on the branch in a fresh workspace, as a build
// would, and says how long each took.
func (p *Project) Trial(ctx context.Context, stop <-chan struct{}) Finding {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-stop: // there is no turn to let finish
			cancel()
		case <-ctx.Done():
		}
	}()
	r, failure, err := p.trial(ctx)
	if err != nil {
		return Finding{Name: "trial", Detail: err.Error()}
	}
	var lines []string
	var slowest time.Duration
	for _, run := range r.commands.runs {
		if run.ok {
			lines = append(lines, fmt.Sprintf("%s passed in %s: %s", run.role, run.took.Round(100*time.Millisecond), text.Line(run.command, 200)))
			slowest = max(slowest, run.took)
		}
	}
	if failure != nil {
		lines = append(lines, DescribeFailure(&core.Failure{Summary: failure.Summary + ", in a fresh workspace", Output: failure.Output}),
			"If it passes in your checkout, the workspace lacks something. In "+config.File+",\nsetup = [\"COMMAND\"] can make it, and copy = [\"PATH\"] can bring it.")
		return Finding{Name: "trial", Detail: strings.Join(lines, "\n")}
	}
	if lines == nil {
		return Finding{Name: "trial", OK: true, Detail: "there is no setup or check to try"}
	}
	// Checks run beside each other and beside agents, and an agent runs them several times.
	verify := max(2*time.Minute, (5 * slowest).Round(time.Minute))
	turn := max(30*time.Minute, (20*time.Minute + 10*slowest).Round(5*time.Minute))
	lines = append(lines, fmt.Sprintf("timeouts to suit: verify_timeout = \"%.0fm\", turn_timeout = \"%.0fm\"", verify.Minutes(), turn.Minutes()))
	if slowest > 2*time.Minute {
		lines = append(lines, "every task waits for these; a slow suite is better in verify_final")
	}
	return Finding{Name: "trial", OK: true, Detail: strings.Join(lines, "\n")}
}

func (p *Project) trial(ctx context.Context) (*Run, *core.Failure, error) {
	const id = "trial"
	verify := core.Verify{On: core.On{Task: id}}
	r, err := p.newBuild(Flags{byHand: verify})
	if err != nil {
		return nil, nil, err
	}
	if tip, _ := p.Repo.Tip(r.Branch); tip == "" { // a trial makes no branch
		r.Branch = p.CheckedOut()
	}
	spec := core.Spec{ID: id, Title: "Try the checks", Mark: core.Open, Gate: core.ManualGate}
	if !r.flags.NoVerify {
		spec.Verify = r.cfg.VerifyFinal
	}
	r.Plan, r.scope, r.first, r.trying = id, p.scopeOf(errandKind, id), verify, true
	r.cfg.Push, r.rules.Hooks, r.rules.Panes = false, false, false
	r.source, r.target = &listSource{[]item{{Spec: spec, kind: "build"}}}, r.targetBranch()
	defer r.Close()
	if err := r.Start(ctx); err != nil {
		return nil, nil, err
	}
	if _, err := r.Execute(ctx, nil, unobserved{}); err != nil {
		return nil, nil, err
	}
	return r, r.state.Items[id].Failure, ctx.Err()
}
