package control

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"ralph/internal/config"
	"ralph/internal/project"
)

// MCPFile is where a project lists its MCP servers.
const MCPFile = ".mcp.json"

// RegisterMCP adds ralph to the project's MCP servers, unless one has that name,
// and reports whether it did. All else in the file keeps its value and its order.
func RegisterMCP(p *project.Project) (added bool, err error) {
	err = p.Edit(MCPFile, func(before []byte) ([]byte, error) {
		after, err := withMember(before, `{"command": "ralph", "args": ["mcp"]}`, "mcpServers", "ralph")
		if err != nil {
			return nil, fmt.Errorf("%s is left as it is, since ralph cannot add to it: %w; mend or remove it", MCPFile, err)
		}
		added = !bytes.Equal(before, after)
		if !added {
			return before, nil
		}
		var tidy bytes.Buffer
		err = json.Indent(&tidy, bytes.TrimSpace(after), "", "  ")
		return append(tidy.Bytes(), '\n'), err
	})
	return added, err
}

// withMember returns a JSON object that has a member at path, which gets the
// value if it is new. The keys are plain words, since sjson reads punctuation.
func withMember(object []byte, value string, path ...string) ([]byte, error) {
	if trimmed := string(bytes.TrimSpace(object)); trimmed == "" || trimmed == "null" {
		object = []byte("{}")
	}
	if err := json.Unmarshal(object, new(json.RawMessage)); err != nil {
		return nil, fmt.Errorf("it is not valid JSON (%w)", err)
	}
	member := gjson.ParseBytes(object)
	for _, key := range path {
		if member.Type != gjson.Null && !member.IsObject() { // sjson would overwrite it
			return nil, fmt.Errorf("what should hold %q is not an object", key)
		}
		member = member.Get(key)
	}
	if member.Exists() {
		return object, nil
	}
	return sjson.SetRawBytes(object, strings.Join(path, "."), []byte(value))
}

// Init writes a config for the project, unless it has one, and reports whether it did.
// With no name it pins the installed agent, unless that would keep an operator
// from being detected.
func Init(p *project.Project, agentName string, forOperator bool) (written bool, err error) {
	if _, err := os.Lstat(p.Path(config.File)); err == nil {
		return false, nil
	}
	cfg, err := p.LoadConfig(nil)
	if err != nil {
		return false, err
	}
	if agentName != "" {
		if _, err := p.Agents(cfg).Find(agentName); err != nil {
			return false, err
		}
	} else if !forOperator && p.OuterAgent() == "" {
		agentName = p.Agents(cfg).ChooseProgram()
	}
	checks := p.DetectChecks().Commands
	return true, p.Edit(config.File, func([]byte) ([]byte, error) { return config.Starter(agentName, checks), nil })
}
