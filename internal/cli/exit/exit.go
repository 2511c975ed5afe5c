// Package exit says how a command ends: its code, the errors that carry one, and signals.
package exit

import (
	"errors"
	"fmt"
	"syscall"
)

// The exit codes of the contract. Signals add 128 to their number.
const (
	OK      = 0
	Failed  = 1
	Usage   = 2
	Waiting = 3
	Limit   = 4

	Interrupted = 128 + int(syscall.SIGINT)
	Terminated  = 128 + int(syscall.SIGTERM)
)

type exitError struct {
	code  int
	cause error
}

func (e exitError) Error() string {
	if e.cause == nil {
		return ""
	}
	return e.cause.Error()
}

// With ends a command with a code other than Usage, which every other error gets.
func With(code int, cause error) error { return exitError{code, cause} }

// Silently is With for a command that has already said why.
func Silently(code int) error { return exitError{code: code} }

// Code is the exit code for an error.
func Code(err error) int {
	if e, ok := errors.AsType[exitError](err); ok {
		return e.code
	}
	return Usage
}

// UsageError is a command line that makes no sense, whatever the project.
type UsageError struct{ error }

// Usagef formats a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }
