package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/git"
	"ralph/internal/proc"
	"ralph/internal/runner"
	"ralph/internal/text"
	"ralph/internal/workspace"
)

// check runs the checks on a clean checkout of exactly the candidate.
func (r *Run) check(ctx context.Context, j job) (_ core.Event, err error) {
	candidate := j.it.Candidate
	checks := r.checksFor(j.def, candidate.Onto)
	if j.it.Undo { // the task's own checks are for its work, which is going
		checks = r.projectChecks(candidate.Onto)
	}
	r.baselines.vouch(candidate.Commit, commandsOf(checks))
	if len(checks) == 0 && j.def.judge == nil && !r.trying {
		return core.Checked{On: j.On}, nil
	}
	onFleet, err := r.checksOnFleet(ctx, j)
	if err != nil {
		return nil, err
	}
	var w *workspace.Workspace
	try := r.checkOnFleet
	if !onFleet {
		if w, err = r.acquire(ctx, j); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, giveUp(w)) }()
		try = func(ctx context.Context, j job, commit string, checks []check) (*failedCheck, error) {
			return r.checkCommit(ctx, j, w, commit, checks)
		}
	}

	j.failing = func(f core.Failure) { r.results <- result{event: core.Checked{On: j.On, Failure: &f, Early: true}} }
	failed, err := try(ctx, j, candidate.Commit, checks)
	switch {
	case err != nil:
		return nil, err
	case failed == nil && j.def.judge != nil:
		failure, err := r.judge(j, w)
		return core.Checked{On: j.On, Failure: failure}, err
	case failed == nil:
		return core.Checked{On: j.On}, nil
	case failed.project && !r.trying:
		j.failing(failed.Failure)
		failed.Preexisting, err = r.baselines.fails(candidate.Onto, failed.command, func() (bool, error) {
			j.ID, j.failing = j.ID+"-before", nil // a log of its own
			before, err := try(ctx, j, candidate.Onto, []check{failed.check})
			return before != nil, err
		})
	}
	// No turn could mend this, so it stops the run and spends no attempt.
	if err == nil && failed.unstartable && (failed.Preexisting || j.Task == finalID || !failed.project && failed.missing) {
		err = failed.cannotStart()
	}
	return core.Checked{On: j.On, Failure: &failed.Failure}, err
}

func (r *Run) judge(j job, w *workspace.Workspace) (*core.Failure, error) {
	changes, err := r.Repo.Changes(j.it.Candidate.Onto, j.it.Candidate.Commit)
	if err != nil {
		return nil, err
	}
	faults := j.def.judge(os.DirFS(w.Path), git.Paths(changes))
	if len(faults) == 0 {
		return nil, nil
	}
	return &core.Failure{Summary: "the files have " + text.Count(len(faults), "fault"), Output: text.Head(strings.Join(faults, "\n"), evidenceSize)}, nil
}

// failedCheck is a check, and how it failed.
type failedCheck struct {
	check
	core.Failure
	crowded     bool // other checks ran at the same time
	unstartable bool
	missing     bool // the very program that it starts with
}

func (f *failedCheck) cannotStart() error {
	return fmt.Errorf("the %s %q cannot start in a workspace:\n%s\nInstall what it needs, or bring that in with setup or copy",
		f.role, cmp.Or(f.name, text.Line(f.command, 200)), strings.TrimSpace(text.Tail(f.Output, 500)))
}

// checkCommit stops at the first check to fail, and returns it. One that fails
// beside other checks is tried alone. Each try starts from a clean tree again.
func (r *Run) checkCommit(ctx context.Context, j job, w *workspace.Workspace, commit string, checks []check) (failed *failedCheck, err error) {
	tree, err := r.verdictTree(j, commit)
	retries, suspect := map[string]int{}, ""
	for err == nil {
		if _, err := w.Snapshot(r.saving, ""); err != nil { // saves a borrowed checkout; no other has a claim
			return nil, err
		}
		if failure, err := r.furnish(ctx, j, w, workspace.Layout{Commit: commit, Base: j.it.Candidate.Onto}); err != nil {
			return nil, err
		} else if failure != nil {
			return &failedCheck{Failure: *failure}, nil
		}
		for _, c := range checks {
			if failed, err = r.runInTurn(ctx, j, w, c, c.command == suspect); err == nil && (failed == nil || !failed.crowded) {
				r.commands.noteVerdict(tree, c.command, failed == nil)
			}
			if err != nil || failed != nil {
				break
			}
		}
		switch {
		case failed == nil || failed.unstartable:
			return failed, err
		case failed.crowded:
			if suspect = failed.command; j.failing != nil {
				j.failing(failed.Failure) // which ends the checks of the work on top of this
			}
		case retries[failed.command] == r.cfg.VerifyRetries:
			return failed, err
		default:
			retries[failed.command]++
			suspect = ""
		}
	}
	return failed, err
}

