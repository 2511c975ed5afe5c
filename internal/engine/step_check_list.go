package engine

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/plan"
	"ralph/internal/text"
	"ralph/internal/toolchain"
)

// check is a shell command that judges a tree.
type check struct {
	command  string
	role     string                   // checkRole, hookRole or setupRole, for messages
	name     string                   // for messages, if the command would say too much
	project  bool                     // it judges every item, so it should pass on the branch too
	script   []byte                   // the user's validateScript, which command runs
	distrust func(output string) bool // turns a pass into a failure
	writes   []string                 // what a sandbox must allow, beside the workspace
}

const (
	checkRole      = "check"
	setupRole      = "setup"
	hookRole       = "hook"
	validateScript = ".ralph/validate.sh"
)

var errNoChecks = errors.New("no checks are set and none were detected, so ralph could not tell good work from bad.\n" +
	"Name one with --verify 'make test' or with verify in " + config.File + ",\ngive the plan's first task a verify line, or land work unchecked with --no-verify")

// chooseChecks pins the project's checks as the user's checkout defines them.
func (r *Run) chooseChecks() error {
	r.Checks = []string{}
	if r.flags.NoVerify {
		return nil
	}
	commands := r.cfg.Verify
	if commands == nil {
		commands, r.DetectedIn = config.DetectChecks(os.DirFS(r.Repo.Checkout))
	}
	r.checks = withChecks(nil, commands, true)
	var script []byte
	if info, err := os.Stat(r.path(validateScript)); err == nil && info.Mode()&0o111 == 0 {
		r.Warnings = append(r.Warnings, validateScript+" is not executable, so it is not a check; to make it one: chmod +x "+validateScript)
	} else if err == nil {
		if script, err = os.ReadFile(r.path(validateScript)); err != nil {
			return err
		}
		r.checks = append(r.checks, check{command: validateScript, role: checkRole, project: true, script: script})
	}
	r.Checks = append(r.Checks, commandsOf(r.checks)...)
	r.rules.Checks = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", r.Checks, r.cfg.Setup, script)))
	return nil
}

// withChecks appends the commands that are not there yet.
func withChecks(checks []check, commands []string, project bool) []check {
	checks = slices.Clone(checks)
	for _, command := range commands {
		if !slices.Contains(commandsOf(checks), command) {
			checks = append(checks, check{command: command, role: checkRole, project: project})
		}
	}
	return checks
}

func commandsOf(checks []check) (commands []string) {
	for _, c := range checks {
		commands = append(commands, c.command)
	}
	return commands
}

// detects reports whether the run's checks are left to detection.
func (r *Run) detects() bool { return r.Branch != "" && r.cfg.Verify == nil && !r.flags.NoVerify }

// projectChecks returns the checks for all work on top of a commit. Detection
// only ever adds to those that the run began with, so that a new project gains
// its checks as it grows, and no agent can drop one.
func (r *Run) projectChecks(onto string) []check {
	if !r.detects() || onto == "" {
		return r.checks
	}
	detected, _ := config.DetectChecks(r.Repo.Files(onto))
	return withChecks(r.checks, detected, true)
}

// checksFor returns an item's checks, for its work on top of a commit.
func (r *Run) checksFor(def item, onto string) []check {
	if def.ID == finalID { // the others have passed on this very commit
		return withChecks(nil, def.Verify, false)
	}
	checks := withChecks(r.projectChecks(onto), def.Verify, false)
	if len(checks) == 0 && !def.ReadOnly {
		return withChecks(nil, r.standIns, false)
	}
	return checks
}

