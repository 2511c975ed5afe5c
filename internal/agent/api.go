package agent

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"ralph/internal/proc"
)

// API is the agent that comes with ralph, and needs only a key.
const API = "api"

// WhyAPI says why ralph chose it.
const WhyAPI = "no agent program is installed, and " + apiProgram + " has an API key"

const (
	apiProgram = "ralph-agent"
	apiLogin   = "Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or OPENAI_BASE_URL for a server that needs no key"
)

var api = program{
	name:    API,
	login:   apiLogin,
	markers: []string{"INSIDE_RALPH_AGENT"},
	state: func(home string) (folders, files []string) {
		return []string{place(home, "XDG_STATE_HOME", ".local/state") + "/" + apiProgram}, nil
	},
	resumes: true,
	ready: func(string) error {
		if !hasAPIKey() && os.Getenv("OPENAI_BASE_URL") == "" {
			return errors.New("agent api has no key.\n" + apiLogin)
		}
		return nil
	},

	readOnly: []string{"--mode=read-only"},
	edits:    []string{"--mode=edits"},
	bypass:   []string{"--mode=bypass"},

	resume:      "--resume",
	messageFlag: "--message",
	interactive: func(Conversation) launch { return launch{flags: []string{"--terminal"}} },
}

func hasAPIKey() bool {
	isSet := func(name string) bool { return os.Getenv(name) != "" }
	return slices.ContainsFunc([]string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY"}, isSet)
}

// mayChooseAPI reports whether api may be used unasked. Inside an agent, the key is that agent's to spend.
func mayChooseAPI() bool {
	outer, _ := Outer(os.Getenv)
	return hasAPIKey() && outer == "" && os.Getenv(proc.TurnVariable) == ""
}

// locateAPI prefers the program beside ralph, which is of the same version.
func locateAPI() (string, error) {
	if self, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), apiProgram)); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath(apiProgram)
	if err != nil {
		return "", errors.New("agent api needs the program " + apiProgram + ", which is neither beside ralph nor on " +
			"the PATH.\nIt comes with ralph's releases, and `go install ./cmd/...` builds it from the source")
	}
	return path, nil
}
