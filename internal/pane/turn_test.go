package pane

import (
	"fmt"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

func TestATurnEndsOnlyOnceASlowShellIsBackAtItsPrompt(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		p := Pane{t.TempDir()}
		write := func(file, content string) {
			if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
				t.Error(err)
			}
		}
		write(p.file(windowFile), fmt.Sprintf(`{"PID": "%d"}`, os.Getpid()))
		write(p.turnFile("turn"), "gone\nstarted\n")
		write(p.file(shellFile), "busy\n")
		defer time.AfterFunc(10*time.Second, func() { write(p.file(shellFile), "idle\n") }).Stop()

		if ran := p.Await(t.Context(), "turn", func() {}); !ran || !p.idle() {
			t.Errorf("the turn ran: %t; the shell is at its prompt: %t", ran, p.idle())
		}
	})
}
