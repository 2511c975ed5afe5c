package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"

	"github.com/coder/acp-go-sdk"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"ralph/internal/apiagent/llm"
	"ralph/internal/text"
	"ralph/internal/version"
)

var unfitForName = text.Regexp(`[^a-zA-Z0-9_-]`)

// Connect starts an MCP server that the client named, as ACP has every agent do, and returns its tools.
func Connect(ctx context.Context, dir string, server acp.McpServerStdio) ([]Tool, io.Closer, error) {
	cmd := exec.Command(server.Command, server.Args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, os.Environ(), os.Stderr
	for _, v := range server.Env {
		cmd.Env = append(cmd.Env, v.Name+"="+v.Value)
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "ralph-agent", Version: version.String()}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		return nil, nil, err
	}
	var all []Tool
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, nil, errors.Join(err, session.Close())
		}
		name := unfitForName().ReplaceAllString(server.Name+"__"+tool.Name, "_")
		schema, _ := tool.InputSchema.(map[string]any)
		all = append(all, Tool{
			llm.Tool{Name: name[max(len(name)-64, 0):], Description: tool.Description, Schema: schema}, acp.ToolKindOther,
			func(_ string, input json.RawMessage) (Action, error) {
				return Action{Title: name + " " + string(input), Run: func(ctx context.Context) (string, error) {
					return resultText(session.CallTool(ctx, &mcp.CallToolParams{Name: tool.Name, Arguments: input}))
				}}, nil
			},
		})
	}
	return all, session, nil
}

func resultText(result *mcp.CallToolResult, err error) (string, error) {
	if err != nil {
		return "", err
	} else if result.IsError {
		err = errors.New("the tool failed")
	}
	var all bytes.Buffer
	for _, content := range result.Content {
		if part, ok := content.(*mcp.TextContent); ok {
			all.WriteString(part.Text + "\n")
		}
	}
	return bounded(&all), err
}
