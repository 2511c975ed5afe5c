package e2e

import (
	"regexp"
	"strings"
	"testing"

	"ralph/e2e/rig"
)

// Libraries link net and net/http: the MCP SDK does, for transports that ralph
// does not use. Nothing of ours can reach them.
func TestRalphLinksNoModelSDKAndOpensNoSocket(t *testing.T) {
	t.Parallel()
	packages := rig.NewEnv(t).Run(t, rig.Root(t), "go", "list", "-deps", "-f", `{{.ImportPath}}:{{range .Imports}} {{.}}{{end}} `, "./cmd/ralph")
	contains(t, "the packages", packages, "\nralph/internal/engine: ", "\nralph/internal/mcp: ")

	for what, banned := range map[string]string{
		"model SDKs":                      `(?m)^\S*(anthropic|openai|genai|generative-ai|vertexai|bedrock|ollama|langchain)\S*`,
		"Temporal and gRPC":               `(?m)^(go\.temporal\.io|google\.golang\.org/grpc)\S*`,
		"our packages that use a network": `(?m)^ralph/.* net(/http\S*)? `,
	} {
		equal(t, what, strings.Join(regexp.MustCompile(banned).FindAllString(packages, -1), "\n"), "")
	}
}
