package e2e

import (
	"strings"
	"testing"

	"ralph/e2e/rig"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

type toolArgs = map[string]any

// mcpClient is an agent's side of `ralph mcp`.
type mcpClient struct {
	*project
	session *sdk.ClientSession
}

func (p *project) connectMCP(args ...string) mcpClient {
	p.t.Helper()
	transport := &sdk.CommandTransport{
		Command: p.command(append([]string{"mcp"}, args...)...), TerminateDuration: patience,
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(p.t.Context(), transport, nil)
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { _ = session.Close() })
	return mcpClient{p, session}
}

func (c mcpClient) tools() string {
	c.t.Helper()
	var names []string
	for tool, err := range c.session.Tools(c.t.Context(), nil) {
		if err != nil {
			c.t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

func (c mcpClient) outcome(fails bool, tool string, args toolArgs) string {
	c.t.Helper()
	result, err := c.session.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		c.t.Fatal(err)
	}
	said := result.Content[0].(*sdk.TextContent).Text
	if c.stopDetached(said); result.IsError != fails {
		c.t.Fatalf("%s %v: is an error: %v\n%s", tool, args, result.IsError, said)
	}
	return said
}

func (c mcpClient) call(tool string, args toolArgs) string {
	c.t.Helper()
	return c.outcome(false, tool, args)
}

func (c mcpClient) refusal(tool string, args toolArgs) string {
	c.t.Helper()
	return c.outcome(true, tool, args)
}

// nextRequest is the result of next_request.
type nextRequest struct {
	Request map[string]string
	Running bool
	Status  report
}

func (c mcpClient) next() nextRequest {
	c.t.Helper()
	return decoded[nextRequest](c.t, c.call("next_request", nil))
}

func (c mcpClient) carryOut(r map[string]string) {
	c.t.Helper()
	c.write(files{r["workspace"] + "/" + r["task_id"] + ".txt": "hello\n"})
	c.call("answer_request", toolArgs{"request_id": r["request_id"], "result": "Done."})
}

func TestAnAgentOperatesABuildOverMCP(t *testing.T) {
	t.Parallel()
	p := newDelegating(t, ownFileCheck, "- [ ] T1: One\n")
	c := p.connectMCP()
	equal(t, "the tools", c.tools(), "add_task answer_request diff next_request set_mode start_build status tell")
	equal(t, "the new task", decoded[task](t, c.call("add_task", toolArgs{"title": "Two", "needs": []string{}})).ID, "T2")
	equal(t, "running before the build", c.next().Running, false)

	c.call("start_build", nil)
	contains(t, "a second start", c.refusal("start_build", nil), "already running")
	p.requests(2)
	first, second := c.next().Request, c.next().Request
	equal(t, "two takes give one task", first["task_id"] == second["task_id"], false)
	equal(t, "the third take", c.next().Request["request_id"], first["request_id"])
	contains(t, "an empty answer", c.refusal("answer_request", toolArgs{"request_id": first["request_id"]}),
		"give a result or an error")
	contains(t, "a wrong id", c.refusal("answer_request", toolArgs{"request_id": "../x", "result": ""}),
		`no request "../x" is open`)

	// The build does not depend on the server that started it.
	if err := c.session.Close(); err != nil {
		t.Errorf("the server did not end well: %v", err)
	}
	c = p.connectMCP()
	c.carryOut(first)
	c.carryOut(second)
	end := c.next()
	equal(t, "running at the end", end.Running, false)
	equal(t, "tasks done", end.Status.Counts.Done, 2)
	equal(t, "tasks done, by status", decoded[report](t, c.call("status", nil)).Counts.Done, 2)
	contains(t, "the diff", decoded[map[string]string](t, c.call("diff", toolArgs{"task": "T2"}))["diff"],
		"+++ b/T2.txt\n@@ -0,0 +1 @@\n+hello\n")
	contains(t, "a wrong task", c.refusal("diff", toolArgs{"task": "T9"}), "has no task T9")
}

func TestMCPSetsTheModeAndApprovesOnlyIfAllowed(t *testing.T) {
	t.Parallel()
	p := newDelegating(t, ownFileCheck+scriptedConfig, "- [ ] T1: One\n  - gate: approval\n")
	c := p.connectMCP("--allow-approve")
	contains(t, "a wrong mode", c.refusal("set_mode", toolArgs{"mode": "fast"}), "it is interactive or auto")
	for _, mode := range []string{"interactive", "auto"} {
		c.call("set_mode", toolArgs{"mode": mode})
		equal(t, "the mode", p.status().Mode, mode)
	}
	c.call("start_build", toolArgs{"plan": "PLAN.md", "delegate": true})
	c.carryOut(c.next().Request)
	equal(t, "T1", c.next().Status.Tasks[0].standing(), "blocked/approval/gate")

	approve := &sdk.CallToolParams{Name: "approve", Arguments: toolArgs{"task": "T1"}}
	if _, err := p.connectMCP().session.CallTool(t.Context(), approve); err == nil {
		t.Error("approve was on offer without --allow-approve")
	}
	equal(t, "T1 once approved", decoded[task](t, c.call("approve", toolArgs{"task": "T1"})).State, "done")
	equal(t, "the configured agent's turns", p.turns(), "")
	p.runsLetGo()
}

func TestInitRegistersTheMCPServerAndKeepsTheRest(t *testing.T) {
	t.Parallel()
	const ralph = `"ralph":{"command":"ralph","args":["mcp"]}`
	p := newProject(t, files{})
	p.ralph(0, "init", "--mcp").says("Registered ralph in .mcp.json")
	equal(t, "a new file", strings.Join(strings.Fields(p.read(".mcp.json")), ""), `{"mcpServers":{`+ralph+`}}`)
	for before, after := range map[string]string{
		`{"mcpServers": null}`: `{"mcpServers":{` + ralph + `}}`,
		`{"z": 1.50}`:          `{"z":1.50,"mcpServers":{` + ralph + `}}`,
		`{"z": {"mcpServers": {}}, "mcpServers": {"web": {"url": "?a&b"}} , "a": 1}`: `{"z":{"mcpServers":{}},` +
			`"mcpServers":{"web":{"url":"?a&b"},` + ralph + `},"a":1}`,
	} {
		p.write(files{".mcp.json": before})
		p.ralph(0, "init", "--mcp")
		equal(t, before, strings.Join(strings.Fields(p.read(".mcp.json")), ""), after)
	}
	for before, code := range map[string]int{
		`{"mcpServers": {"ralph": {"args": ["mcp", "--allow-approve"]}}}`: 0,
		`{"mcpServers": [`:   2,
		`{"mcpServers": []}`: 2,
	} {
		p.write(files{".mcp.json": before})
		p.ralph(code, "init", "--mcp").says("left as it is")
		equal(t, "the file", p.read(".mcp.json"), before)
	}
}

func TestATurnGetsNoToolsFromRalphsOwnServer(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))
	p.unconfined()
	p.env["RALPH"] = rig.Binary(t)
	p.write(files{p.side + "/ask": "" +
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
`})
	// Like codex, it passes on few of its variables. The server's input stays open until it has answered.
	p.agent(writeOwnFile + `; mkfifo "$SIDE/answered"
cat "$SIDE/ask" "$SIDE/answered" | env -i HOME="$HOME" PATH="$PATH" "$RALPH" mcp |
	{ head -n 2 >"$SIDE/answers"; : >"$SIDE/answered"; }`)

	p.ralph(0, "build", "--no-verify")

	contains(t, "the answers", p.read(p.side+"/answers"), `"tools":[]`)
}
