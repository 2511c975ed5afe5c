package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// firstChosenPort is where the ports start that Linux hands out when any will do.
const firstChosenPort = 32768

// WatchPorts calls listens if, before stop is called, a process with that
// RALPH_TURN is seen to listen on a fixed TCP port. It sees nothing without /proc.
func WatchPorts(turnID string, listens func()) (stop func()) {
	done, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		seen := map[string]bool{}
		for pause := 100 * time.Millisecond; ; pause = min(pause*5/4, time.Second) {
			select {
			case <-done:
				return
			case <-time.After(pause):
			}
			sockets := slices.DeleteFunc(fixedListeners(), func(socket string) bool { return seen[socket] })
			for _, socket := range sockets {
				seen[socket] = true
			}
			if len(sockets) > 0 && hasAny(turnID, sockets) {
				listens()
				return
			}
		}
	}()
	return func() { close(done); <-ended }
}

// fixedListeners names the sockets as a process's descriptors do.
func fixedListeners() (sockets []string) {
	const listening = "0A"
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		data, _ := os.ReadFile(table)
		for line := range strings.Lines(string(data)) {
			if fields := strings.Fields(line); len(fields) > 9 && fields[3] == listening {
				_, hex, _ := strings.Cut(fields[1], ":")
				if port, _ := strconv.ParseUint(hex, 16, 16); port < firstChosenPort {
					sockets = append(sockets, "socket:["+fields[9]+"]")
				}
			}
		}
	}
	return sockets
}

func hasAny(turnID string, sockets []string) bool {
	for _, p := range marked(turnID) {
		descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.pid))
		for _, descriptor := range descriptors {
			if target, _ := os.Readlink(descriptor); slices.Contains(sockets, target) {
				return true
			}
		}
	}
	return false
}
