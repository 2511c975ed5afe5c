package journal

import (
	"context"
	"errors"
	"os"
	"testing"

	"ralph/internal/core"
	"ralph/internal/wake"
)

var retry = core.Retry{On: core.On{Task: "T1"}, Message: "again"}

// send returns once the owner has been woken, with where Send's result will arrive.
func send(ctx context.Context, t *testing.T, o *Owner) <-chan error {
	t.Helper()
	sender, result := open(t, o.journal.dir), make(chan error, 1)
	w := wake.NewWatcher()
	defer w.Close()
	w.Watch(o.WakeFile())
	go func() { result <- sender.Send(ctx, scope, retry) }()
	<-w.Changed
	return result
}

func sent(t *testing.T, o *Owner, want int) []Sent {
	t.Helper()
	got, err := o.Intents(0)
	if err != nil || len(got) != want {
		t.Fatalf("got %v, %v; want %d sent", got, err, want)
	}
	return got
}

func TestAScopeHasOneOwnerAtATime(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	o, rival := own(t, open(t, dir), scope), open(t, dir)

	_, err := rival.Own(scope, false)
	if holder, ok := errors.AsType[*Holder](err); !ok || *holder != (Holder{os.Getpid(), true}) || !rival.Owned(scope) {
		t.Errorf("got %v", err)
	}
	own(t, rival, "another scope")

	must(t, o.Close())
	if rival.Owned(scope) {
		t.Error("the scope is still owned")
	}
	own(t, rival, scope)
}

func TestTheSenderGetsTheOwnersAnswer(t *testing.T) {
	t.Parallel()
	o := own(t, open(t, t.TempDir()), scope)
	for _, answer := range []error{nil, Refusal("T1 is landing")} {
		result := send(t.Context(), t, o)
		one := sent(t, o, 1)[0]
		if one.Intent != retry {
			t.Errorf("the intent is %+v", one)
		}
		must(t, o.Answer(one.ID, answer))
		if err := <-result; !errors.Is(err, answer) {
			t.Errorf("got %v, want %v", err, answer)
		}
	}
}

func TestAnIntentThatNobodyAnsweredIsNotLeftForTheNextOwner(t *testing.T) {
	t.Parallel()
	j := open(t, t.TempDir())
	if err := j.Send(t.Context(), scope, retry); !errors.Is(err, ErrNoOwner) {
		t.Errorf("with no owner: %v", err)
	}

	leaving := own(t, j, scope)
	result := send(t.Context(), t, leaving)
	must(t, leaving.Close())
	next := own(t, j, scope)
	sent(t, next, 0)
	if err := <-result; !errors.Is(err, ErrNoOwner) {
		t.Errorf("with an owner who left: %v", err)
	}
}

func TestACancelledIntentIsWithdrawn(t *testing.T) {
	t.Parallel()
	o := own(t, open(t, t.TempDir()), scope)
	ctx, cancel := context.WithCancel(t.Context())
	result := send(ctx, t, o)

	cancel()

	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	sent(t, o, 0)
}

func TestAnIntentFromANewerRalphIsRefused(t *testing.T) {
	t.Parallel()
	o := own(t, open(t, t.TempDir()), scope)
	result := send(t.Context(), t, o)
	_, err := o.journal.db.Exec("UPDATE intents SET name = 'Future'")
	must(t, err)

	sent(t, o, 0)

	if _, refused := errors.AsType[Refusal](<-result); !refused {
		t.Error("the intent was not refused")
	}
}
