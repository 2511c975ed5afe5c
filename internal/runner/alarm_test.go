package runner

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"ralph/internal/work"
)

func TestATurnThatFailsAfterASleepIsNotTheAgentsFault(t *testing.T) {
	turn := scripted(t, "text", "touch asleep; exit 1")
	awake := wallClock
	defer func() { wallClock = awake }()
	wallClock = func() time.Time {
		if _, err := os.Stat(filepath.Join(turn.Dir, "asleep")); err == nil {
			return awake().Add(time.Hour)
		}
		return awake()
	}

	got, _ := run(t, turn)

	wantEnding(t, got, work.Unavailable, "the machine slept")
}
