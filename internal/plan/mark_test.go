package plan

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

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

// seed makes a property test repeatable, unless -rapid.seed asks for another run.
func seed(t *testing.T) {
	t.Helper()
	if f := flag.Lookup("rapid.seed"); f.Value.String() == "0" {
		if err := f.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTickChangesNothingElse(t *testing.T) {
	seed(t)
	rapid.Check(t, func(t *rapid.T) {
		pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "part") }
		// Each task's mark stands between two parts of the text.
		parts := []string{pick("", "# Plan 🗺\n\n", "---\nk: v\n---\n", "<!--\n- [ ] T0: no\n-->\n")}
		var marks []string
		for i := range rapid.IntRange(1, 8).Draw(t, "tasks") {
			parts[i] += pick("- ", "* ", "+\t", "7. ") + "["
			marks = append(marks, pick(" ", "x", "-"))
			parts = append(parts, "] "+pick(fmt.Sprintf("T%d: ", i), "")+pick("Twin", "日本語 😀", "Mind [ ] and [x]")+"\n"+
				pick("", "\t- [ ] nested\n", "\t- needs: none\n", "\n```\n- [ ] no\n```\n", "\nProse  \n\n"))
		}
		save := savings[pick(slices.Sorted(maps.Keys(savings))...)]
		file := func() []byte {
			s := parts[0]
			for i, mark := range marks {
				s += mark + parts[i+1]
			}
			return []byte(save(s))
		}

		before := file()
		p, err := Parse("PLAN.md", before, Options{})
		if err != nil || len(p.Tasks) != len(marks) {
			t.Fatalf("%q reads as %+v, %v", before, p, err)
		}
		i := rapid.IntRange(0, len(marks)-1).Draw(t, "task")
		mark := Mark(pick("open", "done", "skipped"))
		marks[i] = boxMarks[mark]
		if got, err := SetMark("PLAN.md", before, Options{}, p.Tasks[i].ID, mark); err != nil ||
			!bytes.Equal(got, file()) {
			t.Fatalf("got %q, %v\nwant %q", got, err, file())
		}
	})
}

// FuzzPlan holds that any valid plan can be ticked and added to with no other effect.
func FuzzPlan(f *testing.F) {
	for _, save := range savings {
		f.Add([]byte(save(sample)), "- [x] T9: b\nneeds: none\n```")
	}
	f.Add([]byte("> a\n1. [ ] b\n\n\t<!--\n- - [ ] c\n-\n"), "")
	f.Fuzz(func(t *testing.T, data []byte, hostile string) {
		before, err := Parse("PLAN.md", data, Options{})
		if err != nil {
			return
		}
		n := len(before.Tasks)
		if out, _, err := Add("PLAN.md", data, Options{}, Draft{Title: hostile, Body: hostile}); err == nil {
			after := mustParse(t, string(out))
			if len(after.Tasks) != n+1 || !reflect.DeepEqual(after.Tasks[:n], before.Tasks) {
				t.Fatalf("adding to %q gave %q", data, out)
			}
		}
		before.Tasks[n-1].Mark = Skipped
		out, err := SetMark("PLAN.md", data, Options{}, before.Tasks[n-1].ID, Skipped)
		if err != nil || !reflect.DeepEqual(mustParse(t, string(out)), before) {
			t.Fatalf("ticking %q gave %q, %v", data, out, err)
		}
	})
}
