package proc

import (
	"os"
	"os/signal"
	"syscall"
)

// CatchEnd returns the signals that would have ended this process: Ctrl-C,
// SIGTERM, SIGHUP, and any others that are given.
func CatchEnd(others ...os.Signal) <-chan os.Signal {
	caught := make(chan os.Signal, 4)
	signal.Notify(caught, append(others, os.Interrupt, syscall.SIGTERM)...)
	if !signal.Ignored(syscall.SIGHUP) { // nohup means what it says
		signal.Notify(caught, syscall.SIGHUP)
	}
	// A reader that goes away, as `head` does, must not take the run with it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return caught
}
