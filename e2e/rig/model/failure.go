package model

import (
	"net/http"
	"strconv"
	"time"
)

// A cause is a refusal that each provider has its own words for.
type cause int

const (
	busy cause = iota + 1
	noCredit
	noModel
	noCapacity
)

type failure struct {
	status int
	cause  cause
	reset  time.Time // set for a usage limit
}

func (f failure) isUsageLimit() bool { return !f.reset.IsZero() }

func (f failure) message() string {
	switch {
	case f.isUsageLimit():
		return "You have reached your usage limit."
	case f.cause == busy:
		return "Rate limit reached for requests."
	case f.status == http.StatusUnauthorized:
		return "Invalid API key."
	default:
		return "Scripted failure: " + strconv.Itoa(f.status) + " " + http.StatusText(f.status)
	}
}

// kind is the error type in Anthropic's and OpenAI's bodies.
func (f failure) kind() string {
	switch f.status {
	case http.StatusUnauthorized:
		return "authentication_error"
	case http.StatusTooManyRequests:
		return "rate_limit_error"
	default:
		return "api_error"
	}
}

func (f failure) setRetryAfter(h http.Header) {
	switch {
	case f.cause == busy, f.cause == noCredit, f.cause == noCapacity:
		h.Set("Retry-After", "0")
		h.Set("Retry-After-Ms", "1")
		h.Set("X-Should-Retry", "false")
	case f.status == http.StatusTooManyRequests:
		wait := max(time.Until(f.reset).Round(time.Second), time.Second)
		h.Set("Retry-After", strconv.Itoa(int(wait.Seconds())))
	}
}
