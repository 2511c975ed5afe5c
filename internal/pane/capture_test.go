package pane

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCaptureIsPlainText(t *testing.T) {
	t.Parallel()
	for shown, want := range map[string]string{
		"\x1b[1mone\x1b[0m\r\n\r\ntwo\r\n":     "one\n\ntwo\n",
		"$ cé\b\x1b[Kat\r\n\x1b[?2004l\rx\r\n": "$ cat\nx\n",
		"\x1b[2;1Hone\x1b[5Gtwo\x1b[1Bthree":   "one two\nthree\n",
		"\b\b$ ":                               "$\n",
	} {
		log := filepath.Join(t.TempDir(), "log")
		err := Capture(strings.NewReader(shown), log)
		if got, _ := os.ReadFile(log); err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v, want %q", shown, got, err, want)
		}
	}
}

func TestCaptureIsBounded(t *testing.T) {
	t.Parallel()
	log := filepath.Join(t.TempDir(), "log")
	if err := Capture(strings.NewReader(strings.Repeat("x", 2*captureSize)+"\nlast\n"), log); err != nil {
		t.Fatal(err)
	}
	if newest, _ := os.ReadFile(log); string(newest) != "\nlast\n" {
		t.Errorf("the log has %d bytes, want just what followed two full ones", len(newest))
	}
}
