package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheKeysAndTheModelChooseTheAPI(t *testing.T) {
	const both = "ANTHROPIC_API_KEY=k OPENAI_API_KEY=k"
	for _, c := range []struct{ env, api, model, want string }{
		{"", "", "", "<nil>"},
		{"ANTHROPIC_AUTH_TOKEN=k", "", "other", "anthropic"},
		{"ANTHROPIC_AUTH_TOKEN=k", "chat", "", "<nil>"},
		{"OPENAI_API_KEY=k", "", "", "responses"},
		{"OPENAI_API_KEY=k OPENAI_BASE_URL=https://eu.api.openai.com/v1", "", "", "responses"},
		{"OPENAI_BASE_URL=http://localhost:11434/v1", "", "claude-x", "chat"},
		{both, "", "", "anthropic"},
		{both, "", "claude-x", "anthropic"},
		{both, "", "gpt-x", "responses"},
		{both, "chat", "claude-x", "chat"},
		{both, "anthropic", "gpt-x", "anthropic"},
	} {
		const emptied = "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN OPENAI_API_KEY OPENAI_BASE_URL "
		for _, entry := range strings.Fields(emptied + c.env) {
			name, value, _ := strings.Cut(entry, "=")
			t.Setenv(name, value)
		}
		model, provider := connect(c.api, c.model)
		if got := fmt.Sprintf("%T", provider(model)); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s for %s", c, got, model)
		}
	}
}
