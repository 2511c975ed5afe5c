package delegate

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"
)

func TestABridgeThatIsHeldUpStillPassesOnTheLastOutput(t *testing.T) {
	defer func(was time.Duration) { lingerFor = was }(lingerFor)
	lingerFor = -time.Second // so it is over before each read
	ours, theirs, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer ours.Close()
	defer theirs.Close() // until then it is held open, as by a process that was left behind
	const last = "the last line\n{no end"
	if _, err := theirs.WriteString(last); err != nil {
		t.Fatal(err)
	}
	running, exited := context.WithCancel(t.Context())
	exited()

	var out strings.Builder
	lines := &lineFilter{out: &out, take: func([]byte) bool { return false }}
	if err := lines.drain(running, ours); err != nil || out.String() != last {
		t.Errorf("got %q and %v, want %q", out.String(), err, last)
	}
}
