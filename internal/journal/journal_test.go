package journal

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"ralph/internal/core"
	"ralph/internal/work"
)

const scope = "plan:PLAN.md"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Journal {
	t.Helper()
	j, err := Open(dir)
	must(t, err)
	t.Cleanup(func() { _ = j.Close() })
	return j
}

func own(t *testing.T, j *Journal, scope string) *Owner {
	t.Helper()
	o, err := j.Own(scope, true)
	must(t, err)
	t.Cleanup(func() { _ = o.Close() })
	return o
}

func encode(t *testing.T, s *core.State) string {
	t.Helper()
	data, err := json.Marshal(s)
	must(t, err)
	return string(data)
}

// story is a run in which a task fails its check, is repaired and lands.
func story() []core.Event {
	on := core.On{Task: "T1"}
	began := func(kind work.StepKind, id string) core.Event {
		return core.Began{On: on, Step: work.Step{Kind: kind, ID: id}}
	}
	outcome := work.Outcome{Ending: work.Finished, Session: "s", Usage: work.Usage{Input: 7, Cost: new(0.1)}}
	attempt := func(tree string, failure *work.Failure) []core.Event {
		return []core.Event{
			began(work.StepOpen, "open-"+tree),
			core.Opened{On: on, Workspace: work.Workspace{Path: "/workspace", Base: "base"}},
			began(work.StepTurn, "turn-"+tree),
			core.TurnEnded{On: on, TurnResult: work.TurnResult{Outcome: outcome}},
			began(work.StepCollect, ""),
			core.Collected{On: on, Snapshot: work.Snapshot{Tree: tree, Work: &work.Work{Base: "base", Commit: tree}}},
			began(work.StepRelease, ""),
			core.Released{On: on},
			began(work.StepMerge, ""),
			core.Merged{On: on, Candidate: work.Candidate{Onto: "base", Commit: tree, Tree: tree}},
			began(work.StepTest, "check-"+tree),
			core.VerdictGiven{On: on, Step: work.StepTest, Verdict: work.SendBackIf(failure)},
		}
	}
	failure := &work.Failure{Summary: "check failed", Output: "FAIL"}
	return slices.Concat(
		[]core.Event{
			core.RunStarted{ID: "run", Rules: core.Rules{MaxAttempts: 3}},
			core.Moved{Tip: "base"},
			core.Planned{Specs: []work.Spec{{ID: "T1", Mark: work.Open}}, Order: []string{"T1"}},
		},
		attempt("bad", failure), []core.Event{core.VerdictCounted{On: on, Failure: failure}},
		attempt("good", nil), []core.Event{began(work.StepLand, ""), core.Landed{On: on, Commit: "good"}, core.RunEnded{}},
	)
}

func TestASnapshotAtAnyPointLoadsAsTheFoldDoes(t *testing.T) {
	t.Parallel()
	j := open(t, t.TempDir())
	for snapshotAt := range len(story()) + 1 { // the last takes none
		scope := scope + strings.Repeat("'", snapshotAt)
		o, fold := own(t, j, scope), core.New()
		for i, e := range story() {
			fold.Apply(e)
			must(t, o.Append(e))
			if i == snapshotAt {
				must(t, o.Snapshot(fold))
			}
			loaded, _, err := j.Load(scope)
			must(t, err)
			if got, want := encode(t, loaded), encode(t, fold); got != want {
				t.Fatalf("with a snapshot at event %d, event %d loads as\n%s\nwant\n%s", snapshotAt, i, got, want)
			}
		}
	}
}

func TestASnapshotIsUsedUnlessItsVersionDiffers(t *testing.T) {
	t.Parallel()
	j := open(t, t.TempDir())
	o, marked := own(t, j, scope), core.New()
	marked.Tip = "snapshot"
	must(t, o.Append(core.Moved{Tip: "events"}))
	must(t, o.Snapshot(marked))

	for _, want := range []string{"snapshot", "events"} {
		state, _, err := j.Load(scope)
		must(t, err)
		if state.Tip != want {
			t.Errorf("loaded from the %s, want the %s", state.Tip, want)
		}
		_, err = j.db.Exec("UPDATE snapshots SET version = version + 1")
		must(t, err)
	}
}

