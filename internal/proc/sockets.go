package proc

import (
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"ralph/internal/text"
)

// SocketUse is a use of a socket by which one process may get in another's way.
type SocketUse int

// The uses.
const (
	Listens  SocketUse = iota + 1 // on a fixed TCP port
	Connects                      // to a fixed TCP port other than the web's, or to a database's or Docker's socket
)

// WatchSockets calls seen with the uses that processes with that RALPH_TURN make before stop is called.
// It looks at intervals, so it may miss a brief one, and it sees nothing without /proc.
func WatchSockets(turnID string, seen func(SocketUse)) (stop func()) {
	done, ended, earlier := make(chan struct{}), make(chan struct{}), serviceConnections()
	go func() {
		defer close(ended)
		var last map[string]SocketUse
		for pause := 100 * time.Millisecond; ; pause = min(pause*5/4, time.Second) {
			select {
			case <-done:
				return
			case <-time.After(pause):
			}
			now := tcpSockets()
			fresh := maps.Clone(now)
			maps.DeleteFunc(fresh, func(socket string, _ SocketUse) bool { return last[socket] != 0 })
			if last = now; len(fresh) > 0 {
				reportOwn(turnID, fresh, seen)
			}
			// /proc does not say who made such a connection, so any new one counts.
			if slices.ContainsFunc(serviceConnections(), func(inode string) bool { return !slices.Contains(earlier, inode) }) {
				seen(Connects)
			}
		}
	}()
	return func() { close(done); <-ended }
}

func reportOwn(turnID string, sockets map[string]SocketUse, seen func(SocketUse)) {
	for _, p := range marked(turnID) {
		descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.pid))
		for _, descriptor := range descriptors {
			if target, _ := os.Readlink(descriptor); sockets[target] != 0 {
				seen(sockets[target])
			}
		}
	}
}

// tcpSockets names the sockets as a process's descriptors do.
func tcpSockets() map[string]SocketUse {
	const connected, listening = "01", "0A"
	sockets := map[string]SocketUse{}
	for row := range rows(10, "/proc/net/tcp", "/proc/net/tcp6") {
		name, state := "socket:["+row[9]+"]", row[3]
		switch own, other := fixedPort(row[1]), fixedPort(row[2]); {
		case state == listening && own != 0:
			sockets[name] = Listens
		case state == connected && other != 0 && other != 80 && other != 443:
			sockets[name] = Connects
		}
	}
	return sockets
}

// fixedPort returns an address's port, or 0 if it is among those that Linux hands out when any will do.
func fixedPort(address string) uint64 {
	const firstChosen = 32768
	_, hex, _ := strings.Cut(address, ":")
	if port, _ := strconv.ParseUint(hex, 16, 16); port < firstChosen {
		return port
	}
	return 0
}

var serviceSocket = text.Regexp(`(?i)(\.s\.PGSQL|mysql|maria|redis|valkey|mongo|docker|podman)[^/]*$`)

// serviceConnections lists the servers' ends of the connections to such sockets.
func serviceConnections() (inodes []string) {
	const connected = "03"
	for row := range rows(8, "/proc/net/unix") {
		if row[5] == connected && serviceSocket().MatchString(row[len(row)-1]) {
			inodes = append(inodes, row[6])
		}
	}
	return inodes
}

// rows yields the lines of tables that have at least so many columns.
func rows(columns int, tables ...string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for _, table := range tables {
			data, _ := os.ReadFile(table)
			for line := range strings.Lines(string(data)) {
				if row := strings.Fields(line); len(row) >= columns && !yield(row) {
					return
				}
			}
		}
	}
}
