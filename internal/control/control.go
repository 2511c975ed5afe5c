package control

import "ralph/internal/status"

// Control acts on what a view shows.
type Control struct {
	*status.View
	// Accepted, if set, is called once a run has taken the intent of a Drive.
	Accepted func()
}

// Of returns the control of a view.
func Of(v *status.View) Control { return Control{View: v} }