// refuseUnchecked refuses a run that would land work with no check at all,
// unless the user has asked for that. A plan may start on the strength of its
// first task's own checks, which then stand in until the project has some.
func (r *Run) refuseUnchecked() error {
	switch r.flags.byHand.(type) {
	case core.Visit, core.Presence:
		return nil
	}
	if len(r.checks) > 0 || r.trying || r.flags.NoVerify || r.cfg.Verify != nil {
		return nil
	}
	if r.planFile == nil || len(r.planFile.parsed.Tasks) == 0 {
		return errNoChecks
	}
	tasks := r.planFile.parsed.Tasks
	if first := slices.IndexFunc(tasks, func(t plan.Task) bool { return !t.ReadOnly && t.Mark != plan.Skipped }); first >= 0 && tasks[first].Verify != nil {
		r.StandIn, r.standIns = tasks[first].ID, tasks[first].Verify
		return nil
	}
	if slices.ContainsFunc(r.openTasks(), func(t plan.Task) bool { return len(t.Verify) == 0 && !t.ReadOnly }) {
		return errNoChecks
	}
	return nil
}

// checksNothing reports whether the plan's work, as it stands, goes from its turn straight to the branch.
func (r *Run) checksNothing() bool {
	if r.planFile == nil || len(r.checks) > 0 || r.detects() || r.rules.Hooks || r.rules.Reviewer != "" {
		return false
	}
	return !slices.ContainsFunc(r.openTasks(), func(t plan.Task) bool { return len(t.Verify) > 0 })
}

var plainProgram = text.Regexp(`^[\w.+-]+(\s|$)`)

// missingProgram returns the program that a command starts with, if it is a
// bare name that the shell would not find.
func missingProgram(command string, env []string) string {
	program := strings.TrimSpace(plainProgram().FindString(command))
	if program == "" {
		return ""
	}
	probe := exec.Command("sh", "-c", `command -v -- "$0"`, program)
	probe.Env = append(os.Environ(), slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return !strings.Contains(entry, "=") })...)
	if probe.Run() == nil {
		return ""
	}
	return program
}

// noWorkspace stands for a workspace that has no virtualenv yet.
const noWorkspace = os.DevNull

// refuseMissingTools finds a setup or a check that this machine cannot start.
func (r *Run) refuseMissingTools() error {
	return cmp.Or(r.refuseMissingSetup(), r.refuseMissingChecks())
}

func (r *Run) refuseMissingSetup() error {
	if r.rules.Fleet { // it is the workers that need the tools
		return nil
	}
	for i, command := range r.Setup {
		if i > 0 && r.SetupFrom == nil { // the commands before may provide it
			break
		}
		switch program := missingProgram(command, r.python.SetupEnv(noWorkspace)); {
		case program == "":
		case missingProgram(command, nil) == "":
			return fmt.Errorf("the setup %q cannot start: %s is only in your virtualenv, which setup may not alter.\nIn %s, set setup = [], or give each workspace its own:\n%s",
				command, program, config.File, toolchain.OwnVenvRecipe)
		default:
			return fmt.Errorf("the setup %q cannot start: %s is not on the PATH.\nInstall it, or set setup in %s; [] means none", command, program, config.File)
		}
	}
	return nil
}

var relativeVenv = text.Regexp(`^(?:\./)?(\.?venv)/bin/`)

func (r *Run) refuseMissingChecks() error {
	if r.rules.Fleet || toolchain.MakesVenv(r.Setup) && r.refuseMissingSetup() == nil { // the workers, or the workspace's own virtualenv, may have them
		return nil
	}
	for _, command := range slices.Concat(r.Checks, r.Final) {
		if program := missingProgram(command, r.python.Env(noWorkspace)); program != "" {
			return fmt.Errorf("the check %q cannot start: %s is not on the PATH.\nInstall it, or name another check in %s", command, program, config.File)
		}
		if m := relativeVenv().FindStringSubmatch(command); m != nil && !r.rules.Shared && len(r.Setup) == 0 && !slices.Contains(r.cfg.Copy, m[1]) {
			return fmt.Errorf("the check %q cannot start: workspaces have no %s.\nWrite it as %q, and your virtualenv is used", command, m[1], strings.TrimPrefix(command, m[0]))
		}
	}
	return nil
}
