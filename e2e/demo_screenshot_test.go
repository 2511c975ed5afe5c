//go:build screenshots

package e2e

import (
	"testing"

	"ralph/e2e/rig"
)

// TestScreenshotsOfTheDemo makes the README's picture, while the last task runs.
func TestScreenshotsOfTheDemo(t *testing.T) {
	p, browser := newProject(t, nil), rig.StartBrowser(t)
	term := rig.StartTerminal(t, p.command("demo"), 150, 31)
	term.WaitFor(`T1 +running`)
	term.Type("/T4\rs")
	term.WaitFor(`(?s)T6 +running.*T4 landed as|T4 landed as.*T6 +running`)
	screen := term.StyledScreen()
	equal(t, "exit code", term.Wait(), 0)
	pictureOfScreen(p, browser, screen, "demo", darkTheme, 150, 31)
}
