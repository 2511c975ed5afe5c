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
	"ralph/internal/git"
	"ralph/internal/text"
	"ralph/internal/toolchain"
)

// agentFiles are the agents' own instructions and settings, which people often
// keep out of git. They are copied into every worktree.
var agentFiles = []string{"CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", ".claude/settings.local.json", ".clinerules"}

// furnish makes a worktree as like the user's project as it can be: the layout,
// submodules, copied files and dependencies. A setup command that fails is a
// failure of the tree, not an error.
func (r *Run) furnish(ctx context.Context, j job, w *git.Worktree, layout git.Layout, base string) (*core.Failure, error) {
	tree := cmp.Or(layout.Tree, layout.Commit)
	if err := w.Reset(r.withKept(layout, base)); err != nil || j.Shared || r.holdsFilesOnly(j) { // the checkout is set up already
		return nil, err
	}
	if err := w.ResetSubmodules(); err != nil {
		return &core.Failure{Summary: "the submodules could not be checked out", Output: err.Error()}, nil
	}
	if err := w.Copy(slices.Concat(agentFiles, r.cfg.Copy)); err != nil {
		return nil, err
	}
	return r.setUp(ctx, j, w, tree, base)
}

// withKept adds to a layout the dependencies and caches that outlast a reset.
func (r *Run) withKept(layout git.Layout, base string) git.Layout {
	layout.Folders, layout.Cache = []string{"node_modules/", ".venv/"}, r.cfg.Cache
	if tracked, _ := r.Repo.Resolve(base + ":target"); tracked == "" { // then it is Cargo's or Maven's
		layout.Folders = append(layout.Folders, "/target/")
	}
	return layout
}

// setupFor returns the configured setup, or else the one that the files call for.
func (r *Run) setupFor(files fs.FS) (commands, from []string) {
	if r.cfg.Setup != nil {
		return r.cfg.Setup, nil
	}
	return toolchain.DetectSetup(files)
}

func (r *Run) setUp(ctx context.Context, j job, w *git.Worktree, tree, base string) (failure *core.Failure, err error) {
	commands, from := r.setupFor(r.Repo.Files(tree))
	if len(commands) == 0 {
		return nil, nil
	}
	inputs, lockFiles := slices.Clone(commands), from
	if from == nil {
		lockFiles = toolchain.LockFiles
	}
	for _, file := range lockFiles {
		id, _ := r.Repo.Resolve(tree + ":" + file)
		inputs = append(inputs, id)
	}
	errFailed := errors.New("setup failed")
	err = w.SetUp(fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(inputs, "\x00")))), func() (err error) {
		for _, command := range commands {
			if failure, err = r.runCheck(ctx, j, w, check{command: command, role: setupRole}, base); err != nil || failure != nil {
				return errors.Join(err, errFailed)
			}
		}
		return nil
	})
	if failure == nil {
		return nil, err
	}
	if from != nil {
		failure.Output += "\nThat command was detected from " + strings.Join(from, " and ") + ". To choose another, or none, set setup in " + config.File + "."
	}
	return failure, nil
}

// surveyProject finds how the user's project differs from a bare worktree, and
// says what ralph will do about that or what the user should.
func (r *Run) surveyProject() (err error) {
	if r.rules.Shared || r.cfg.Setup != nil && r.Branch == "" && len(r.checks) == 0 {
		return nil
	}
	checkout := os.DirFS(r.Repo.Checkout)
	r.Setup, r.SetupFrom = r.setupFor(r.Repo.Files("HEAD"))
	for _, pattern := range r.cfg.Copy {
		if matches, _ := fs.Glob(checkout, pattern); len(matches) == 0 {
			r.Warnings = append(r.Warnings, "copy: nothing in the checkout matches "+pattern)
		}
	}
	if r.python, err = r.findPython(); toolchain.MakesVenv(r.Setup) {
		err = nil // each worktree has an install of its own
	} else {
		r.Imports = r.python.Roots
	}
	r.warnOfIgnoredFiles()
	return cmp.Or(err, strayInstall(r.python))
}

func (r *Run) findPython() (toolchain.Python, error) {
	return toolchain.FindPython(r.Repo.Checkout, r.pool.Dir, os.Getenv, slices.Concat(r.Checks, r.Final))
}

func strayInstall(python toolchain.Python) error {
	if python.Stray == "" {
		return nil
	}
	return fmt.Errorf("%s imports from one of ralph's worktrees, where an agent has installed the project.\nTo point it back, run `pip install -e .` in your checkout", python.Stray)
}

// warnOfStrayInstall says so if an agent of this run has repointed the user's Python.
func (r *Run) warnOfStrayInstall() {
	if len(r.Imports) == 0 {
		return
	}
	if python, _ := r.findPython(); python.Stray != "" {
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
	left := slices.DeleteFunc(r.Repo.IgnoredFiles(), func(file string) bool {
		return !r.mayBeNeeded(file) || slices.ContainsFunc(r.cfg.Copy, func(pattern string) bool {
			matched, _ := path.Match(pattern, file)
			return matched || strings.HasPrefix(file, pattern+"/")
		})
	})
	if len(left) > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("worktrees lack %s that git ignores. If the project needs that, add to %s:\ncopy = %s",
			text.Count(len(left), "file"), config.File, config.List(slices.Concat(r.cfg.Copy, left))))
	}
}
