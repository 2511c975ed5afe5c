package plan

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

// forABuild leaves out what a Reader lets go stale: lines, advice, and what a closed task says.
func forABuild(p *Plan) (kept []any) {
	if p == nil {
		return nil
	}
	for _, t := range p.Tasks {
		background := t.Background()
		if t.Line, t.Parent = 0, nil; t.Mark != Open {
			t, background = Task{ID: t.ID, Title: t.Title, Mark: t.Mark, Needs: t.Needs}, ""
		}
		kept = append(kept, t, background)
	}
	return append(kept, p.Format, p.Context, p.Companions)
}

func TestAReaderGivesWhatAFreshReadingDoes(t *testing.T) {
	const native = "# Plan\n## One\n- [ ] T1: First\n  - [ ] a step\n- [ ] T2: Second\n  - neds: T1\n" +
		"## Two\n- [ ] T3: Third\n- [ ] T4: Fourth\n  - needs: T2\n- [X] T5: Fifth\n- [ ] T6: Sixth\n"
	sources := []string{native, "\ufeff" + native, strings.ReplaceAll(native, "\n", "\r\n")}
	for _, name := range formats(t) {
		sources = append(sources, fixture(t, name))
	}
	sources = append(sources, folderOfTasks(t), "\ufeff"+fixture(t, "prd"))
	random := rand.New(rand.NewPCG(1, 2))
	for _, source := range sources {
		for _, opts := range []Options{{}, {Independent: true}, {BySection: true}} {
			var r Reader
			versions := [][]byte{[]byte(source), []byte(strings.Replace(source, "[ ] a", "[x] a", 1))}
			for range 40 {
				data := versions[random.IntN(len(versions))]
				want, wantErr := Parse("plan", data, opts)
				got, err := r.Parse("plan", data, opts)
				if !reflect.DeepEqual(forABuild(got), forABuild(want)) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
					t.Fatalf("%s\nis read as %+v, %v\nwant %+v, %v", data, got, err, want, wantErr)
				} else if err != nil {
					continue
				}
				other, inherited := versions[random.IntN(len(versions))], new(*want)
				inherited.Tasks = slices.Clone(want.Tasks)
				inherited.InheritMarks(ReadVersion("plan", other, opts))
				if r.InheritMarks(got, other, opts); shape(got) != shape(inherited) {
					t.Fatalf("%s\nwith the marks of\n%s\nis %s, want %s", data, other, shape(got), shape(inherited))
				}
				task, m := want.Tasks[random.IntN(len(want.Tasks))], []Mark{Done, Done, Open, Skipped}[random.IntN(4)]
				fresh, wantErr := Tick("plan", data, opts, task, m)
				ticked, err := r.Tick("plan", data, opts, task, m)
				if string(ticked) != string(fresh) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
					t.Fatalf("with %s %s, got %s, %v\nwant %s, %v", task.ID, m, ticked, err, fresh, wantErr)
				} else if err == nil {
					versions = append(versions, ticked)
				}
			}
		}
	}
}

func folderOfTasks(t *testing.T) string {
	files := fstest.MapFS{}
	for i := range 3 {
		card := fmt.Sprintf("---\nid: task-%d\ntitle: Task %[1]d\nstatus: To Do\n---\nDo it.\n", i+1)
		files[fmt.Sprint("task-", i+1, ".md")] = &fstest.MapFile{Data: []byte(card)}
	}
	data, err := ReadFolder(files, ".")
	must(t, err)
	return string(data)
}

func TestTicksAreFollowedWithNoNewReadingInEveryFormat(t *testing.T) {
	sources := map[string]string{"a folder": folderOfTasks(t)}
	for _, name := range formats(t) {
		sources[name] = fixture(t, name)
	}
	for name, source := range sources {
		var r Reader
		first, err := r.Parse("plan", []byte(source), Options{})
		must(t, err)
		data, p := []byte(source), first
		for _, task := range first.Tasks {
			if task.Mark != Open {
				continue
			}
			data, err = r.Tick("plan", data, Options{}, task, Done)
			must(t, err)
			if p, err = r.Parse("plan", data, Options{}); !p.SameTasks(first) {
				t.Errorf("%s is read again after the tick of %s: %v", name, task.ID, err)
				break
			}
		}
		if want := parse(t, string(data), Options{}); shape(p) != shape(want) {
			t.Errorf("%s ends as %s, want %s", name, shape(p), shape(want))
		}
	}
}

func TestTheTicksOfAnotherProcessAreFollowedToo(t *testing.T) {
	for _, source := range []string{
		"- [ ] T1: First\n- [ ] T2: Second\n- [ ] T3: Third\n",
		`{"userStories": [
			{"id": "T1", "title": "First", "passes": false},
			{"id": "T2", "title": "Second", "passes": false},
			{"id": "T3", "title": "Third", "passes": false}]}`,
	} {
		var r Reader
		first, err := r.Parse("plan", []byte(source), Options{})
		must(t, err)
		ticked := strings.Replace(strings.Replace(source, "[ ]", "[x]", 2), "false", "true", 2)
		p, err := r.Parse("plan", []byte(ticked), Options{})
		must(t, err)
		if !p.SameTasks(first) || shape(p) != "T1:done T2:done<T1 T3<T2" {
			t.Errorf("read again: %t; the plan is %s", !p.SameTasks(first), shape(p))
		}
	}
}

func TestAFolderIsReadAsItIsNow(t *testing.T) {
	dir, longAgo := t.TempDir(), time.Now().Add(-time.Hour)
	file := filepath.Join(dir, "task-1.md")
	// The last two have the same size and time.
	times := []time.Time{longAgo, longAgo.Add(time.Second), longAgo.Add(2 * time.Hour), longAgo.Add(2 * time.Hour)}
	for i, at := range times {
		want := fmt.Sprint("version ", i)
		must(t, os.WriteFile(file, []byte(want), 0o600))
		must(t, os.Chtimes(file, at, at))
		data, err := ReadFile(dir)
		must(t, err)
		if got := string(Files(dir, data)[file]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
