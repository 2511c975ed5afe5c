package refusal

import (
	"testing"

	"ralph/internal/work"
)

func TestEnding(t *testing.T) {
	const quota = "You exceeded your current quota, please check your plan and billing details."
	for _, c := range []struct {
		class   string
		status  int
		message string
		want    work.Ending
	}{
		{"", 429, quota, work.NoCredit},
		{"rate_limit", 429, `{"code":"insufficient_quota"}`, work.NoCredit},
		{"", 429, quota + " Head to: https://ai.google.dev/gemini-api/docs/rate-limits", work.Limited},
		{"", 0, "402 Pay first", work.NoCredit},
		{"", 0, "Selected model is at capacity. Please try a different model.", work.Unavailable},
		{"overloaded", 0, "", work.Unavailable},
		{"", 0, `529 {"type":"error"}`, work.Unavailable},
		{"", 0, "[API Error: 503 the model's host was not found]", work.Unavailable},
		{"", 404, "model: nope", work.UnknownModel},
		{"", 403, "Forbidden", work.LoggedOut},
		{"", 404, "no such page", work.Errored},
		{"", 400, "This model's context holds 429000 tokens", work.Errored},
		{"", 0, "4010 tokens is too many", work.Errored},
	} {
		if got := Ending(c.class, c.status, c.message); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
