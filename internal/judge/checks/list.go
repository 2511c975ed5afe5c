package checks

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"ralph/internal/config"
	"ralph/internal/project"
	"ralph/internal/toolchain"
	"ralph/internal/work"
)

// ErrNone refuses a run that could not tell good work from bad.
var ErrNone = errors.New("no checks are set and none were detected, so ralph could not tell good work from bad.\n" +
	"Name one with --verify 'make test' or with verify in " + config.File + ",\n" +
	"give the plan's first task a verify line, or land work unchecked with --no-verify")

// List is a run's checks. The zero value has none.
type List struct {
	Pinned     []work.Command // the project's, as the user's checkout defined them at the start
	DetectedIn []string
	Warnings   []string
	// StandIn is the task whose checks are used for any that has none, until the project has some.
	StandIn work.Spec

	env *project.Env
}

// Choose pins the project's checks.
func Choose(env *project.Env) (*List, error) {
	l, commands := &List{env: env}, env.Config.Verify
	if env.Flags.NoVerify {
		return l, nil
	}
	if commands == nil {
		found := env.DetectChecks()
		commands, l.DetectedIn, l.Warnings = found.Commands, found.From, found.LeftOut
	}
	l.Pinned = with(nil, commands, true)
	const file = work.ValidateScript
	info, err := os.Stat(env.Path(file))
	if err != nil { // most projects have none
		return l, nil
	}
	if info.Mode()&0o111 == 0 {
		l.Warnings = append(l.Warnings, file+" is not executable, so it is not a check; to make it one: chmod +x "+file)
		return l, nil
	}
	script, err := os.ReadFile(env.Path(file))
	l.Pinned = append(l.Pinned, work.Command{Shell: file, Script: script, Role: work.CheckRole, Project: true})
	return l, err
}

// with appends the commands that are not there yet.
func with(checks []work.Command, commands []string, project bool) []work.Command {
	for _, command := range commands {
		if !slices.Contains(Shells(checks), command) {
			checks = append(slices.Clip(checks), work.Command{Shell: command, Role: work.CheckRole, Project: project})
		}
	}
	return checks
}

// Shells returns the checks as text.
func Shells(checks []work.Command) []string {
	shells := make([]string, len(checks))
	for i, c := range checks {
		shells[i] = c.Shell
	}
	return shells
}

// Version changes when a pass on some tree would no longer stand.
func (l *List) Version() string {
	if l.env == nil || l.env.Flags.NoVerify {
		return ""
	}
	var script []byte
	for _, c := range l.Pinned {
		script = append(script, c.Script...)
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", Shells(l.Pinned), l.env.Config.Setup, script)))
}

// Detects reports whether the checks are left to detection.
func (l *List) Detects() bool {
	return l.env != nil && l.env.Branch != "" && l.env.Config.Verify == nil && !l.env.Flags.NoVerify
}

// Project returns the checks for all work on top of a commit. Detection only ever
// adds to those that the run began with, so that a new project gains its checks
// as it grows, and no agent can drop one.
func (l *List) Project(onto string) []work.Command {
	if !l.Detects() || onto == "" {
		return l.Pinned
	}
	files := l.env.Repo.Files(onto)
	return with(l.Pinned, toolchain.DetectChecks(files, files).Commands, true)
}

// For returns a task's checks, for its work on top of a commit.
func (l *List) For(def work.Definition, onto string) []work.Command {
	if def.ID == work.FinalChecks { // the others have passed on this very commit
		return with(nil, def.Verify, false)
	}
	checks := with(l.Project(onto), def.Verify, false)
	if def.Branch != "" && !l.env.Flags.NoVerify { // on a branch of its own, no later step would run them
		checks = with(checks, l.env.Config.VerifyFinal, true)
	}
	if len(checks) == 0 && !def.ReadOnly {
		return with(nil, l.StandIn.Verify, false)
	}
	return checks
}

// RefuseUnchecked refuses a run that would land any of the open tasks with no
// check at all, unless the user has asked for that. A plan may start on the
// strength of its first task's own checks, which then stand in.
func (l *List) RefuseUnchecked(all, open []work.Definition) error {
	if env := l.env; len(l.Pinned) > 0 || env.Flags.NoVerify || env.Config.Verify != nil || l.StandIn.ID != "" {
		return nil
	}
	first := slices.IndexFunc(all, func(t work.Definition) bool { return !t.ReadOnly && t.Mark != work.Skipped })
	if first >= 0 && all[first].Verify != nil {
		l.StandIn = all[first].Spec
		return nil
	}
	unchecked := func(t work.Definition) bool { return len(t.Verify) == 0 && !t.ReadOnly }
	if len(all) == 0 || slices.ContainsFunc(open, unchecked) {
		return fmt.Errorf("%w%s", ErrNone, strings.Join(append([]string{""}, l.Warnings...), "\n"))
	}
	return nil
}
