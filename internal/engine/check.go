package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"ralph/internal/core"
	"ralph/internal/git"
	"ralph/internal/runner"
	"ralph/internal/text"
)

// check is a shell command that judges a tree.
type check struct {
	command string
	role    string // "check" or "setup", for messages
	project bool   // it judges every item, so it should pass on the branch too
	script  []byte // the user's validateScript, which command runs
}

const validateScript = ".ralph/validate.sh"

func (r *Run) checksFor(def item) []check {
	checks := slices.Clone(r.checks)
	for _, command := range def.Verify {
		if !slices.ContainsFunc(checks, func(c check) bool { return c.command == command }) {
			checks = append(checks, check{command: command, role: "check"})
		}
	}
	return checks
}

// check runs the checks on a clean checkout of exactly the candidate.
func (r *Run) check(ctx context.Context, j job) (_ core.Event, err error) {
	checks, candidate := r.checksFor(j.def), j.it.Candidate
	if j.it.Undo { // the task's own checks are for its work, which is going
		checks = r.checks
	}
	r.baselines.vouch(candidate.Commit)
	if len(checks) == 0 && j.def.judge == nil {
		return core.Checked{On: j.On}, nil
	}
	w, err := r.acquire(j)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if j.Shared {
		defer func() { err = errors.Join(err, saveStray(w)) }()
	}

	failure, failed, err := r.checkCommit(ctx, j, w, candidate.Commit, checks)
	if err == nil && failure == nil && j.def.judge != nil {
		failure, err = r.judge(j, w)
	}
	if err == nil && failure != nil && failed.project {
		r.results <- result{event: core.Checked{On: j.On, Failure: new(*failure), Early: true}}
		failure.Preexisting, err = r.baselines.fails(candidate.Onto, failed.command, func() (bool, error) {
			j.ID += "-before"                         // a log of its own
			if _, err := w.Snapshot(""); err != nil { // saves a borrowed checkout; a worktree has no claim
				return false, err
			}
			before, _, err := r.checkCommit(ctx, j, w, candidate.Onto, []check{failed})
			return before != nil, err
		})
	}
	return core.Checked{On: j.On, Failure: failure}, err
}

func (r *Run) judge(j job, w *git.Worktree) (*core.Failure, error) {
	changed, err := r.Repo.ChangedPaths(j.it.Candidate.Onto, j.it.Candidate.Commit)
	if err != nil {
		return nil, err
	}
	faults := j.def.judge(os.DirFS(w.Path), changed)
	if len(faults) == 0 {
		return nil, nil
	}
	return &core.Failure{Summary: "the files have " + text.Count(len(faults), "fault"), Output: text.Head(strings.Join(faults, "\n"), evidenceSize)}, nil
}

// checkCommit stops at the first check to fail, and returns it.
func (r *Run) checkCommit(ctx context.Context, j job, w *git.Worktree, commit string, checks []check) (*core.Failure, check, error) {
	base := j.it.Candidate.Onto
	if failure, err := r.furnish(ctx, j, w, git.Layout{Commit: commit}, commit, base); err != nil || failure != nil {
		return failure, check{}, err
	}
	for _, c := range checks {
		if failure, err := r.runCheck(ctx, j, w, c, base); err != nil || failure != nil {
			return failure, c, err
		}
	}
	return nil, check{}, nil
}

func (r *Run) runCheck(ctx context.Context, j job, w *git.Worktree, c check, base string) (*core.Failure, error) {
	if c.script != nil {
		if err := installScript(w.Path, c.script); err != nil {
			return nil, err
		}
	}
	result, err := runner.RunCommand(ctx, runner.Command{
		ID: j.ID, Dir: w.Path, Log: r.logPath(r.scope, j.ID, commandLog),
		Argv: []string{"sh", "-c", c.command}, Env: r.environment(j, w.Path, base), Timeout: r.cfg.VerifyTimeout,
	}, w.Lock)
	if err != nil || result.OK() {
		return nil, err
	}
	how := fmt.Sprintf("exit %d", result.Exit)
	if result.TimedOut {
		how = fmt.Sprintf("timed out: verify_timeout is %s", r.cfg.VerifyTimeout)
	}
	return &core.Failure{
		Summary: fmt.Sprintf("%s failed: %s (%s)", c.role, text.Line(c.command, 200), how),
		Output:  text.Tail(result.Tail, evidenceSize),
	}, nil
}

// installScript puts the user's script in the worktree, over any version that
// the agent wrote. Run from the checkout instead, a script that finds the
// project by its own path would check the wrong files.
func installScript(worktree string, script []byte) error {
	root, err := os.OpenRoot(worktree)
	if err != nil {
		return err
	}
	defer root.Close()
	dir := filepath.Dir(validateScript)
	if info, err := root.Lstat(dir); err == nil && !info.IsDir() {
		_ = root.Remove(dir)
	}
	// No fork may inherit the open file, or running it fails with "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return errors.Join(root.MkdirAll(dir, 0o777), root.RemoveAll(validateScript), root.WriteFile(validateScript, script, 0o777))
}

// baselines remembers which checks fail on a commit before any work, so that
// each is found out once however many items ask.
type baselines struct {
	vouched sync.Map // commit → true
	mu      sync.Mutex
	failing map[[2]string]bool
}

// vouch notes a candidate. A verdict on top of it counts only if it lands, and
// so only if it passes.
func (b *baselines) vouch(commit string) { b.vouched.Store(commit, true) }

func (b *baselines) fails(commit, command string, try func() (bool, error)) (bool, error) {
	if _, ok := b.vouched.Load(commit); ok {
		return false, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	key := [2]string{commit, command}
	if fails, known := b.failing[key]; known {
		return fails, nil
	}
	fails, err := try()
	if err == nil {
		if b.failing == nil {
			b.failing = map[[2]string]bool{}
		}
		b.failing[key] = fails
	}
	return fails, err
}
