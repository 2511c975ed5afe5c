package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// MCPFile is where a project lists its MCP servers.
const MCPFile = ".mcp.json"

// RegisterMCP adds ralph to the project's MCP servers, unless one has that name,
// and reports whether it did. All else in the file keeps its value and its order.
func (p *Project) RegisterMCP() (added bool, err error) {
	err = p.edit(MCPFile, func(before []byte) ([]byte, error) {
		after, err := withMember(before, `{"command": "ralph", "args": ["mcp"]}`, "mcpServers", "ralph")
		if added = !bytes.Equal(before, after); err != nil {
			return nil, fmt.Errorf("%s is left as it is, since ralph cannot add to it: %w; mend or remove it", MCPFile, err)
		} else if !added {
			return before, nil
		}
		var tidy bytes.Buffer
		err = json.Indent(&tidy, bytes.TrimSpace(after), "", "  ")
		return append(tidy.Bytes(), '\n'), err
	})
	return added, err
}

// withMember returns a JSON object that has a member at path, which gets the
// value if it is new.
func withMember(object []byte, value string, path ...string) ([]byte, error) {
	if trimmed := string(bytes.TrimSpace(object)); trimmed == "" || trimmed == "null" {
		object = []byte("{}")
	}
	var members map[string]json.RawMessage
	err := json.Unmarshal(object, &members)
	if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("what should hold %q is not an object", path[0])
	} else if err != nil {
		return nil, fmt.Errorf("it is not valid JSON (%w)", err)
	}
	old, member := members[path[0]], []byte(value)
	if len(path) > 1 {
		if member, err = withMember(old, value, path[1:]...); err != nil {
			return nil, err
		}
	} else if old != nil {
		return object, nil
	}
	if old != nil {
		end := endOfMember(object, path[0])
		return slices.Concat(object[:end-len(old)], member, object[end:]), nil
	}
	comma := ""
	if len(members) > 0 {
		comma = ","
	}
	return fmt.Appendf(nil, "%s%s%q:%s}", object[:bytes.LastIndexByte(object, '}')], comma, path[0], member), nil
}

// endOfMember returns where a member's value ends in a valid object.
func endOfMember(object []byte, name string) (end int) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	for _, _ = decoder.Token(); decoder.More(); {
		key, _ := decoder.Token()
		if _ = decoder.Decode(new(json.RawMessage)); key == name {
			end = int(decoder.InputOffset())
		}
	}
	return end
}
