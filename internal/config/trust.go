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
	case "push":
		return repo.Push && l.forbidsPush(key, l.Push || l.PushWork)
	case "push_work":
		return repo.PushWork && l.forbidsPush(key, l.PushWork)
	case "push_specs":
		return repo.PushSpecs && l.forbidsPush(key, l.PushSpecs)
	case "runner": // a fleet pushes work
		return repo.Runner == Temporal && l.Runner != Temporal && l.forbidsPush("push_work", l.PushWork)
	case "fleet.remote":
		return l.set[key] && repo.Fleet.Remote != l.Fleet.Remote
	case "fetch_work":
		return !l.FetchWork && repo.FetchWork
	}
	for name, a := range repo.Agents {
		if l.loosenedByAgent(name, a) {
			return true
		}
	}
	return false
}

// forbidsPush reports whether the user has turned off one kind of push, by its own key or with push = false.
func (l limits) forbidsPush(key string, isOn bool) bool {
	return !isOn && (l.set[key] || l.set["push"] && !l.Push)
}

func (l limits) loosenedByAgent(name string, repo Agent) bool {
	own := l.Agents[name]
	addsArgs := len(beyond(repo.Args, own.Args)) > 0
	changesPath := repo.Path != "" && repo.Path != own.Path
	if name == "codex" && l.anyEdits && l.Sandbox != Off { // it is then left to a sandbox of its own
		return addsArgs || changesPath
	}
	return addsArgs && l.Permissions == "edits" // a built-in agent has flags that grant every permission
}

// beyond returns the items that are not among the others.
func beyond(items, others []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(others, item) })
}

// sources are the settings of one Load.
type sources struct {
	user, repo []setting
	above      []setting // the environment's and the flags', which win anyway
	accepted   []string
}

// limits returns what the user allows.
func (from sources) limits() limits {
	own := limits{Config: defaults(), set: map[string]bool{}}
	own.anyEdits = slices.ContainsFunc(slices.Concat(from.user, from.repo, from.above), func(s setting) bool {
		value, _ := str(s.value)
		return s.key() == "permissions" && strings.EqualFold(value, "edits")
	})
	for _, s := range slices.Concat(from.user, from.above) {
		own.set[s.key()] = own.apply(s) == nil
	}
	return own
}

func (from sources) isOverridden(s setting) bool {
	return slices.ContainsFunc(from.above, func(other setting) bool { return other.key() == s.key() })
}

// isReposChoice reports whether one of the repository's settings wins, and the user has neither made nor accepted it.
func (from sources) isReposChoice(s setting) bool {
	same := func(own setting) bool { return own.written() == s.written() }
	return !from.isOverridden(s) && !slices.Contains(from.accepted, s.written()) && !slices.ContainsFunc(from.user, same)
}

// sift parts the repository's settings into those that count and those that do not.
func (from sources) sift(own limits) (counted []setting, ignored []Ignored) {
	for _, s := range from.repo {
		var alone Config
		if from.isOverridden(s) || alone.apply(s) != nil { // Load reports a bad value
			counted = append(counted, s)
			continue
		}
		if s.key() == "protect" { // it adds to the user's globs
			s.value = anyList(slices.Concat(own.Protect, beyond(alone.Protect, own.Protect)))
		}
		if own.loosenedBy(s.key(), alone) && from.isReposChoice(s) {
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
