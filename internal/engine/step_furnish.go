package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/text"
	"ralph/internal/toolchain"
	"ralph/internal/workspace"
)

// agentFiles are the agents' own instructions and settings, which people often
// keep out of git. They are copied into each turn's workspace.
var agentFiles = []string{"CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", ".claude/settings.local.json", ".clinerules"}

// copied returns the patterns of the user's uncommitted files that a turn gets.
func (r *Run) copied() []string { return slices.Concat(agentFiles, r.cfg.Copy) }

// furnish makes a workspace as like the user's project as it can be: the layout,
// submodules, copied files and dependencies. A setup command that fails is a
// failure of the tree, not an error.
func (r *Run) furnish(ctx context.Context, j job, w *workspace.Workspace, layout workspace.Layout) (_ *core.Failure, err error) {
	layout.Branch, layout.Base = cmp.Or(r.Branch, r.flags.Home), cmp.Or(layout.Base, layout.Commit)
	layout.Folders, layout.Keep = []string{"node_modules/", ".venv/"}, r.cfg.Cache
	layout.SetupIsKnown = len(r.cfg.SetupInputs) > 0
	for _, manifest := range []string{"Cargo.toml", "pom.xml"} {
		if found, _ := r.Repo.Resolve(layout.Base + ":" + manifest); found != "" {
			layout.Folders = append(layout.Folders, "/target/")
		}
	}
	if j.Shared || r.holdsFilesOnly(j) { // the checkout is set up already
		return nil, w.Reset(ctx, layout)
	}
	tree := cmp.Or(layout.Tree, layout.Commit)
	commands, from := r.setupFor(r.Repo.Files(tree))
	if layout.Setup, err = r.setupInputs(commands, tree); err != nil {
		return nil, err
	}
	copied := r.cfg.Copy
	if w.Role == workspace.ForTurns { // an agent's own builds stay warm, and so do its installs where there is no setup
		copied = r.copied()
		for _, folder := range layout.Folders {
			if folder == "/target/" || len(commands) == 0 {
				layout.Keep = append(slices.Clip(layout.Keep), folder)
			}
		}
	}
	if err := w.Reset(ctx, layout); errors.Is(err, workspace.ErrSubmodule) {
		return &core.Failure{Summary: workspace.ErrSubmodule.Error(), Output: err.Error()}, nil
	} else if err != nil {
		return nil, err
	}
	if err := errors.Join(r.python.Install(), w.Copy(copied)); err != nil {
		return nil, err
	}
	failure, err := r.setUp(ctx, j, w, layout, commands)
	if failure != nil && from != nil {
		failure.Output += "\nThat command was detected from " + strings.Join(from, " and ") + ". To choose another, or none, set setup in " + config.File + "."
	}
	if err == nil && j.Step == core.StepOpen {
		err = w.Overlay(copied)
	}
	return failure, err
}

// setupFor returns the configured setup, or else the one that the files call for.
func (r *Run) setupFor(files fs.FS) (commands, from []string) {
	if r.cfg.Setup != nil {
		return r.cfg.Setup, nil
	}
	return toolchain.DetectSetup(files)
}

// setupInputs returns a digest of the setup and of the files that it reads, or "" if there is none.
func (r *Run) setupInputs(commands []string, tree string) (string, error) {
	if len(commands) == 0 {
		return "", nil
	}
	files, err := r.Repo.Cmd.List(tree)
	digest := sha256.New()
	fmt.Fprintf(digest, "%q", commands)
	for _, path := range toolchain.SetupInputs(commands, r.cfg.SetupInputs, files.Paths(), r.Repo.Files(tree)) {
		file, _ := files.Find(path)
		fmt.Fprintf(digest, "%q %v", path, file.Entry)
	}
	return fmt.Sprintf("%.8x", digest.Sum(nil)), err
}

func (r *Run) setUp(ctx context.Context, j job, w *workspace.Workspace, l workspace.Layout, commands []string) (failure *core.Failure, err error) {
	errFailed := errors.New("setup failed")
	err = w.SetUp(ctx, l, func() (err error) {
		for _, command := range commands {
			if failure, err = r.runCheck(ctx, j, w, check{command: command, role: setupRole}, l.Base); err != nil || failure != nil {
				return cmp.Or(err, errFailed)
			}
		}
		return nil
	})
	if failure != nil {
		return failure, nil
	}
	return nil, err
}

// surveyProject finds how the user's project differs from a bare workspace, and
// says what ralph will do about that or what the user should.
func (r *Run) surveyProject() error {
	if r.rules.Shared || r.cfg.Setup != nil && r.Branch == "" && len(r.checks) == 0 {
		return nil
	}
	files := os.DirFS(r.Repo.Checkout)
	r.Setup, r.SetupFrom = r.setupFor(r.Repo.Files("HEAD"))
	for _, pattern := range r.cfg.Copy {
		if matches, _ := fs.Glob(files, pattern); len(matches) == 0 {
			r.Warnings = append(r.Warnings, "copy: nothing in the checkout matches "+pattern)
		}
	}
	if r.python = r.findPython(); !toolchain.MakesVenv(r.Setup) { // or each workspace has an install of its own
		r.Imports = r.python.Roots
	}
	r.warnOfIgnoredFiles()
	return strayInstall(r.python)
}

func (r *Run) findPython() toolchain.Python {
	checkouts := []string{r.Repo.Checkout}
	if first, ok := strings.CutSuffix(r.Repo.Common, "/.git"); ok {
		checkouts = append(checkouts, first)
	}
	return toolchain.FindPython(checkouts, r.pool.Dir, os.Getenv, slices.Concat(r.Checks, r.Final))
}

func strayInstall(python toolchain.Python) error {
	if python.Stray == "" {
		return nil
	}
	return fmt.Errorf("%s imports from one of ralph's workspaces, where an agent has installed the project.\nTo point it back, run `pip install -e .` in your checkout", python.Stray)
}

// warnOfStrayInstall says so if an agent of this run has repointed the user's Python.
func (r *Run) warnOfStrayInstall() {
	if len(r.Imports) == 0 {
		return
	}
	if python := r.findPython(); python.Stray != "" {
		r.observer.Notice(strayInstall(python).Error())
	}
}

// mayBeNeeded picks out the ignored files that a project often cannot run
// without: settings, and generated Python modules.
func (r *Run) mayBeNeeded(file string) bool {
	isModule := path.Ext(file) == ".py" || path.Ext(file) == ".so"
	return strings.HasPrefix(path.Base(file), ".env") ||
		isModule && slices.ContainsFunc(r.Imports, func(root string) bool { return root == "." || strings.HasPrefix(file, root+"/") })
}

func (r *Run) warnOfIgnoredFiles() {
	left := slices.DeleteFunc(r.pool.IgnoredFiles(), func(file string) bool {
		return !r.mayBeNeeded(file) || slices.ContainsFunc(r.cfg.Copy, func(pattern string) bool {
			matched, _ := path.Match(pattern, file)
			return matched || strings.HasPrefix(file, pattern+"/")
		})
	})
	if len(left) > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("workspaces lack %s that git ignores. If the project needs that, add to %s:\ncopy = %s",
			text.Count(len(left), "file"), config.File, config.List(slices.Concat(r.cfg.Copy, left))))
	}
}
