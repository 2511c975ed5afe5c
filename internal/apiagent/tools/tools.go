// Package tools is what ralph-agent's model can do.
package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/coder/acp-go-sdk"

	"ralph/internal/apiagent/llm"
)

// maxOutput bounds every result, in bytes.
const maxOutput = 30 << 10

// A Tool works in a session's folder.
type Tool struct {
	llm.Tool
	Kind acp.ToolKind
	// Prepare checks a call's input, and changes nothing.
	Prepare func(dir string, input json.RawMessage) (Action, error)
}

// An Action is a call that is ready to be allowed and run.
type Action struct {
	Title   string
	Path    string // absolute, with links resolved; empty for a command
	Preview []acp.ToolCallContent
	Run     func(context.Context) (string, error)
}

// Reads reports whether the tool can change nothing.
func (t Tool) Reads() bool { return t.Kind == acp.ToolKindRead || t.Kind == acp.ToolKindSearch }

// Builtin returns the tools that every session has.
func Builtin() []Tool { return []Tool{readTool, searchTool, editTool, writeTool, shellTool} }

type parameter struct {
	name, kind, about string
	required          bool
}

// define makes a tool whose input is an In.
func define[In any](name string, kind acp.ToolKind, about string, prepare func(string, In) Action,
	parameters ...parameter) Tool {
	properties, required := map[string]any{}, []string{}
	for _, p := range parameters {
		if properties[p.name] = map[string]any{"type": p.kind, "description": p.about}; p.required {
			required = append(required, p.name)
		}
	}
	schema := map[string]any{"type": "object", "properties": properties, "required": required}
	return Tool{llm.Tool{Name: name, Description: about, Schema: schema}, kind,
		func(dir string, input json.RawMessage) (Action, error) {
			var in In
			var given map[string]any
			_ = json.Unmarshal(input, &given) // the next decoding reports a fault
			if err := json.Unmarshal(input, &in); err != nil {
				return Action{}, fmt.Errorf("the input does not fit the schema of %s: %w", name, err)
			}
			for _, p := range required {
				if given[p] == nil { // taken for an empty one, a missing content would wipe a file
					return Action{}, fmt.Errorf("%s is missing; %s needs %s", p, name, strings.Join(required, ", "))
				}
			}
			return prepare(dir, in), nil
		}}
}

// Resolve makes a path absolute, and follows the links in as much of it as exists.
func Resolve(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	path = filepath.Clean(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Join(Resolve(dir, filepath.Dir(path)), filepath.Base(path))
}
