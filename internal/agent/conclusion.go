package agent

import (
	"time"

	"ralph/internal/agent/refusal"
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

// failure classifies an error that the agent program reported, with the
// provider's HTTP status or 0.
func failure(status int, message string) *conclusion { return failureOfClass("", status, message) }

// failureOfClass is for a program that names the kind of error too.
func failureOfClass(class string, status int, message string) *conclusion {
	return &conclusion{ending: refusal.Ending(class, status, message), cause: message}
}

// hopeless reports whether the agent has met a refusal that no retry will get past.
func (v *conclusion) hopeless() bool {
	return v != nil && (v.ending == work.LoggedOut || v.ending == work.NoCredit || v.ending == work.UnknownModel)
}
