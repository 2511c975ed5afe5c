package git

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ralph/internal/retry"
)

// ErrEnded means that ralph ended a command, which had run out of time.
var ErrEnded = errors.New("was ended")

// Error is a git command that failed.
type Error struct {
	Command string
	Exit    int
	Stderr  string
}

func (e *Error) Error() string { return fmt.Sprintf("git %s: %s", e.Command, e.Stderr) }

// ExitCode returns the code of a command that failed by itself, or else -1.
func ExitCode(err error) int {
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.Exit
	}
	return -1
}

// Contended reports whether another git was in the way, and soon may not be.
func Contended(err error) bool {
	failed, ok := errors.AsType[*Error](err)
	if !ok {
		return false
	}
	says := func(words string) bool { return strings.Contains(failed.Stderr, words) }
	halfAddedWorktree := says("/commondir") || says("bad object worktrees/")
	return halfAddedWorktree || says(".lock': File exists")
}

// Patiently retries for about two seconds while another git is in the way.
func Patiently(try func() error) error {
	policy := retry.Policy{First: 4 * time.Millisecond, Within: 2500 * time.Millisecond, Worth: Contended}
	return policy.Do(context.Background(), try)
}
