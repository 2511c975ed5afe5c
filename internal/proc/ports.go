package proc

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"ralph/internal/text"
)

// PortUse is a use of a fixed TCP port by which one process may get in another's way.
type PortUse int

// The uses.
const (
	Listens  PortUse = iota + 1
	Connects         // to a server's port, other than 80 and 443
)

var databaseSocket = text.Regexp(`(?im)(\.s\.PGSQL|mysql|maria|redis|valkey|mongo)[^/\n]*$`)

// SeesServers reports whether WatchPorts can see a program use this machine's servers. It cannot
// without /proc, nor if a database has a Unix socket, whose clients /proc does not name.
func SeesServers() bool {
	table, err := os.ReadFile("/proc/net/unix")
	return err == nil && !databaseSocket().Match(table)
}

// WatchPorts calls seen once for each use that processes with that RALPH_TURN make before stop is called.
// It looks at intervals, so it may miss a brief one.
func WatchPorts(turnID string, seen func(PortUse)) (stop func()) {
	done, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		var last map[string]PortUse
		unseen := map[PortUse]bool{Listens: true, Connects: true}
		for pause := 100 * time.Millisecond; len(unseen) > 0; pause = min(pause*5/4, time.Second) {
			select {
			case <-done:
				return
			case <-time.After(pause):
			}
			now := tcpSockets()
			fresh := maps.Clone(now)
			maps.DeleteFunc(fresh, func(socket string, use PortUse) bool { return last[socket] != 0 || !unseen[use] })
			last = now
			for use := range ownUses(turnID, fresh) {
				delete(unseen, use)
				seen(use)
			}
		}
	}()
	return func() { close(done); <-ended }
}

// ownUses reads every process's environment, so it is given only the sockets that could be news.
func ownUses(turnID string, sockets map[string]PortUse) map[PortUse]bool {
	if len(sockets) == 0 {
		return nil
	}
	uses := map[PortUse]bool{}
	for _, p := range marked(turnID) {
		descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.pid))
		for _, descriptor := range descriptors {
			if target, _ := os.Readlink(descriptor); sockets[target] != 0 {
				uses[sockets[target]] = true
			}
		}
	}
	return uses
}

// tcpSockets names the sockets as a process's descriptors do.
func tcpSockets() map[string]PortUse {
	const connected, listening = "01", "0A"
	sockets := map[string]PortUse{}
	var tables []byte
	for _, file := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(file)
		tables = append(tables, table...)
	}
	for line := range strings.Lines(string(tables)) {
		row := strings.Fields(line)
		if len(row) < 10 {
			continue
		}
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
