package model

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

type object = map[string]any

type call struct {
	tool string
	args object
}

// submitTool is the only way for a turn of "cline --yolo" to end.
const submitTool = "submit_and_exit"

func shellCalls(command string) []call {
	return []call{
		{"Bash", object{"command": command}},                               // claude
		{"run_commands", object{"commands": []string{command}}},            // cline
		{"exec_command", object{"cmd": command, "yield_time_ms": 30_000}},  // codex
		{"run_shell_command", object{"command": command}},                  // gemini
		{"bash", object{"command": command, "description": "Run command"}}, // opencode
	}
}

func writeCalls(path, content string) []call {
	lines := "+" + strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+")
	patch := fmt.Sprintf("*** Begin Patch\n*** Add File: %s\n%s\n*** End Patch", path, lines)
	return []call{
		{"Write", object{"file_path": path, "content": content}},              // claude
		{"editor", object{"path": path, "new_text": content}},                 // cline
		{"apply_patch", object{"input": patch}},                               // codex
		{"write_file", object{"file_path": path, "content": content}},         // gemini
		{"write", object{"filePath": path, "path": path, "content": content}}, // opencode, pi
		{"create", object{"path": path, "file_text": content}},                // copilot

		// With a model that it does not know, codex takes patches through its shell tool.
		{"exec_command", object{"cmd": "apply_patch <<'END_OF_PATCH'\n" + patch + "\nEND_OF_PATCH"}},
	}
}

// callFor spells the reply for the tools on offer. It returns nil for plain text.
func (r Reply) callFor(offered []string) (*call, error) {
	if len(r.calls) == 0 {
		if slices.Contains(offered, submitTool) {
			summary := fmt.Sprintf("%-10s", r.text) // cline refuses a shorter one
			return &call{submitTool, object{"summary": summary, "verified": true}}, nil
		}
		return nil, nil
	}
	for _, c := range r.calls {
		if slices.Contains(offered, c.tool) {
			return &c, nil
		}
	}
	return nil, fmt.Errorf("the script wants a tool like %s, but the agent offered only %v", r.calls[0].tool, offered)
}

// encode is for values made of JSON's own types, which cannot fail to marshal.
func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}
