package control_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"ralph/internal/checkout"
	"ralph/internal/control"
	"ralph/internal/journal"
)

func TestAnySequenceOfApplyUndoAndRedoRestoresEveryByte(t *testing.T) {
	t.Parallel()
	top := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(top, "")
		if err != nil {
			t.Fatal(err)
		}
		autocrlf := rapid.SampledFrom([]string{"true", "input", "false"}).Draw(t, "autocrlf")
		c := newCheckout(t, dir, "echo '*.log' >.gitignore; git config core.autocrlf "+autocrlf)
		defer func() { c.must(c.Close()) }()
		meddle(t, c.dir, 12)
		c.sh("git add -A; git commit -q --allow-empty -m More")
		meddle(t, c.dir, 8)

		// The files are history[at], and each title is the place that it leads to.
		history, at := []string{c.files()}, 0
		move := func(by int, do reversal, atTheEnd error) {
			what, err := do(t.Context(), c.Reader)
			if to := at + by; to < 0 || to == len(history) {
				equal(t, "the error", err, atTheEnd)
			} else {
				c.must(err)
				equal(t, "the title", what, fmt.Sprint(max(at, to)))
				at = to
			}
			c.holds("after a move of "+fmt.Sprint(by), history[at])
		}
		someStep := rapid.SampledFrom([]string{"apply", "apply", "undo", "redo", "restart"})
		for _, step := range rapid.SliceOfN(someStep, 6, 10).Draw(t, "steps") {
			switch step {
			case "apply":
				base, work := c.propose(func(dir string) { meddle(t, dir, 6) })
				changed, _ := c.Repo.Changes(base, work)
				err := control.Apply(c.Project, fmt.Sprint(at+1), base, work)
				if _, refused := errors.AsType[*checkout.Obstacle](err); refused || len(changed) == 0 {
					c.holds("after a refusal", history[at])
					break
				}
				c.must(err)
				history, at = append(history[:at+1], c.files()), at+1
			case "undo":
				move(-1, control.Undo, control.ErrNothingToUndo)
			case "redo":
				move(1, control.Redo, control.ErrNothingToRedo)
			case "restart":
				c.restart()
			}
		}
		for range at + 1 {
			move(-1, control.Undo, control.ErrNothingToUndo)
		}
		for range history {
			move(1, control.Redo, control.ErrNothingToRedo)
		}
	})
}

func equal[T comparable](t rapid.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func newPlainCheckout(t *testing.T) *userRepo {
	c := newCheckout(t, t.TempDir(), "echo 1 >a; echo 1 >b; echo '*.log' >.gitignore")
	t.Cleanup(func() { c.must(c.Close()) })
	return c
}

func (c *userRepo) undo() {
	c.t.Helper()
	_, err := control.Undo(context.Background(), c.Reader)
	c.must(err)
}

func TestALaterEditIsNeverOverwritten(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]struct{ proposal, later, named string }{
		"edited":                {"echo 2 >a; echo 2 >b", "echo 3 >b", "b"},
		"only its line ends":    {"echo 2 >a; echo 2 >b", `printf '2\r\n' >b`, "b"},
		"only its mode":         {"echo 2 >a; echo 2 >b", "chmod 600 b", "b"},
		"deleted":               {"echo 2 >a; echo 2 >b", "rm b", "b"},
		"made again":            {"echo 2 >a; rm b", "echo 3 >b", "b"},
		"in a swapped folder":   {"rm b; mkdir b; echo 2 >b/c", "echo 3 >b/d.log", "b/d.log"},
		"its folder now a link": {"mkdir d; echo 2 >d/e", "mv d f; ln -s f d", "d"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newPlainCheckout(t)
			c.apply("Change", edit.proposal)
			c.sh(edit.later)
			before := c.files()

			_, err := control.Undo(t.Context(), c.Reader)

			equal(t, "the error", fmt.Sprint(err), `"Change" was not undone: that would overwrite later changes to `+edit.named)
			c.holds("after the refusal", before)
		})
	}
}

func TestUndoKeepsWhatTheUserPutInANewFolder(t *testing.T) {
	t.Parallel()
	c := newPlainCheckout(t)
	c.apply("Add", "mkdir -p d/e; echo 2 >d/e/f")
	c.sh("echo mine >d/run.log")

	c.undo()

	equal(t, "what is left", c.sh("find d"), "d\nd/run.log")
}

func TestUndoRestoresThePermissionsOfAFolderThatGitMadeAnew(t *testing.T) {
	t.Parallel()
	c := newPlainCheckout(t)
	c.sh("mkdir -m 700 d; echo 1 >d/e; chmod 600 d/e")
	before := c.files()
	c.apply("Rename", "mv d/e d/f")

	c.undo()

	c.holds("after the undo", before)
}

func TestUndoOutlastsGarbageCollection(t *testing.T) {
	t.Parallel()
	c := newPlainCheckout(t)
	c.sh("echo 'never committed' >c")
	before := c.files()
	c.apply("Remove", "rm c")
	c.sh("git prune --expire=now")
	c.restart()

	c.undo()

	c.holds("after the undo", before)
}

func TestAnUndoThatWasCutShortCanBeRepeated(t *testing.T) {
	t.Parallel()
	c := newPlainCheckout(t)
	before := c.files()
	c.apply("Change", "echo 2 >a; rm b; mkdir b; echo 2 >b/c")
	c.sh("echo 1 >a; rm -r b; echo half >.ralph-restoring")

	c.undo()

	c.holds("after the undo", before)
}

func TestAnApplyThatWasCutShortCountsOnlyIfItTookPlace(t *testing.T) {
	t.Parallel()
	for name, crash := range map[string]struct {
		script string
		want   error
		left   string
	}{
		"before the write": {"true", control.ErrNothingToUndo, "1"},
		"after the write":  {"echo 2 >a", nil, "1"},
		"and edited since": {"echo 3 >a", control.ErrNothingToUndo, "3"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newPlainCheckout(t)
			base, work := c.propose(func(dir string) { c.must(os.WriteFile(filepath.Join(dir, "a"), []byte("2\n"), 0o644)) })
			_, _ = c.Checkout.ApplyReversibly(base, work, func(before, tree string) error {
				c.must(c.UndoStack().Put(journal.Entry{Name: name, Stage: journal.Applying, Before: before, After: tree}))
				return errors.New("killed")
			})
			c.sh(crash.script)

			_, err := control.Undo(t.Context(), c.Reader)

			equal(t, "the error", err, crash.want)
			equal(t, "the file", c.sh("cat a"), crash.left)
		})
	}
}
