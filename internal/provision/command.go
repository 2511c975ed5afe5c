package provision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"ralph/internal/agent"
	"ralph/internal/clash"
	"ralph/internal/runner"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Outcome is how a command went.
type Outcome struct {
	*clash.Run
	Failed     *work.FailedCommand // nil if it passed
	Output     string              // its end
	Overlapped bool                // another of its group ran meanwhile
	InDoubt    bool                // it failed, and that other may be why
}

// Run runs a command in the workspace. If it is to be alone, it first waits for the others of its group to end.
func (l *Lease) Run(ctx context.Context, c work.Command, base string, alone bool) (o Outcome, err error) {
	ws, group := l.ws, clash.ChecksAndHooks
	if c.Role == work.SetupRole {
		group = clash.Setup
	}
	slot, err := clash.Admit(ctx, ws.env.Repo.StateDir(), group, alone)
	if err != nil {
		return o, err
	}
	o.Run = ws.Runs.Begin(ws.Habits(c), l.Action.ID)
	o.Failed, o.Output, err = l.execute(ctx, c, base)
	ws.Runs.End(o.Run, o.Failed == nil && err == nil)
	if o.Overlapped = slot.Leave(); o.Overlapped && o.Failed != nil && !o.Failed.NeverRan() {
		mayGoUnseen := !ws.Sandbox().KeepsFilesApart() || !ws.SeesServers()
		o.InDoubt = c.LastAttempt || mayGoUnseen || o.MayHaveClashed(o.Failed)
	}
	return o, err
}

var errInDoubt = errors.New("a command failed beside another, and has to run again alone")

// Try runs a hook or a setup command, within a call of Confirm. IsExplained, if set, may know
// of another cause for its failure than a clash.
func (l *Lease) Try(
	ctx context.Context, c work.Command, base string, isExplained func() bool,
) (*work.FailedCommand, error) {
	c.LastAttempt = l.ws.IsLastAttempt(l.Action)
	o, err := l.Run(ctx, c, base, l.alone)
	if o.InDoubt && (isExplained == nil || !isExplained()) {
		return nil, errInDoubt
	}
	return o.Failed, err
}

// Confirm calls tries again, with its commands alone, if a clash may have failed one. Tries must
// lay the workspace out first, or a command could pass on what its failure left, as make does.
func (l *Lease) Confirm(tries func() error) error {
	if err := tries(); !errors.Is(err, errInDoubt) {
		return err
	}
	if _, err := l.Snapshot(l.ws.env.Saving, ""); err != nil { // saves a borrowed checkout; no other has a claim
		return err
	}
	l.alone = true
	defer func() { l.alone = false }()
	return tries()
}

// Habits returns what a command's runs have shown. A hook goes by its name, since its arguments vary.
func (ws *Workspaces) Habits(c work.Command) *clash.Habits {
	if c.Role == work.HookRole {
		return ws.Runs.Of(c.Name)
	}
	return ws.Runs.Of(c.Shell)
}

// IsLastAttempt reports whether a failure would be the end of an action's task.
func (ws *Workspaces) IsLastAttempt(a work.Action) bool {
	return a.Task.Attempts-a.Task.Forgiven >= ws.env.Config.MaxAttempts
}

// execute returns how it failed, if it did, and the end of its output.
func (l *Lease) execute(ctx context.Context, c work.Command, base string) (*work.FailedCommand, string, error) {
	ws, env, began := l.ws, l.ws.env, time.Now()
	command := runner.Command{
		ID: l.Action.ID, Dir: l.Path, Argv: []string{"sh", "-c", c.Shell},
		Env: ws.Environment(l.Action, l.Path, base), Timeout: env.Config.VerifyTimeout,
	}
	switch c.Role {
	case work.SetupRole:
		command.Env = append(command.Env, ws.python.SetupEnv(l.Path)...)
	case work.CheckRole:
		command.Env = append(command.Env, ws.checkEnv()...)
	}
	if !l.Unlogged {
		command.Log = env.OwnLogs().Command(l.Action.ID)
	}
	var err error
	command.Sandbox, err = ws.Sandbox().For(agent.Agent{}, l.Path, append(c.Writes, l.Path)...)
	if err := cmp.Or(err, installScript(l.Path, c.Script)); err != nil {
		return nil, "", err
	}
	var result runner.Result
	if run := func() { result, err = runner.RunCommand(ctx, command, l.Lock.File) }; l.watch != nil {
		l.watch(c.Shell, run)
	} else {
		run()
	}
	if ws.Timed != nil {
		ws.Timed(c, time.Since(began), result.OK())
	}
	if err != nil || result.OK() {
		return nil, result.Tail, err
	}
	how := fmt.Sprintf("exit %d", result.Exit)
	if result.TimedOut {
		how = fmt.Sprintf("timed out: verify_timeout is %s", env.Config.VerifyTimeout)
	}
	failed := &work.FailedCommand{Shell: c.Shell, Unstartable: result.Exit == 126 || result.Exit == 127}
	failed.Summary = fmt.Sprintf("%s failed: %s (%s)", c.Role, nameOf(c), how)
	failed.Output, failed.TimedOut = text.Tail(result.Tail, work.EvidenceSize), result.TimedOut
	failed.Killed = result.Exit == 128+int(syscall.SIGKILL)
	if denial := ws.Sandbox().Denial(command.Sandbox, result.Tail); denial != "" && !result.TimedOut {
		failed.Summary, failed.Denied = failed.Summary+": "+denial, true
	}
	failed.Missing = failed.Unstartable && missingProgram(c.Shell, ws.python.Env(l.Path)) != ""
	return failed, result.Tail, nil
}

func nameOf(c work.Command) string { return cmp.Or(c.Name, text.Line(c.Shell, 200)) }

// CannotStart is the error for a command that no agent could make run.
func CannotStart(c work.Command, f *work.FailedCommand) error {
	return fmt.Errorf("the %s %q cannot start in a workspace:\n%s\n"+
		"Install what it needs, or bring that in with setup or copy",
		c.Role, nameOf(c), strings.TrimSpace(text.Tail(f.Output, 500)))
}

// installScript puts the user's script in the workspace, over any version that
// the agent wrote. Run from the checkout instead, a script that finds the
// project by its own path would check the wrong files.
func installScript(dir string, script []byte) error {
	if script == nil {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	file, folder := work.ValidateScript, filepath.Dir(work.ValidateScript)
	if info, err := root.Lstat(folder); err == nil && !info.IsDir() {
		_ = root.Remove(folder)
	}
	// No fork may inherit the open file, or running it fails with "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return errors.Join(root.MkdirAll(folder, 0o777), root.RemoveAll(file), root.WriteFile(file, script, 0o777))
}

// Timer hears how each command went.
type Timer func(c work.Command, took time.Duration, ok bool)
