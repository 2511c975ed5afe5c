package fleet

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"ralph/internal/agent"
)

func TestMaskTakesOutKeysAndLeavesJSONValid(t *testing.T) {
	const body = "MIIEowIBAAKCAQEAmadeupmadeupmadeupmadeupmadeupmadeupmadeupmadeup"
	const begin, end = "-----BEGIN EC PRIVATE KEY-----\n", "\n-----END EC PRIVATE KEY-----\n"
	m := NewMasker([]string{
		"A_KEY=made-up-key", "B_TOKEN=made-up-key-longer", `PASSWORD=with "quotes" <in>`, "SHORT_KEY=true",
		"HOME=/home/somebody",
	})
	for text, want := range map[string]string{
		"made-up-key made-up-key-longer":       "[$A_KEY] [$B_TOKEN]",
		`with "quotes" <in>`:                   "[$PASSWORD]",
		"true in /home/somebody " + body:       "true in /home/somebody " + body,
		"-----BEGIN PRIVATE KEY-----\n" + body: "-----BEGIN PRIVATE KEY-----\n[masked]",
		begin + body + end + body:              begin + "[masked]" + end + body,
	} {
		encoded, _ := json.Marshal(text)
		var got string
		if err := json.Unmarshal([]byte(m.Mask(string(encoded))), &got); err != nil || got != want {
			t.Errorf("as JSON, %q became %q (%v), want %q", text, got, err, want)
		}
		if got := strings.Replace(m.Mask(text), "M[masked]", "[masked]", 1); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestAPrivateKeyIsMaskedAcrossEvents(t *testing.T) {
	body := strings.Repeat("madeup", 10)
	mask := NewMasker(nil).Stream()
	var got []string
	for _, event := range []string{body, "-----BEGIN PRIVATE KEY-----", body, body, "-----END PRIVATE KEY-----", body} {
		got = append(got, mask(event))
	}
	want := []string{body, "-----BEGIN PRIVATE KEY-----", "m[masked]", "m[masked]", "-----END PRIVATE KEY-----", body}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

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
