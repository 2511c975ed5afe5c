package provision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/runner"
	"ralph/internal/text"
	"ralph/internal/toolchain"
	"ralph/internal/work"
	"ralph/internal/workspace"
)

// Lease is a locked workspace, for the length of one action.
type Lease struct {
	*workspace.Workspace
	Action work.Action
	// Unlogged is for an action that is no step of a run.
	Unlogged bool

	ws    *Workspaces
	skips skip
}

// skip is how much of setup a lease does without.
type skip int

const (
	skipRunning skip = iota + 1 // it takes a copy, if there is one
	skipSetup
)

// Lease returns one on a workspace that the caller has locked.
func (ws *Workspaces) Lease(w *workspace.Workspace, a work.Action) *Lease {
	return &Lease{Workspace: w, Action: a, ws: ws}
}

// End gives the workspace up, and adds any fault in that to *err. A borrowed checkout is saved first.
func (l *Lease) End(err *error) {
	defer l.Close()
	*err = errors.Join(*err, SaveAndFree(context.Background(), l.Workspace))
}

// Prepare makes the workspace as like the user's project as it can be: the layout,
// submodules, copied files and dependencies. A setup command that fails is a
// failure of the tree, not an error.
func (l *Lease) Prepare(ctx context.Context, layout workspace.Layout) (_ *work.Failure, err error) {
	env := l.ws.env
	layout.Branch, layout.Base = cmp.Or(env.BranchOf(l.Action), env.Flags.Home), cmp.Or(layout.Base, layout.Commit)
	layout.Folders, layout.Keep = []string{"node_modules/", ".venv/", toolchain.CMakeFolder + "/"}, env.Config.Cache
	base := env.Repo.Files(layout.Base)
	for _, manifest := range []string{"Cargo.toml", "pom.xml"} {
		if _, err := fs.Stat(base, manifest); err == nil {
			layout.Folders = append(layout.Folders, "/target/")
		}
	}
	if l.Action.Shared || l.ws.FilesOnly != nil && l.ws.FilesOnly(l.Action) { // the checkout is set up already
		return nil, l.Reset(ctx, layout)
	}
	tree := cmp.Or(layout.Tree, layout.Commit)
	setup := setupFor(env, tree)
	if layout.Setup, err = l.ws.inputs.digest(env, setup, tree); err != nil {
		return nil, err
	}
	layout.SetupIsKnown, layout.Sharing = len(env.Config.SetupInputs) > 0, setup.sharing(env, tree)
	copied, settings := env.Config.Copy, []string(nil)
	if l.Role == workspace.ForTurns { // an agent's builds stay warm, and so do its installs where there is no setup
		copied, settings = env.Copied(), agent.Settings()
		for _, folder := range layout.Folders {
			if folder == "/target/" || len(setup.Commands) == 0 {
				layout.Keep = append(slices.Clip(layout.Keep), folder)
			}
		}
	}
	if err := l.Reset(ctx, layout); errors.Is(err, workspace.ErrSubmodule) {
		return &work.Failure{Summary: workspace.ErrSubmodule.Error(), Output: err.Error()}, nil
	} else if err != nil || l.skips == skipRunning && layout.Sharing == nil {
		return nil, err
	}
	if err := errors.Join(l.ws.python.Install(), l.Copy(copied, settings)); err != nil || l.skips == skipSetup {
		return nil, err
	} else if l.skips == skipRunning {
		return nil, l.SetUp(ctx, layout, nil)
	}
	failure, err := l.setUp(ctx, layout, setup)
	if err == nil && l.Action.Kind == work.StepOpen {
		err = l.Overlay(env.Private())
	}
	return failure, err
}

func (l *Lease) setUp(ctx context.Context, layout workspace.Layout, setup Setup) (*work.Failure, error) {
	var failed *work.FailedCommand
	err := l.SetUp(ctx, layout, func() (err error) {
		for _, command := range setup.Commands {
			if l.ws.OnSetup != nil {
				l.ws.OnSetup(command)
			}
			failed, _, err = l.Run(ctx, work.Command{Shell: command, Role: work.SetupRole}, layout.Base)
			if err != nil || failed != nil {
				return cmp.Or(err, errors.New("setup failed"))
			}
		}
		return nil
	})
	if failed == nil {
		return nil, err
	}
	if setup.From != nil {
		failed.Output += "\nThat command was detected from " + strings.Join(setup.From, " and ") +
			". To choose another, or none, set setup in " + config.File + "."
	}
	return &failed.Failure, nil
}

// Run runs a command in the workspace, and returns how it failed, if it did, and the end of its output.
func (l *Lease) Run(ctx context.Context, c work.Command, base string) (*work.FailedCommand, string, error) {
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
	result, err := runner.RunCommand(ctx, command, l.Lock.File)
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
