package llm

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph/internal/text"
)

// An Error is a provider's refusal, or the lack of an answer.
type Error struct {
	Status     int           `json:"status,omitempty"` // of HTTP, or 0 if the connection failed
	Type       string        `json:"type,omitempty"`
	Code       string        `json:"code,omitempty"`
	Message    string        `json:"-"` // it may hold the key
	RetryAfter time.Duration `json:"-"`
	Final      bool          `json:"-"` // the provider said not to try again
}

func (e *Error) Error() string {
	if e.Status == 0 {
		return "connection error: " + e.Message
	}
	return strings.TrimSpace(fmt.Sprint("HTTP ", e.Status, " ", cmp.Or(e.Code, e.Type))) + ": " + e.Message
}

// ErrorUnless returns the error of a stream that stopped before its message was finished.
func ErrorUnless(finished bool) error {
	if finished {
		return nil
	}
	return &Error{Message: "the answer ended before it was complete"}
}

// streamStatuses are those that an error stands for when it comes in a stream, after a 200.
var streamStatuses = map[string]int{
	"invalid_request_error": 400, "invalid_prompt": 400, "context_length_exceeded": 400, "authentication_error": 401,
	"billing_error": 402, "permission_error": 403, "not_found_error": 404, "rate_limit_error": 429,
	"rate_limit_exceeded": 429, "insufficient_quota": 429, "overloaded_error": 529,
}

// ParseError reads an error's body. Its status is 0 if it came in a stream.
func ParseError(status int, body string) *Error {
	detail := gjson.Parse(body)
	if inner := detail.Get("error"); inner.Exists() {
		detail = inner
	}
	code := cmp.Or(detail.Get("code").String(), detail.Get("details.error_code").Str)
	e := &Error{Type: detail.Get("type").Str, Code: code}
	e.Status = cmp.Or(status, int(detail.Get("code").Int()), streamStatuses[e.Code], streamStatuses[e.Type], 500)
	e.Message = text.Line(cmp.Or(detail.Get("message").Str, detail.Str, body, http.StatusText(e.Status)), 1000)
	return e
}

// Intercept is middleware for both SDKs, which turns a failed request into an Error.
// OpenAI's would lose the status of a body that is not in its own format.
func Intercept(r *http.Request, next func(*http.Request) (*http.Response, error)) (*http.Response, error) {
	response, err := next(r)
	if err != nil || response.StatusCode < http.StatusBadRequest {
		return response, err
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // the status says enough without it
	e := ParseError(response.StatusCode, string(body))
	e.Final = response.Header.Get("X-Should-Retry") == "false"
	after := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(after, 64); err == nil && seconds > 0 {
		e.RetryAfter = time.Duration(min(seconds, 1e8) * float64(time.Second))
	} else if date, err := http.ParseTime(after); err == nil {
		e.RetryAfter = max(time.Until(date), 0)
	}
	return nil, e
}

// Transient reports whether the same request may work a little later.
func (e *Error) Transient() bool {
	if e.Final || e.Code == "insufficient_quota" || e.Type == "insufficient_quota" { // that 429 means no credit
		return false
	}
	return slices.Contains([]int{0, 408, 409, 429}, e.Status) || e.Status >= 500 && e.Status != 501
}

// TooLong reports whether the conversation does not fit the model. Only OpenAI has a code for that.
func (e *Error) TooLong() bool {
	says := func(phrase string) bool { return strings.Contains(strings.ToLower(e.Message), phrase) }
	return e.Status == 413 || e.Code == "context_length_exceeded" || e.Status == 400 && slices.ContainsFunc(
		[]string{"prompt is too long", "context length", "context window", "context limit", "context size"}, says)
}
