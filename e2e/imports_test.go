package e2e

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"

	"ralph/e2e/rig"
)

// Libraries link net and net/http: the MCP SDK does, for transports that ralph
// does not use. Of our packages, only the dashboard's server and the forge's client can reach them.
func TestRalphLinksNoModelSDKAndOnlyTheDashboardAndTheForgeUseANetwork(t *testing.T) {
	t.Parallel()
	packages := rig.NewEnv(t).Run(t, rig.Root(t), "go", "list", "-deps",
		"-f", `{{.ImportPath}}:{{range .Imports}} {{.}}{{end}} `, "./cmd/ralph")
	contains(t, "the packages", packages, "\nralph/internal/engine: ", "\nralph/internal/mcp: ")

	matching := func(line string) string {
		var names []string
		for _, match := range regexp.MustCompile(`(?m)^`+line).FindAllString(packages, -1) {
			name, _, _ := strings.Cut(match, ":")
			names = append(names, name)
		}
		return strings.Join(names, " ")
	}
	equal(t, "model SDKs", matching(`\S*(anthropic|openai|genai|generative-ai|vertexai|bedrock|ollama|langchain)\S*`), "")
	equal(t, "ralph-agent's packages", matching(`ralph/internal/apiagent\S*`), "")
	equal(t, "Temporal and gRPC", matching(`(go\.temporal\.io|google\.golang\.org/grpc)\S*`), "")
	equal(t, "our packages that use a network", matching(`ralph/.* net(/http\S*)? `),
		"ralph/internal/forge ralph/internal/web")
}

// A template can call any method by name, so the linker would keep them all: a sixth more to load at every start.
func TestRalphRunsNoTemplate(t *testing.T) {
	t.Parallel()
	binary, err := os.ReadFile(rig.Binary(t))
	if err != nil {
		t.Fatal(err)
	}
	has := func(function string) bool { return bytes.Contains(binary, []byte(function)) }
	equal(t, "the names of functions can be read", has("ralph/internal/engine.(*Engine).Run"), true)
	equal(t, "templates are linked", has("text/template.(*state).evalField"), false)
	newProject(t, nil).ralph(0, "--version").says("ralph ")
}
