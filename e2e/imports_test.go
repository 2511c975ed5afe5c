package e2e

import (
	"regexp"
	"strings"
	"testing"

	"ralph/e2e/rig"
)

func TestRalphLinksNoModelSDKAndNoHTTP(t *testing.T) {
	t.Parallel()
	packages := rig.NewEnv(t).Run(t, rig.Root(t), "go", "list", "-deps", "./cmd/ralph")
	contains(t, "the packages", packages, "ralph/internal/engine\n")

	banned := regexp.MustCompile(`(?m)^net/http$|^.*(anthropic|openai|genai|generative-ai|vertexai|bedrock|ollama|langchain).*$`)
	equal(t, "banned packages", strings.Join(banned.FindAllString(packages, -1), " "), "")
}
