package pane

import (
	"bufio"
	"os"
	"sync"
	"syscall"

	"golang.org/x/term"
)

// Deafen takes in what is typed until done is called, and calls heard for each
// line. Left unread, words meant for the agent would run as the shell's next
// command. The process must exit soon after done.
func Deafen(heard func()) (done func()) {
	var listening sync.Mutex
	go func() {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			listening.Lock()
			heard()
			listening.Unlock()
		}
	}()
	return func() {
		listening.Lock() // for good: the reader may get what is drained below
		// A line that has had no Enter can be read only in raw mode.
		modes, err := term.MakeRaw(syscall.Stdin)
		if err != nil {
			return
		}
		defer func() { _, _ = term.Restore(syscall.Stdin, modes), syscall.SetNonblock(syscall.Stdin, false) }()
		if syscall.SetNonblock(syscall.Stdin, true) == nil {
			_, _ = syscall.Read(syscall.Stdin, make([]byte, 4096)) // as much as a terminal keeps of a line
		}
	}
}
