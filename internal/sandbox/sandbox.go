// Package sandbox says where a confined program may write.
package sandbox

import (
	"errors"
	"fmt"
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
	Config    config.Config
	Protected []string // the user's repository, and other tasks' workspaces
}

// Preflight refuses a run that could not be confined.
func (r Rules) Preflight(shared bool) error {
	if r.Config.Sandbox != config.On {
		return nil
	}
	if shared {
		return unconfinable(errors.New(`workspace = "shared" has agents write to your checkout, ` +
			"which the sandbox forbids"))
	}
	if err := proc.CanSandbox(); err != nil {
		return unconfinable(err)
	}
	_, err := r.For(agent.Agent{})
	return err
}

// RefuseAgent refuses an agent that could not be confined.
func RefuseAgent(cfg config.Config, program agent.Agent) error {
	switch {
	case cfg.Sandbox == config.On && program.IsOperator():
		return unconfinable(errors.New("ralph does not start the operator, so the sandbox cannot hold it; " +
			"name another agent with --agent"))
	case cfg.Sandbox == config.On && program.SandboxesItself() && cfg.Permissions == agent.Edits:
		return unconfinable(fmt.Errorf(`with permissions = "edits", %s uses a sandbox of its own, `+
			"which cannot start inside ralph's", program.Name))
	}
	return nil
}

func unconfinable(cause error) error {
	return fmt.Errorf("%w.\nTo run with no sandbox, set sandbox = false in %s", cause, config.File)
}

// WarnUnconfined tells a person who starts an agent on their terminal that no keeper holds it.
func WarnUnconfined(cfg config.Config, agentName string) {
	if cfg.Sandbox == config.On {
		fmt.Fprintf(os.Stderr, "ralph: %s runs outside the sandbox here, which holds only unattended turns\n", agentName)
	}
}

// For returns where a program may write, beside its own folders, or nil if
// it is not to be confined. A command has the zero agent. The paths are looked
// at afresh each time, since any may have become a link.
func (r Rules) For(program agent.Agent, own ...string) (*proc.Sandbox, error) {
	if r.Config.Sandbox != config.On {
		return nil, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, unconfinable(err)
	}
	folders, paths := program.State(home)
	folders = append(folders, toolchain.Caches(home)...)
	for _, path := range r.Config.SandboxPaths {
		if rest, ok := strings.CutPrefix(path, "~"); ok {
			path = filepath.Join(home, rest)
		}
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("sandbox_paths: %w; make it, or take it off the list", err)
		}
		paths = append(paths, path)
	}

	box := &proc.Sandbox{}
	for _, path := range outermost(slices.Concat(folders, paths)) {
		if err := r.refuseWritable(realPath(path)); err != nil {
			return nil, err
		}
		if slices.Contains(folders, path) {
			_ = os.MkdirAll(path, 0o700) // its program could not
		}
		box.Writable = append(box.Writable, realPath(path))
	}
	for _, dir := range own {
		box.Writable = append(box.Writable, realPath(dir))
	}
	return box, nil
}

func (r Rules) refuseWritable(path string) error {
	for _, guarded := range r.Protected {
		if guarded = realPath(guarded); isWithin(path, guarded) || isWithin(guarded, path) {
			return unconfinable(fmt.Errorf("the sandbox would allow writes to %s, as a cache, an agent's state "+
				"or one of sandbox_paths, and so to %s, which it must protect", path, guarded))
		}
	}
	return nil
}

// outermost keeps the absolute paths that lie in no other. A confined program
// could replace an inner one with a link to anywhere.
func outermost(paths []string) (kept []string) {
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if filepath.IsAbs(path) && !slices.ContainsFunc(kept, func(outer string) bool { return isWithin(path, outer) }) {
			kept = append(kept, path)
		}
	}
	return kept
}

func isWithin(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// realPath resolves the links in as much of an absolute path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return resolved
	}
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}
