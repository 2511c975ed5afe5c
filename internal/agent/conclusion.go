package agent

import (
	"slices"
	"strings"
	"time"

	"ralph/internal/work"
)

// A conclusion is the agent program's own account of how its turn ended.
type conclusion struct {
	ending  work.Ending
	cause   string
	resetAt time.Time
}

func stoppedEarly(reason string) *conclusion {
	return &conclusion{ending: work.Errored, cause: "it stopped early: " + reason}
}

// Several programs give a provider's refusal only as an error message. These
// phrases are looked for in such messages, and never in what the model wrote.
var (
	loginPhrases = []string{
		"401 unauthorized", `"code":401`, "unauthenticated", "authentication required", "not logged in",
		"api key not valid", "api_key_invalid", "invalid api key", "incorrect api key", "invalid x-api-key",
		"api key is missing", "missing environment variable", "sign in again",
	}
	limitPhrases = []string{
		"429 too many requests", `"code":429`, "resource_exhausted", "usage limit", "rate limit",
		"quota exceeded", "daily quota", "exceeded your current quota",
	}
	outagePhrases = []string{
		"overloaded", "experiencing high demand", "internal server error", "the server had an error",
		"bad gateway", "service unavailable", "gateway timeout",
		`"code":500`, `"code":502`, `"code":503`, `"code":504`, "unexpected status 5",
		"connection error", "connection refused", "unable to connect", "waiting for network",
		"cannot connect to api", "error sending request", "fetch failed",
		"econnrefused", "econnreset", "enotfound", "eai_again", "enetunreach",
	}
)

// failure classifies an error that the agent program reported, with the
// provider's HTTP status or 0.
func failure(status int, message string) *conclusion {
	lower := strings.ToLower(message)
	says := func(phrase string) bool { return strings.Contains(lower, phrase) }
	v := &conclusion{ending: work.Errored, cause: message}
	switch {
	case status == unauthorized:
		v.ending = work.LoggedOut
	case status == tooManyRequests:
		v.ending = work.Limited
	case slices.ContainsFunc(loginPhrases, says):
		v.ending = work.LoggedOut
	case slices.ContainsFunc(limitPhrases, says):
		v.ending = work.Limited
	case status >= serverError && status != notImplemented, status == 0 && slices.ContainsFunc(outagePhrases, says):
		v.ending = work.Unavailable
	}
	return v
}

// HTTP statuses. Importing net/http for them would slow every start.
const (
	unauthorized    = 401
	tooManyRequests = 429
	serverError     = 500 // and above
	notImplemented  = 501
)
