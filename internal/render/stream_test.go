package render

import (
	"slices"
	"testing"
)

func TestASuggestedCommandIsNeverFolded(t *testing.T) {
	for line, want := range map[string][]string{
		"It waits for a build. Next: ralph build":            {"It waits for a build.", "Next: ralph build"},
		"Write one by hand, or run: ralph task add A; or no": {"Write one by hand, or run:", "ralph task add A; or no"},
		"To go on: ralph build --goal 'One, two. Three' -y":  {"To go on:", "ralph build --goal 'One, two. Three' -y"},
		"See: ralph status. Other words are folded as ever":  {"See: ralph status. Other words", "are folded as ever"},
	} {
		if got := foldAroundCommands(line, 32); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
