package wake_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"ralph/internal/wake"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAWatcherTellsOfAChangeInAFolder(t *testing.T) {
	w, dir := wake.NewWatcher(), t.TempDir()
	defer w.Close()
	if !w.Watch(dir) || w.Watch(dir) {
		t.Error("a path must be new the first time, and only then")
	}
	if err := os.WriteFile(filepath.Join(dir, "file"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	select {
	case <-w.Changed:
	case <-time.After(time.Minute):
		t.Error("no change was reported")
	}
}

func TestASignalWakesAllWhoWaitedBeforeIt(t *testing.T) {
	var s wake.Signal
	first, second := s.Next(), s.Next()
	s.Send()
	for next, want := range map[*<-chan struct{}]bool{&first: true, &second: true, new(s.Next()): false} {
		woken := false
		select {
		case <-*next:
			woken = true
		default:
		}
		if woken != want {
			t.Errorf("woken: got %v, want %v", woken, want)
		}
	}
}

func TestLingerEndsSoLongAfterItsParent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		later, stop := wake.Linger(ctx, time.Second)
		defer stop()
		if err := wake.Sleep(later, time.Hour); err == nil || time.Since(began) != 61*time.Second {
			t.Errorf("it ended after %s, with %v", time.Since(began), err)
		}
	})
}
