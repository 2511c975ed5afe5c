package fleet

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"ralph/internal/agent"
)

func TestHeartbeatsAreSmallAndSealedAndRepeatNoEvent(t *testing.T) {
	var feed Feed
	seal := Seal(bytes.Repeat([]byte{7}, 32))
	feed.SealWith(seal)
	var shown []string
	seen := 0
	beat := func() {
		live := feed.Fill(Progress{}).Live
		if len(live) > 2*windowSize || bytes.Contains(live, []byte("event")) ||
			live.Open(make(Seal, 32)).Events != nil {
			t.Fatalf("a heartbeat of %d bytes is too large, or can be read without its seal", len(live))
		}
		var events []agent.Event
		events, seen = live.Open(seal).After(seen)
		for _, e := range events {
			shown = append(shown, strings.Fields(e.Text)[0])
		}
	}
	add := func(n, size int) {
		feed.Add(agent.Event{Kind: agent.Say, Text: fmt.Sprint("event", n, " ", strings.Repeat("x", size))})
	}

	add(0, 1)
	beat()
	add(1, 1)
	beat()
	beat()
	if want := []string{"event0", "event1"}; !slices.Equal(shown, want) {
		t.Fatalf("shown %q, want %q", shown, want)
	}
	for n := 2; n < 100; n++ {
		add(n, 1<<16)
	}
	beat()
	if last := shown[len(shown)-1]; last != "event99" || seen != 100 || len(shown) > 20 {
		t.Errorf("after a flood, %d of %d were shown, the last being %s", len(shown), seen, last)
	}
}
