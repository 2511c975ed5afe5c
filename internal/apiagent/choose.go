package apiagent

import (
	"net/url"
	"strings"
)

// The APIs that the agent can call.
const (
	Anthropic = "anthropic"
	Chat      = "chat"      // OpenAI's Chat Completions
	Responses = "responses" // OpenAI's Responses
)

// APIs lists those that the environment has a key for, or needs none for, best first for the model.
func APIs(getenv func(string) string, model string) (apis []string) {
	address, _ := url.Parse(getenv("OPENAI_BASE_URL"))
	switch {
	case address == nil || address.String() != "" && !strings.HasSuffix("."+address.Hostname(), ".api.openai.com"):
		apis = []string{Chat}
	case getenv("OPENAI_API_KEY") != "":
		apis = []string{Responses}
	}
	switch {
	case getenv("ANTHROPIC_API_KEY") == "" && getenv("ANTHROPIC_AUTH_TOKEN") == "":
		return apis
	case model == "" || strings.HasPrefix(model, "claude"):
		return append([]string{Anthropic}, apis...)
	default:
		return append(apis, Anthropic)
	}
}
