package apiagent

import (
	"math"
	"net/http"

	"github.com/coder/acp-go-sdk"
)

// resourceNotFound is ACP's error code, for which the SDK has no name.
const resourceNotFound = -32002

func noKey() error {
	e := acp.NewAuthRequired(nil)
	e.Message += ": set ANTHROPIC_API_KEY or OPENAI_API_KEY, or OPENAI_BASE_URL for a server that needs no key"
	return e
}

// failureData lets a client tell a limit from a lack of credit or an unknown model, without reading the message.
type failureData struct {
	Status     int        `json:"status,omitempty"`
	Type       string     `json:"type,omitempty"`
	Code       string     `json:"code,omitempty"`
	RetryAfter float64    `json:"retryAfter,omitempty"` // seconds
	Usage      *acp.Usage `json:"usage"`
}

func (t *turn) failure(err error) error {
	e := asError(err)
	data := failureData{e.Status, e.Type, e.Code, math.Ceil(e.RetryAfter.Seconds()), t.usage()}
	answer := acp.NewInternalError(data)
	if e.Status == http.StatusUnauthorized {
		answer = acp.NewAuthRequired(data)
	}
	if answer.Message = t.Mask(e.Error()); e.Status == http.StatusNotFound {
		answer.Message += " (check the API's address, and that it has the model " + t.setting("model") + ")"
	}
	return answer
}
