package model

import (
	"net/http"
	"strconv"
	"time"
)

type failure struct {
	status int
	reset  time.Time // set for a usage limit
}

func (f failure) isUsageLimit() bool { return !f.reset.IsZero() }

func (f failure) message() string {
	switch {
	case f.isUsageLimit():
		return "You have reached your usage limit."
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
	if f.status == http.StatusTooManyRequests {
		wait := max(time.Until(f.reset).Round(time.Second), time.Second)
		h.Set("Retry-After", strconv.Itoa(int(wait.Seconds())))
	}
}
