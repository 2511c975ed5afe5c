package proc

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"sync"
	"testing"
)

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func listenOnAFixedPort(t *testing.T) (listener *net.TCPListener) {
	for port := 20000; listener == nil; port++ {
		listener, _ = net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// giveToTheTurn has a process of the test's turn hold a socket.
func giveToTheTurn(t *testing.T, socket *os.File) {
	defer socket.Close()
	holder := exec.Command("sleep", "1000")
	holder.Env, holder.ExtraFiles = []string{TurnVariable + "=" + t.Name()}, []*os.File{socket}
	if err := holder.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = holder.Process.Kill(), holder.Wait() })
}

// watchFor returns a channel that is closed once the test's turn is seen to make a use.
func watchFor(t *testing.T, want PortUse) <-chan struct{} {
	seen := make(chan struct{})
	once := sync.OnceFunc(func() { close(seen) })
	t.Cleanup(WatchPorts(t.Name(), func(use PortUse) {
		switch use {
		case want:
			once()
		case Listens:
			t.Error("a client is taken to listen")
		}
	}))
	return seen
}

func TestOnlyItsOwnTurnIsSeenToListen(t *testing.T) {
	giveToTheTurn(t, sure(listenOnAFixedPort(t).File()))

	defer WatchPorts("another", func(PortUse) { t.Error("another turn is taken to use a port") })()
	<-watchFor(t, Listens)
}

func TestATurnIsSeenToConnectToAFixedPort(t *testing.T) {
	client := sure(net.DialTCP("tcp", nil, listenOnAFixedPort(t).Addr().(*net.TCPAddr)))
	defer client.Close()
	giveToTheTurn(t, sure(client.File()))

	<-watchFor(t, Connects)
}

func TestTheClientsOfADatabasesUnixSocketAreNotSeen(t *testing.T) {
	defer sure(net.Listen("unix", fmt.Sprint("@ralph-test/.s.PGSQL.", os.Getpid()))).Close()
	if SeesServers() {
		t.Error("the use of every server is taken to be seen")
	}
}

func TestAPortThatTheKernelChoseIsNoFixedOne(t *testing.T) {
	for address, want := range map[string]uint64{"0100007F:1538": 5432, "0100007F:8000": 0, "00000000:0000": 0} {
		if got := fixedPort(address); got != want {
			t.Errorf("%s has the fixed port %d, want %d", address, got, want)
		}
	}
}
