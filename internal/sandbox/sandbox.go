package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/proc"
	"ralph/internal/toolchain"
)

// Rules are a run's.
type Rules struct {
	Config   config.Config
	Shared   bool // work is done in the user's checkout
	Forge    bool // the run has pull requests, so text from a forge reaches its agents
	Checkout string
	Stores   []string // the user's .git, and the pool of workspaces
	Logins   []string // the repository's files that hold a credential
}

// Obstacle returns why nothing in the run can be confined, or nil.
func (r Rules) Obstacle() error {
	if r.Shared {
		return errors.New(`workspace = "shared" has agents write to your checkout, which the sandbox forbids`)
	}
	_, err := os.UserHomeDir()
	return cmp.Or(err, proc.CanSandbox())
}

// AgentObstacle returns why an agent's turns cannot be confined, or nil.
func AgentObstacle(cfg config.Config, program agent.Agent) error {
	switch {
	case program.IsOperator():
		return errors.New("ralph does not start the operator, so the sandbox cannot hold it")
	case program.SandboxesItself() && cfg.Permissions == agent.Edits:
		return fmt.Errorf(`with permissions = "edits", %s uses a sandbox of its own, which cannot start inside ralph's`,
			program.Name)
	}
	return nil
}

// Confines reports whether a program is to be confined. A command has the zero agent.
func (r Rules) Confines(program agent.Agent) bool {
	if r.Config.Sandbox == config.Auto {
		return r.Obstacle() == nil && AgentObstacle(r.Config, program) == nil
	}
	return r.Config.Sandbox == config.On
}

// KeepsFilesApart reports whether two commands can write to no folder in common, caches aside.
func (r Rules) KeepsFilesApart() bool {
	return r.Confines(agent.Agent{}) && len(r.Config.SandboxPaths) == 0
}

// Preflight refuses a run that could not be confined as it must be.
func (r Rules) Preflight() error {
	if err := Require(r.Config, r.Obstacle()); err != nil {
		return err
	}
	_, err := r.For(agent.Agent{}, "")
	return err
}

// Require turns an obstacle into an error, if the user insists on the sandbox.
func Require(cfg config.Config, obstacle error) error {
	if obstacle == nil || cfg.Sandbox != config.On {
		return nil
	}
	return fmt.Errorf("%w.\nTo run all the same, set sandbox = \"auto\" in place of true", obstacle)
}

// For returns the sandbox of a program that works in dir and may write to its own
// folders, or nil if it is not to be confined. The paths are looked at afresh each
// time, since any may have become a link.
func (r Rules) For(program agent.Agent, dir string, own ...string) (*proc.Sandbox, error) {
	if !r.Confines(program) {
		return nil, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	allowed, err := r.allowedByUser(home)
	if err != nil {
		return nil, err
	}
	folders, files := program.State(home)
	folders = append(folders, toolchain.Caches(home, dir)...)
	if settings := program.Config(home); settings != "" {
		_ = os.MkdirAll(settings, 0o700) // its program could not
	}
	box := &proc.Sandbox{}
	for _, path := range outermost(slices.Concat(folders, files, allowed)) {
		if slices.Contains(folders, path) {
			_ = os.MkdirAll(path, 0o700) // its program could not
		}
		box.Writable = append(box.Writable, r.unprotectedParts(realPath(path))...)
	}
	for _, path := range own {
		box.Writable = append(box.Writable, realPath(path))
	}
	box.Hidden = slices.DeleteFunc(append(credentials(home, program), r.Logins...), func(path string) bool {
		return box.MayWrite(path) || proc.IsWithin(realPath(dir), path)
	})
	if path, rest := npmLogin(home); path != "" && !box.MayWrite(path) { // installs need its mirrors and scopes
		box.Hidden = append(box.Hidden, path)
		box.Npmrc = &rest
	}
	return box, nil
}

func (r Rules) allowedByUser(home string) (paths []string, err error) {
	for _, path := range r.Config.SandboxPaths {
		if rest, ok := strings.CutPrefix(path, "~"); ok {
			path = filepath.Join(home, rest)
		}
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("sandbox_paths: %w; make it, or take it off the list", err)
		}
		if guarded := r.overlap(realPath(path)); guarded != "" {
			return nil, fmt.Errorf("sandbox_paths: %s would allow writes to %s, which the sandbox must protect.\n"+
				"Take it off the list, or set sandbox = false", path, guarded)
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// overlap returns the protected folder that holds a path or lies in it, or "".
func (r Rules) overlap(path string) string {
	for _, guarded := range append(slices.Clip(r.Stores), r.Checkout) {
		if guarded = realPath(guarded); proc.IsWithin(path, guarded) || proc.IsWithin(guarded, path) {
			return guarded
		}
	}
	return ""
}

// unprotectedParts returns as much of a folder as can be allowed. It is all of a
// cache that the user keeps in their checkout, as they do if that is their home.
func (r Rules) unprotectedParts(path string) (parts []string) {
	guarded, checkout := r.overlap(path), realPath(r.Checkout)
	isCacheInCheckout := guarded == checkout && !proc.IsWithin(checkout, path)
	if guarded == "" || isCacheInCheckout {
		return []string{path}
	}
	if proc.IsWithin(path, guarded) || path == checkout {
		return nil
	}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			parts = append(parts, r.unprotectedParts(filepath.Join(path, entry.Name()))...)
		}
	}
	return parts
}

// outermost keeps the absolute paths that lie in no other. A confined program
// could replace an inner one with a link to anywhere.
func outermost(paths []string) (kept []string) {
	for _, path := range slices.Sorted(slices.Values(paths)) {
		holds := func(outer string) bool { return proc.IsWithin(path, outer) }
		if filepath.IsAbs(path) && !slices.ContainsFunc(kept, holds) {
			kept = append(kept, path)
		}
	}
	return kept
}

// realPath resolves the links in as much of an absolute path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return resolved
	}
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}
