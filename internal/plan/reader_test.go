package plan

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func TestAReaderGivesWhatAFreshReadingDoes(t *testing.T) {
	const native = "# Plan\n## One\n- [ ] T1: First\n  - [ ] a step\n- [ ] T2: Second\n  - neds: T1\n" +
		"## Two\n- [ ] T3: Third\n- [ ] T4: Fourth\n  - needs: T2\n- [X] T5: Fifth\n- [ ] T6: Sixth\n"
	sources := []string{native, "\ufeff" + native, strings.ReplaceAll(native, "\n", "\r\n")}
	for _, name := range formats(t) {
		sources = append(sources, fixture(t, name))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, source := range sources {
		for _, opts := range []Options{{}, {Independent: true}, {BySection: true}} {
			var r Reader
			versions := [][]byte{[]byte(source), []byte(strings.Replace(source, "[ ] a", "[x] a", 1))}
			for range 20 {
				data := versions[random.IntN(len(versions))]
				want, wantErr := Parse("plan", data, opts)
				got, err := r.Parse("plan", data, opts)
				if !reflect.DeepEqual(got, want) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
					t.Fatalf("%s\nis read as %+v, %v\nwant %+v, %v", data, got, err, want, wantErr)
				} else if err != nil {
					continue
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

func TestATickIsFollowedWithNoNewReading(t *testing.T) {
	var r Reader
	data := []byte("- [ ] T1: First\n- [ ] T2: Second\n")
	p, err := r.Parse("plan", data, Options{})
	must(t, err)
	first := r.last.doc
	for _, task := range p.Tasks {
		data, err = r.Tick("plan", data, Options{}, task, Done)
		must(t, err)
		p, err = r.Parse("plan", data, Options{})
		must(t, err)
	}
	if r.last.doc != first || shape(p) != "T1:done T2:done<T1" {
		t.Errorf("read again: %t; the plan is %s", r.last.doc != first, shape(p))
	}
}
