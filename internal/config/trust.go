package config

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Ignored is a setting of the repository's that would loosen the user's limits, and that they have not accepted.
type Ignored struct {
	Origin  string `json:"origin"`  // its file and line
	Setting string `json:"setting"` // key = value, in full
}

// Warnings says which settings do not count, and how to accept them.
func (c Config) Warnings() (all []string) {
	for _, i := range c.Ignored {
		all = append(all, fmt.Sprintf("%s: %s is ignored, as it would loosen your own settings. To accept it: ralph trust",
			i.Origin, i.Setting))
	}
	return all
}

// limits are the settings without the repository's file.
type limits struct {
	Config
	set      map[string]bool // the keys that the user has set
	anyEdits bool            // some layer, maybe the repository's, sets permissions = "edits"
}

// loosenedBy reports whether a key's value in the repository's file allows more than the user does. What
// sets the sandbox's reach is held to the defaults too. The rest is a project's to choose until the user does.
func (l limits) loosenedBy(key string, repo Config) bool {
	noPush := l.set["push"] && !l.Push && !l.PushWork
	noWorkPush := noPush || l.set["push_work"] && !l.PushWork
	switch key {
	case "sandbox":
		order := []Switch{Off, Auto, On}
		return slices.Index(order, repo.Sandbox) < slices.Index(order, l.Sandbox)
	case "sandbox_paths":
		return len(beyond(repo.SandboxPaths, l.SandboxPaths)) > 0
	case "pass_env":
		return len(beyond(repo.PassEnv, l.PassEnv)) > 0
	case "max_cost_usd":
		return l.MaxCost > 0 && (repo.MaxCost == 0 || repo.MaxCost > l.MaxCost)
	case "reserve":
		return repo.Reserve < l.Reserve
	case "best_of":
		return l.set[key] && repo.BestOf > l.BestOf
	case "permissions":
		return l.Permissions == "edits" && repo.Permissions != "edits"
	case "approval":
		return l.ApprovesAll() && !repo.ApprovesAll()
	case "guard":
		return l.set[key] && l.Guard && !repo.Guard
	case "review":
		return l.set[key] && repo.Review != l.Review && (l.Reviewer() != "" || repo.Review == ReviewOff)
	case "workspace": // nothing is confined in a shared one
		return (l.set[key] || l.Sandbox != Off) && l.Workspace != "shared" && repo.Workspace == "shared"
	case "agents.codex.path", "agents.codex.args": // with "edits", codex is left to a sandbox of its own
		theirs, mine := repo.Agents["codex"], l.Agents["codex"]
		changes := theirs.Path != "" && theirs.Path != mine.Path || len(beyond(theirs.Args, mine.Args)) > 0
		if changes && l.anyEdits && l.Sandbox != Off {
			return true
		}
	case "push":
		return noPush && repo.Push
	case "push_work":
		return noWorkPush && repo.PushWork
	case "runner": // a fleet pushes work
		return noWorkPush && l.Runner != Temporal && repo.Runner == Temporal
	case "fleet.remote":
		return l.set[key] && repo.Fleet.Remote != l.Fleet.Remote
	case "push_specs":
		return !l.PushSpecs && repo.PushSpecs
	case "fetch_work":
		return !l.FetchWork && repo.FetchWork
	}
	for name, a := range repo.Agents { // a built-in agent has flags that grant every permission
		if l.Permissions == "edits" && len(beyond(a.Args, l.Agents[name].Args)) > 0 {
			return true
		}
	}
	return false
}

// beyond returns the items that are not among the others.
func beyond(items, others []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(others, item) })
}

// sift parts the repository's settings into those that count and those that do not. Above are
// the environment's and the flags', which win anyway.
func sift(user, repo, above []setting, accepted []string) (counted []setting, ignored []Ignored) {
	own := limits{Config: defaults(), set: map[string]bool{}}
	own.anyEdits = slices.ContainsFunc(slices.Concat(user, repo, above), func(s setting) bool {
		value, _ := str(s.value)
		return s.key() == "permissions" && strings.EqualFold(value, "edits")
	})
	for _, s := range slices.Concat(user, above) {
		own.set[s.key()] = own.apply(s) == nil
	}
	for _, s := range repo {
		var alone Config
		moot := slices.ContainsFunc(above, func(other setting) bool { return other.key() == s.key() })
		if moot || alone.apply(s) != nil { // Load reports a bad value
			counted = append(counted, s)
			continue
		}
		if s.key() == "protect" { // it adds to the user's globs
			s.value = anyList(slices.Concat(own.Protect, beyond(alone.Protect, own.Protect)))
		}
		if own.loosenedBy(s.key(), alone) && !slices.Contains(accepted, s.written()) {
			ignored = append(ignored, Ignored{s.origin, s.written()})
		} else {
			counted = append(counted, s)
		}
	}
	return counted, ignored
}

func anyList(items []string) []any {
	all := make([]any, len(items))
	for i, item := range items {
		all[i] = item
	}
	return all
}

// written is a valid setting on one line, with nothing left out.
func (s setting) written() string {
	var value strings.Builder
	encoder := json.NewEncoder(&value)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s.value) // plain data
	return s.key() + " = " + strings.TrimSpace(value.String())
}

// trustFile lists what the user has accepted in one checkout. It is beside their own
// config, where neither a clone nor a confined program can write.
func trustFile(checkout string, getenv func(string) string) string {
	own := userFile(getenv)
	if own == "" {
		return ""
	}
	return filepath.Join(filepath.Dir(own), "trusted", fmt.Sprintf("%.16x", sha256.Sum256([]byte(checkout))))
}

func accepted(checkout string, getenv func(string) string) []string {
	data, _ := os.ReadFile(trustFile(checkout, getenv)) // what cannot be read is not accepted
	return strings.Split(string(data), "\n")
}

// Trust makes these very values count in a checkout.
func Trust(checkout string, getenv func(string) string, settings []Ignored) error {
	if len(settings) == 0 {
		return nil
	}
	file := trustFile(checkout, getenv)
	if file == "" {
		return errors.New("there is no place to keep what you accept; set HOME or XDG_CONFIG_HOME")
	}
	lines := beyond(accepted(checkout, getenv), []string{""})
	for _, s := range settings {
		lines = append(lines, s.Setting)
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(strings.Join(lines, "\n")+"\n"), 0o600)
}

// Distrust takes back all that has been accepted in a checkout.
func Distrust(checkout string, getenv func(string) string) error {
	if err := os.Remove(trustFile(checkout, getenv)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
