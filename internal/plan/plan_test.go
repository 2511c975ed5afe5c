package plan

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// fixture returns the sample of a format.
func fixture(t testing.TB, format string) string {
	t.Helper()
	files, _ := filepath.Glob("testdata/" + format + ".*")
	if len(files) != 1 {
		t.Fatalf("the samples of %s are %q", format, files)
	}
	data, err := os.ReadFile(files[0])
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// formats names each format that has a sample.
func formats(t *testing.T) (names []string) {
	t.Helper()
	files, err := os.ReadDir("testdata")
	must(t, err)
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), filepath.Ext(file.Name())))
	}
	return names
}

// parse reads a plan whose name gives no hint of its format.
func parse(t testing.TB, source string, opts Options) *Plan {
	t.Helper()
	p, err := Parse("plan", []byte(source), opts)
	if err != nil {
		t.Fatalf("%v\nin %.2000q", err, source)
	}
	return p
}

// shape is a plan in one line: "A:done B<A C:skipped<A,B".
func shape(p *Plan) string {
	var tasks []string
	for _, t := range p.Tasks {
		s := t.ID
		if t.Mark != Open {
			s += ":" + string(t.Mark)
		}
		if t.Needs != nil {
			s += "<" + strings.Join(t.Needs, ",")
		}
		tasks = append(tasks, s)
	}
	return strings.Join(tasks, " ")
}

func TestFind(t *testing.T) {
	p := parse(t, fixture(t, Native), Options{})
	if task, err := p.Find("t2"); err != nil || task != &p.Tasks[1] {
		t.Errorf("got %v, %v", task, err)
	}
	if _, err := p.Find("T22"); !errors.Is(err, ErrNoTask) || !strings.Contains(err.Error(), "did you mean T2?") {
		t.Errorf("got %v", err)
	}
}

func TestConvertKeepsTasksMarksAndNeeds(t *testing.T) {
	for _, name := range formats(t) {
		for _, opts := range []Options{{}, {BySection: true}} {
			source := fixture(t, name)
			native, _, err := Convert("plan", []byte(source), opts)
			must(t, err)
			before, after := parse(t, source, opts), parse(t, native, Options{})
			if after.Format != Native || after.Warnings != nil || len(after.Tasks) != len(before.Tasks) {
				t.Fatalf("%s became, with warnings %q:\n%s", name, after.Warnings, native)
			}
			ids := before.nativeIDs()
			for i, want := range before.Tasks {
				for n, id := range want.Needs {
					want.Needs[n] = ids[id]
				}
				got := after.Tasks[i]
				if got.Title != want.Title || got.Mark != want.Mark || got.Allow != want.Allow ||
					!strings.Contains(got.Body, want.Body) ||
					!slices.Equal(got.Needs, want.Needs) || !slices.Equal(got.Verify, want.Verify) {
					t.Errorf("%s:\n got %+v\nwant %+v", name, got, want)
				}
			}
		}
	}
}

func TestMarksIgnoreFaults(t *testing.T) {
	const faulty = "- [ ] T1: a\n  - needs: T2, T9\n  - gate: what\n- [X] T2: b\xff\n- [-] T1: again\n"
	if got := Marks("PLAN.md", []byte(faulty), Options{}); !maps.Equal(got, map[string]Mark{"T1": Open, "T2": Done}) {
		t.Errorf("marks are %v", got)
	}
	for id, want := range map[string]string{"T1": strings.Replace(faulty, "[ ]", "[x]", 1), "T2": faulty} {
		if got, err := SetMark("PLAN.md", []byte(faulty), Options{}, id, Done); err != nil || string(got) != want {
			t.Errorf("ticking %s gives %q, %v", id, got, err)
		}
	}
	if _, err := SetMark("PLAN.md", []byte(faulty), Options{}, "T9", Done); !errors.Is(err, ErrNoTask) {
		t.Errorf("ticking an absent task gives %v", err)
	}
}
