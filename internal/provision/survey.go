package provision

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"ralph/internal/config"
	"ralph/internal/text"
	"ralph/internal/toolchain"
)

// Survey is how the user's project differs from a bare workspace, and what ralph or they can do about that.
type Survey struct {
	Setup    Setup
	Imports  []string // the folders that PYTHONPATH names in each workspace
	Warnings []string

	checks []string
	python toolchain.Python
}

// Look makes the survey, for a run with these checks.
func (ws *Workspaces) Look(checks []string) error {
	env := ws.env
	ws.Survey = Survey{checks: checks}
	if env.Shared || env.Config.Setup != nil && env.Branch == "" && len(checks) == 0 {
		return nil
	}
	ws.Setup = setupFor(env, "HEAD")
	for _, pattern := range env.Config.Copy {
		if matches, _ := fs.Glob(os.DirFS(env.Repo.Checkout), pattern); len(matches) == 0 {
			ws.Warnings = append(ws.Warnings, "copy: nothing in the checkout matches "+pattern)
		}
	}
	if ws.python = ws.findPython(); !toolchain.MakesVenv(ws.Setup.Commands) { // or each has an install of its own
		ws.Imports = ws.python.Roots
	}
	if left := slices.DeleteFunc(env.Pool.IgnoredFiles(), ws.canDoWithout); len(left) > 0 {
		const format = "workspaces lack %s that git ignores. If the project needs that, add to %s:\ncopy = %s"
		all := config.List(slices.Concat(env.Config.Copy, left))
		ws.Warnings = append(ws.Warnings, fmt.Sprintf(format, text.Count(len(left), "file"), config.File, all))
	}
	return strayInstall(ws.python)
}

// canDoWithout is false for the ignored files that a project often needs and
// that are not copied: settings, and generated Python modules.
func (ws *Workspaces) canDoWithout(file string) bool {
	isModule := path.Ext(file) == ".py" || path.Ext(file) == ".so"
	holds := func(folder string) bool { return folder == "." || strings.HasPrefix(file, folder+"/") }
	copies := func(pattern string) bool { matched, _ := path.Match(pattern, file); return matched || holds(pattern) }
	needed := strings.HasPrefix(path.Base(file), ".env") || isModule && slices.ContainsFunc(ws.Imports, holds)
	return !needed || slices.ContainsFunc(ws.env.Config.Copy, copies)
}

func (ws *Workspaces) findPython() toolchain.Python {
	checkouts := []string{ws.env.Repo.Checkout}
	if first, ok := strings.CutSuffix(ws.env.Repo.Common, "/.git"); ok {
		checkouts = append(checkouts, first)
	}
	return toolchain.FindPython(checkouts, ws.env.Pool.Dir, os.Getenv, ws.checks)
}

func strayInstall(python toolchain.Python) error {
	if python.Stray == "" {
		return nil
	}
	return fmt.Errorf("%s imports from one of ralph's workspaces, where an agent has installed the project.\n"+
		"To point it back, run `pip install -e .` in your checkout", python.Stray)
}

var plainProgram = text.Regexp(`^[\w.+-]+(\s|$)`)

// missingProgram returns the program that a command starts with, if it is a bare name that the shell would not find.
func missingProgram(command string, env []string) string {
	_, command = toolchain.SplitFolder(command)
	program := strings.TrimSpace(plainProgram().FindString(command))
	if program == "" {
		return ""
	}
	unsets := func(entry string) bool { return !strings.Contains(entry, "=") }
	probe := exec.Command("sh", "-c", `command -v -- "$0"`, program)
	if probe.Env = append(os.Environ(), slices.DeleteFunc(slices.Clone(env), unsets)...); probe.Run() == nil {
		return ""
	}
	return program
}

// noWorkspace stands for a workspace that has no virtualenv yet.
const noWorkspace = os.DevNull

// RefuseMissingSetup finds a setup that this machine cannot start.
func (ws *Workspaces) RefuseMissingSetup() error {
	for i, command := range ws.Setup.Commands {
		if ws.env.Runner == config.Temporal || i > 0 && ws.Setup.From == nil { // workers, or earlier commands, may provide it
			break
		}
		switch program := missingProgram(command, ws.python.SetupEnv(noWorkspace)); {
		case program == "":
		case missingProgram(command, nil) == "":
			return fmt.Errorf("the setup %q cannot start: %s is only in your virtualenv, which setup may not alter.\n"+
				"In %s, set setup = [], or give each workspace its own:\n%s",
				command, program, config.File, toolchain.OwnVenvRecipe)
		default:
			return fmt.Errorf("the setup %q cannot start: %s is not on the PATH.\n"+
				"Install it, or set setup in %s; [] means none", command, program, config.File)
		}
	}
	return nil
}

var relativeVenv = text.Regexp(`^(?:\./)?(\.?venv)/bin/`)

// RefuseMissingChecks finds a check that this machine cannot start.
func (ws *Workspaces) RefuseMissingChecks() error {
	env := ws.env
	if env.Runner == config.Temporal || toolchain.MakesVenv(ws.Setup.Commands) && ws.RefuseMissingSetup() == nil {
		return nil // the workers, or the workspace's own virtualenv, may have them
	}
	for _, command := range ws.checks {
		if program := missingProgram(command, ws.python.Env(noWorkspace)); program != "" {
			return fmt.Errorf("the check %q cannot start: %s is not on the PATH.\n"+
				"Install it, or name another check in %s", command, program, config.File)
		}
		m := relativeVenv().FindStringSubmatch(command)
		if m != nil && !env.Shared && len(ws.Setup.Commands) == 0 && !slices.Contains(env.Config.Copy, m[1]) {
			return fmt.Errorf("the check %q cannot start: workspaces have no %s.\n"+
				"Write it as %q, and your virtualenv is used", command, m[1], strings.TrimPrefix(command, m[0]))
		}
	}
	return nil
}
