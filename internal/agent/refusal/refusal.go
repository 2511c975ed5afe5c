// Package refusal tells why a provider turned a request away. It reads an agent
// program's error fields, and never what the model wrote.
package refusal

import (
	"slices"
	"strconv"
	"strings"

	"ralph/internal/text"
	"ralph/internal/work"
)

// The HTTP statuses. Importing net/http for them would slow every start.
const (
	Unauthorized    = 401
	paymentRequired = 402
	forbidden       = 403
	notFound        = 404
	TooManyRequests = 429
	ServerError     = 500 // and above
	notImplemented  = 501
)

// classes are the names that providers and agent programs give to refusals.
var classes = map[string]work.Ending{
	"auth": work.LoggedOut, "authentication": work.LoggedOut, "authentication_failed": work.LoggedOut,
	"authorization": work.LoggedOut, "oauth_org_not_allowed": work.LoggedOut, "ProviderAuthError": work.LoggedOut,
	"authentication_error": work.LoggedOut, "invalid_api_key": work.LoggedOut,
	"billing_error": work.NoCredit, "quota": work.NoCredit, "insufficient_quota": work.NoCredit,
	"model_not_found": work.UnknownModel,
	"rate_limit":      work.Limited, "rate_limit_error": work.Limited, "rate_limit_exceeded": work.Limited,
	"overloaded": work.Unavailable, "overloaded_error": work.Unavailable,
}

// Several programs pass on only a provider's message, in which these phrases are looked for.
var (
	creditPhrases = []string{
		"insufficient_quota", "billing_error", "billing_hard_limit", "402 payment required", `"code":402`,
		"credit balance is too low", "credits are depleted", "insufficient credit", "insufficient balance",
		"out of credits", "requires more credits", "quota exceeded. check your plan",
	}
	modelPhrases = []string{
		"model_not_found", "modelnotfound", "unknown model", "invalid model", "not a valid model",
		"from --model flag is not available",
	}
	absentPhrases = []string{"not found", "not_found", "does not exist", "model is not supported"}
	loginPhrases  = []string{
		"401 unauthorized", `"code":401`, "unauthenticated", "authentication required", "not logged in",
		"api key not valid", "api_key_invalid", "invalid api key", "incorrect api key", "invalid x-api-key",
		"api key is missing", "missing environment variable", "sign in again", "missing api key", "no api key found",
		"no authentication information", "no auth type is selected", "no models available",
	}
	limitPhrases = []string{
		"429 too many requests", `"code":429`, "resource_exhausted", "usage limit", "rate limit",
		"quota exceeded", "daily quota", "exceeded your current quota", "exhausted your capacity",
	}
	outagePhrases = []string{
		"overloaded", "experiencing high demand", "at capacity", "no capacity", "over capacity",
		"internal server error", "the server had an error", "bad gateway", "service unavailable", "gateway timeout",
		`"code":500`, `"code":502`, `"code":503`, `"code":504`, "unexpected status 5",
		"connection error", "connection refused", "unable to connect", "waiting for network",
		"cannot connect to api", "error sending request", "fetch failed",
		"econnrefused", "econnreset", "enotfound", "eai_again", "enetunreach",
	}
)

// leadingStatus finds the status that the providers' SDKs put before a message.
var leadingStatus = text.Regexp(`^(?:\[API Error: |unexpected status |[\w ]+ API error \()?([45]\d\d)\b`)

// Ending classifies an error by its class, its HTTP status and its message, of
// which any may be missing. What is no refusal is work.Errored.
func Ending(class string, status int, message string) work.Ending {
	if m := leadingStatus().FindStringSubmatch(message); status == 0 && m != nil {
		status, _ = strconv.Atoi(m[1])
	}
	lower := strings.ToLower(message)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(lower, phrase) })
	}
	// OpenAI says this of an empty account. Google says it of a rate limit, and points to its page on those.
	unpaid := says("check your plan and billing details") && !says("rate-limits", "resource_exhausted", "retry in")
	known, named := classes[class]
	switch {
	case status == paymentRequired, unpaid, says(creditPhrases...): // it comes as a 400 or a 429 too
		return work.NoCredit
	case named:
		return known
	case status == Unauthorized:
		return work.LoggedOut
	case status == TooManyRequests:
		return work.Limited
	case status < ServerError && says("model") && (status == notFound || says(absentPhrases...)),
		says(modelPhrases...), strings.HasPrefix(lower, "model: "): // all that Anthropic says
		return work.UnknownModel
	case says(loginPhrases...):
		return work.LoggedOut
	case says(limitPhrases...):
		return work.Limited
	case status == forbidden:
		return work.LoggedOut
	case status >= ServerError && status != notImplemented, status == 0 && says(outagePhrases...):
		return work.Unavailable
	}
	return work.Errored
}
