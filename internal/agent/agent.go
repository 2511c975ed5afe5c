// Package agent knows the coding agents: how to start each one, what its output
// means and how its turn ended. It starts no process itself.
package agent

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/config"
	"ralph/internal/text"
	"ralph/internal/work"
)

// The values of Request.Permissions.
const (
	Bypass = "bypass" // every tool, with no questions
	Edits  = "edits"  // edit files, and nothing that needs asking
)

// Agent is a program that is ready to be started. It is plain data.
type Agent struct {
	Name   string `json:"name"`
	Format string `json:"format"`

	// A built-in has Path and Args, and ralph supplies the other flags.
	Path string   `json:"path,omitempty"`
	Args []string `json:"args,omitempty"`
	// Checkout is the user's. A workspace is trusted as it is.
	Checkout string `json:"checkout,omitempty"`

	// A custom agent has Command, which is run as it stands.
	Command []string `json:"command,omitempty"`
	// Terminal is the command for conversations, with {prompt} in it.
	Terminal []string `json:"interactive,omitempty"`
}

// Resolve finds the agent of that name, built in or defined under [agents]. A
// relative program path is relative to the checkout.
func Resolve(name string, defs map[string]config.Agent, checkout string) (Agent, error) {
	def := defs[name]
	a := Agent{Name: name, Checkout: checkout}
	var err error
	switch p := programFor(name); {
	case len(def.Command) > 0:
		a.Format = cmp.Or(def.Format, formatText)
		if a.Command, err = locateCommand(def.Command, checkout); err != nil {
			return Agent{}, fmt.Errorf("agent %s: %w; check command under [agents.%s]", name, err, name)
		}
	case name == Operator, name == OperatorStdio:
		a.Format = name
	case p == nil:
		return Agent{}, unknownAgent(name, defs)
	case p == &api && def.Path == "":
		a.Format, a.Args = name, def.Args
		if a.Path, err = locateAPI(); err != nil {
			return Agent{}, err
		}
	default:
		a.Format, a.Args = name, def.Args
		a.Path, err = locate(cmp.Or(def.Path, p.name), checkout)
		if err != nil && p.npm == "" {
			return Agent{}, fmt.Errorf("agent %s: %w; check path under [agents.%s]", name, err, name)
		}
		if err != nil {
			return Agent{}, fmt.Errorf("agent %s: %w.\n"+
				"Install it with `npm install -g %s`, or set path under [agents.%s]", name, err, p.npm, name)
		}
	}
	if len(def.Interactive) > 0 {
		if a.Terminal, err = locateCommand(def.Interactive, checkout); err != nil {
			return Agent{}, fmt.Errorf("agent %s: %w; check interactive under [agents.%s]", name, err, name)
		}
	}
	return a, nil
}

// Installed returns the first built-in agent that is present, or "".
func Installed(defs map[string]config.Agent, checkout string) string {
	for _, name := range Builtins() {
		if _, err := Resolve(name, defs, checkout); err == nil && (name != API || mayChooseAPI()) {
			return name
		}
	}
	return ""
}

// Ready reports why the agent would refuse unattended turns with these permissions.
func (a Agent) Ready(permissions string) error {
	if p := a.builtin(); p != nil && p.ready != nil {
		return p.ready(permissions)
	}
	return nil
}

// CanResume reports whether Request.Session has any effect. An ACP agent may
// still decline, and then starts afresh.
func (a Agent) CanResume() bool {
	p := a.builtin()
	return p != nil && p.resumes || a.Format == formatACP
}

// Continue fits a request to what the agent can do with a conversation that last ran in another folder.
func (a Agent) Continue(r Request, dir string) Request {
	if p := a.builtin(); r.MovedFrom != "" && r.Session != "" && p != nil && p.anywhere {
		r.Prompt += fmt.Sprintf("\n\nYour work has moved from %s to %s, where you are now. The old folder is "+
			"no longer yours: use none of the paths in it that this conversation has.\n", r.MovedFrom, dir)
	} else if r.MovedFrom != "" {
		r.Session, r.Spent = "", work.Usage{}
	}
	r.MovedFrom = ""
	return r
}

// loginHint says how to log in, as a sentence without its full stop.
func (a Agent) loginHint() string {
	if p := a.underlying(); p != nil {
		return p.login
	}
	return "Run " + a.Name + " by itself and log in"
}

// builtin returns nil for a custom command, whose flags ralph cannot know.
func (a Agent) builtin() *program {
	if len(a.Command) > 0 {
		return nil
	}
	return programFor(a.Format)
}

// underlying also recognises the program behind a custom command, by its format
// or its name.
func (a Agent) underlying() *program {
	if p := programFor(a.Format); p != nil || len(a.Command) == 0 {
		return p
	}
	return programFor(filepath.Base(a.Command[0]))
}

func unknownAgent(name string, defs map[string]config.Agent) error {
	names := slices.AppendSeq(Names(), maps.Keys(defs))
	slices.Sort(names)
	names = slices.Compact(names)
	if near := text.Nearest(name, names); near != "" {
		return fmt.Errorf("there is no agent %q (did you mean %s?)", name, near)
	}
	return fmt.Errorf("there is no agent %q; use one of %s, or define it under [agents.%s]",
		name, strings.Join(names, ", "), name)
}

func locateCommand(argv []string, checkout string) ([]string, error) {
	path, err := locate(argv[0], checkout)
	return slices.Concat([]string{path}, argv[1:]), err
}

// locate makes a program's path absolute, since turns run in other folders.
func locate(name, checkout string) (string, error) {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = filepath.Join(os.Getenv("HOME"), rest)
	} else if strings.Contains(name, "/") && !filepath.IsAbs(name) {
		name, _ = filepath.Abs(filepath.Join(checkout, name))
	}
	path, err := exec.LookPath(name)
	switch {
	case err == nil:
		return path, nil
	case !strings.Contains(name, "/"):
		return "", fmt.Errorf("%s is not on PATH", name)
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s does not exist", name)
	default:
		return "", fmt.Errorf("%s is not an executable file", name)
	}
}

// The agents that are no program: whoever called ralph answers the prompts.
const (
	Operator      = "operator"       // through files
	OperatorStdio = "operator-stdio" // over stdout and stdin
)

// IsOperator reports whether the agent is asked, and not started.
func (a Agent) IsOperator() bool { return a.Format == Operator || a.Format == OperatorStdio }

// Names lists every agent that needs no definition.
func Names() []string { return append(Builtins(), Operator, OperatorStdio) }

// BudgetCaveats says which of a run's caps cannot hold this agent, for want of figures.
func (a Agent) BudgetCaveats(maxCost float64, maxTokens int64) (caveats []string) {
	const offer = "; cap its use with --max-tokens"
	silent := a.Format == formatText || a.IsOperator()
	switch p := programFor(a.Format); {
	case maxCost == 0, p != nil && p.cost == costAlways:
	case silent:
		caveats = append(caveats, a.Name+" reports no cost, so --max-cost cannot hold it; "+
			"nor can --max-tokens, so use --max-time or --max-iterations")
	case p != nil && p.cost == costNever:
		caveats = append(caveats, a.Name+" reports no cost, so --max-cost cannot hold it"+offer)
	default:
		caveats = append(caveats,
			a.Name+" reports a cost only if it knows the model's price, so --max-cost may not hold it"+offer)
	}
	if maxTokens > 0 && silent {
		caveats = append(caveats, a.Name+" reports no tokens, so --max-tokens cannot hold it")
	}
	return caveats
}