var portTaken = text.Regexp(`(?i)address already in use|EADDRINUSE|port \d+ is (already )?in use`)

// runInTurn runs a check beside others, unless it is known or suspected to need the machine to itself.
func (r *Run) runInTurn(ctx context.Context, j job, w *workspace.Workspace, c check, suspected bool) (*failedCheck, error) {
	_, known := r.commands.alone.Load(c.command)
	slot, err := r.admitCheck(ctx, known || suspected)
	if err != nil {
		return nil, err
	}
	listened := false
	stopWatching := proc.WatchPorts(j.ID, func() { listened = true; r.commands.servers.Store(c.command, true) })
	leave := sync.OnceValue(func() bool { stopWatching(); return slot.leave() })
	c.distrust = func(output string) bool { // it may have passed against the server of the check beside it
		crowded := leave()
		_, serves := r.commands.servers.Load(c.command)
		return crowded && (serves && !listened || portTaken().MatchString(output))
	}
	failed, err := r.runCommand(ctx, j, w, c, j.it.Candidate.Onto)
	if crowded := leave(); failed != nil {
		failed.crowded = crowded
	} else if suspected && err == nil {
		if _, said := r.commands.alone.LoadOrStore(c.command, true); !said {
			r.observer.Notice(text.Line(c.command, 200) + " failed beside another check and passed alone, so it now runs alone")
		}
	}
	return failed, err
}

// verdictTree is what a verdict on a commit is noted under.
func (r *Run) verdictTree(j job, commit string) (string, error) {
	if commit == j.it.Candidate.Commit { // a tick explains no change of verdict
		return j.it.Candidate.Files, nil
	}
	return r.Repo.TreeOf(commit)
}

// runCheck is runCommand for those who need only the evidence.
func (r *Run) runCheck(ctx context.Context, j job, w *workspace.Workspace, c check, base string) (*core.Failure, error) {
	failed, err := r.runCommand(ctx, j, w, c, base)
	if failed == nil {
		return nil, err
	}
	if failed.unstartable && c.role == hookRole { // every task's turns would be spent on it
		return nil, failed.cannotStart()
	}
	return &failed.Failure, err
}

func (r *Run) runCommand(ctx context.Context, j job, w *workspace.Workspace, c check, base string) (*failedCheck, error) {
	if c.script != nil {
		if err := installScript(w.Path, c.script); err != nil {
			return nil, err
		}
	}
	sandbox, err := r.sandbox(agent.Agent{}, append(c.writes, w.Path)...)
	if err != nil {
		return nil, err
	}
	env, began := r.environment(j, w.Path, base), time.Now()
	switch c.role {
	case setupRole:
		env = append(env, r.python.SetupEnv(w.Path)...)
	case checkRole:
		env = append(env, r.checkEnv()...)
	}
	log := r.logPath(r.scope, j.ID, commandLog)
	if j.unlogged {
		log = ""
	}
	result, err := runner.RunCommand(ctx, runner.Command{
		ID: j.ID, Dir: w.Path, Log: log, Argv: []string{"sh", "-c", c.command}, Env: env, Timeout: r.cfg.VerifyTimeout,
		Sandbox: sandbox,
	}, w.Lock.File)
	if r.trying {
		r.commands.noteTime(commandRun{c, time.Since(began), result.OK()})
	}
	if err != nil || result.OK() && (c.distrust == nil || !c.distrust(result.Tail)) {
		return nil, err
	}
	how := fmt.Sprintf("exit %d", result.Exit)
	if result.TimedOut {
		how = fmt.Sprintf("timed out: verify_timeout is %s", r.cfg.VerifyTimeout)
	}
	unstartable := result.Exit == 126 || result.Exit == 127
	return &failedCheck{check: c, Failure: core.Failure{
		Summary: fmt.Sprintf("%s failed: %s (%s)", c.role, cmp.Or(c.name, text.Line(c.command, 200)), how),
		Output:  text.Tail(result.Tail, evidenceSize),
	}, unstartable: unstartable, missing: unstartable && missingProgram(c.command, r.python.Env(w.Path)) != ""}, nil
}

// installScript puts the user's script in the workspace, over any version that
// the agent wrote. Run from the checkout instead, a script that finds the
// project by its own path would check the wrong files.
func installScript(workspace string, script []byte) error {
	root, err := os.OpenRoot(workspace)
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
