package provision

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"ralph/internal/agent"
	"ralph/internal/config"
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
	alone bool // its hooks and setup commands run with no other beside them
	// watch, if set, covers only a command's process, since ralph too lists folders as it makes one ready.
	watch workspace.Watch
}

// skip is how much of setup a lease does without.
type skip int

const (
	skipRunning skip = iota + 1 // it takes a copy, if there is one
	skipSetup
	skipCopying // it runs, whatever another workspace has made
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

// outageSpan is how long a failure on the tip goes on excusing others, unless a setup passes meanwhile.
const outageSpan = time.Minute

// Prepare makes the workspace as like the user's project as it can be: the layout,
// submodules, copied files and dependencies. A setup command that fails is a failure of the
// tree, not an error, unless a judge finds that it fails without the work too, or cannot yet tell.
func (l *Lease) Prepare(ctx context.Context, layout workspace.Layout) (*work.Failure, error) {
	began, tip := time.Now(), l.Action.Tip
	judged := l.Role == workspace.ForChecks && tip != "" && tip != cmp.Or(layout.Tree, layout.Commit)
	speculative := judged && l.Action.StandsOn() != ""
	waitedFor := reuse{since: began, anyTree: speculative}
	if l.Action.Kind == work.StepOpen && layout.Tree != "" { // its turn goes ahead, with whatever setup could make
		waitedFor = reuse{}
	}
	failure, err := l.prepare(ctx, layout, waitedFor)
	if failure == nil || err != nil || !judged {
		return failure, err
	} else if speculative { // the step is done again once the work ahead has landed or gone
		return nil, &SetupError{failure.Summary, failure.Output}
	}
	withoutWork := *l
	withoutWork.skips, withoutWork.alone = skipCopying, true
	failure, err = withoutWork.prepare(ctx, workspace.Layout{Commit: tip}, reuse{since: began.Add(-outageSpan)})
	if err != nil {
		return nil, err
	} else if failure != nil { // as in an outage, on which every attempt would be spent
		return nil, &SetupError{failure.Summary + ", and fails without the task's work too", failure.Output}
	}
	return l.prepare(ctx, layout, reuse{}) // the outage may have just ended
}

func (l *Lease) prepare(ctx context.Context, layout workspace.Layout, r reuse) (failure *work.Failure, err error) {
	err = l.Confirm(func() (err error) {
		failure, err = l.layOut(ctx, layout, r)
		return err
	})
	return failure, err
}

func (l *Lease) layOut(ctx context.Context, layout workspace.Layout, r reuse) (_ *work.Failure, err error) {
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
	} else if layout.Setup != "" {
		layout.Setup += workspace.CopiesDigest(env.Repo, env.Config.Copy, env.Config.SetupInputs)
	}
	if layout.SetupIsKnown = len(env.Config.SetupInputs) > 0; l.skips != skipCopying {
		layout.Sharing = setup.sharing(env, tree)
	}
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
	failure, err := l.setUp(ctx, layout, setup, r)
	if err == nil && l.Action.Kind == work.StepOpen {
		err = l.Overlay(env.Private())
	}
	return failure, err
}

func (l *Lease) setUp(ctx context.Context, layout workspace.Layout, s Setup, r reuse) (*work.Failure, error) {
	var failure *work.Failure
	err := l.SetUp(ctx, layout, func(watch workspace.Watch) (err error) {
		if l.alone { // it waits here, and not at its command, to learn how the one before it went
			select {
			case l.ws.aloneSetup <- struct{}{}:
				defer func() { <-l.ws.aloneSetup }()
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		if failure = l.ws.failures.find(layout.Setup, l.Tree, r); failure == nil {
			if failure, err = l.runSetup(ctx, s, layout.Base, watch); err == nil && ctx.Err() == nil {
				l.ws.failures.note(layout.Setup, l.Tree, failure)
			}
		}
		if failure != nil {
			return errors.New("setup failed")
		}
		return err
	})
	if failure != nil {
		return failure, nil
	}
	return nil, err
}

func (l *Lease) runSetup(ctx context.Context, s Setup, base string, watch workspace.Watch) (*work.Failure, error) {
	l.watch = watch
	defer func() { l.watch = nil }()
	for _, command := range s.Commands {
		if l.ws.OnSetup != nil {
			l.ws.OnSetup(command)
		}
		failed, err := l.Try(ctx, work.Command{Shell: command, Role: work.SetupRole}, base, nil)
		if err != nil {
			return nil, err
		} else if failed == nil {
			continue
		}
		if s.From != nil {
			failed.Output += "\nThat command was detected from " + strings.Join(s.From, " and ") +
				". To choose another, or none, set setup in " + config.File + "."
		}
		return &failed.Failure, nil
	}
	return nil, nil
}
