package work

import (
	"slices"
	"strings"
)

// Author is an agent with a model. An empty one is the agent's default.
type Author struct {
	Agent string `json:"agent"`
	Model string `json:"model,omitempty"`
}

// ParseAuthor reads AGENT or AGENT:MODEL. A model's name may have colons of its own.
func ParseAuthor(s string) Author {
	agent, model, _ := strings.Cut(s, ":")
	return Author{agent, model}
}

func (a Author) String() string { return strings.TrimSuffix(a.Agent+":"+a.Model, ":") }

// Author returns who took the turn.
func (t *Turn) Author() Author { return Author{t.Agent, t.Model} }

// Tried is an attempt that failed, in short.
type Tried struct {
	Author
	Words   string  `json:"words,omitempty"` // its agent's last
	Failure Failure `json:"failure"`
}

// WithTried returns the latest few attempts, with one more.
func WithTried(earlier []Tried, turn *Turn, f Failure) []Tried {
	const kept, size = 5, 600
	words := strings.ToValidUTF8(turn.Text[:min(len(turn.Text), size)], "")
	if f.Output == turn.Text {
		f.Output = ""
	}
	f.Output = strings.ToValidUTF8(f.Output[max(0, len(f.Output)-size):], "")
	return append(slices.Clone(earlier[max(0, len(earlier)-kept+1):]), Tried{turn.Author(), words, f})
}