func TestANewerJournalIsRefusedUnharmed(t *testing.T) {
	t.Parallel()
	j := open(t, t.TempDir())
	_, err := j.db.Exec("PRAGMA user_version = 99")
	must(t, err)
	must(t, j.Close())
	before, err := os.ReadFile(j.db.file())
	must(t, err)

	if _, err := Open(j.dir); err == nil || !strings.Contains(err.Error(), "upgrade ralph") ||
		!strings.Contains(err.Error(), j.db.file()) {
		t.Errorf("got %v, want the file's name and the advice to upgrade", err)
	}
	if after, _ := os.ReadFile(j.db.file()); !bytes.Equal(before, after) {
		t.Error("the file was changed")
	}
}

func TestDamageThatIsMetLaterIsSetAsideByTheNextOpen(t *testing.T) {
	t.Parallel()
	j := open(t, t.TempDir())
	var page, size int
	const query = "SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = 'runs'"
	must(t, j.db.QueryRow(query).Scan(&page, &size))
	must(t, j.Close())
	data, err := os.ReadFile(j.db.file())
	must(t, err)
	clear(data[(page-1)*size : page*size])
	must(t, os.WriteFile(j.db.file(), data, 0o600))

	if _, err := open(t, j.dir).Scopes(); err == nil || !strings.Contains(err.Error(), "Run the same command again") {
		t.Errorf("got %v", err)
	}
	_, err = open(t, j.dir).Scopes()
	must(t, err)
	if aside, _ := filepath.Glob(filepath.Join(j.dir, "journal-damaged-*.db")); len(aside) != 1 {
		t.Errorf("set aside: %q", aside)
	}
}

func TestAnUnknownEventIsNotPassedOver(t *testing.T) {
	t.Parallel()
	j := open(t, t.TempDir())
	_, err := j.db.Exec("INSERT INTO events (scope, task, time, name, data) VALUES (?, '', 0, 'Future', '{}')", scope)
	must(t, err)

	if _, _, err := j.Load(scope); err == nil || !strings.Contains(err.Error(), "newer ralph") {
		t.Errorf("got %v", err)
	}
}

func TestWritersWhoAllOpenANewJournalLoseNothing(t *testing.T) {
	t.Parallel()
	dir, scopes := t.TempDir(), strings.Fields("a b c d e f g h")
	var writers sync.WaitGroup
	for _, scope := range scopes {
		writers.Go(func() {
			o := own(t, open(t, dir), scope)
			for _, e := range story() {
				must(t, o.Append(e))
			}
		})
	}
	writers.Wait()

	j := open(t, dir)
	for _, scope := range scopes {
		all, ofTask := 0, 0
		must(t, j.Since(scope, 0, func(Record) { all++ }))
		must(t, j.History(scope, "T1", 0, func(Record) { ofTask++ }))
		if all != len(story()) || ofTask != all-4 {
			t.Errorf("%s has %d events, %d of them T1's", scope, all, ofTask)
		}
	}
}

func TestScopesAreListedByTheirLatestRun(t *testing.T) {
	t.Parallel()
	j := open(t, t.TempDir())
	a, b := own(t, j, "a"), own(t, j, "b")
	for _, o := range []*Owner{b, a, b} {
		must(t, o.Append(core.RunStarted{}))
	}
	must(t, a.Append(core.RunEnded{}))
	must(t, own(t, j, "never run").Append(core.Moved{}))

	if got, err := j.Scopes(); err != nil || !slices.Equal(got, []string{"b", "a"}) {
		t.Errorf("got %q, %v", got, err)
	}
}
