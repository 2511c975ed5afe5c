package graph_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ralph/internal/plan"
)

func mustParse(t *testing.T, source string) *plan.Plan {
	t.Helper()
	p, err := plan.Parse("PLAN.md", []byte(source), plan.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func ids(p *plan.Plan) string {
	var all []string
	for _, task := range p.Tasks {
		all = append(all, task.ID)
	}
	return strings.Join(all, " ")
}

func TestDerivedIDs(t *testing.T) {
	titles := []string{
		"Add C", "Add C++", "Fix: the parser", "10:30 sync", "ログイン", "Вход", "Step", "Step 2",
		strings.Repeat("long ", 99),
	}
	together := mustParse(t, "- [ ] "+strings.Join(titles, "\n- [x] ")+"\n- [ ] Step\n- [ ] T1\n- [ ] T1: named")
	for i, title := range titles {
		alone := mustParse(t, "- [ ] "+title).Tasks[0]
		if alone.ID != together.Tasks[i].ID || alone.Title != strings.TrimSpace(title) || len(alone.ID) > 40 {
			t.Errorf("%q is %s alone and %s among others", alone.Title, alone.ID, together.Tasks[i].ID)
		}
	}
	// Journals and commit trailers hold these, so they can never change.
	if got := ids(together); !strings.HasPrefix(got, "add-c add-c-fa243e ") ||
		!strings.HasSuffix(got, " step.2 t1.2 T1") {
		t.Errorf("got %s", got)
	}
}

func TestIndependent(t *testing.T) {
	const source = "- [ ] a\n  - needs: b, c b\n- [ ] b\n- [ ] c"
	p, err := plan.Parse("PLAN.md", []byte(source), plan.Options{Independent: true})
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(p.Tasks[0].Needs, p.Tasks[1].Needs, p.Tasks[2].Needs); got != "[b c] [] []" {
		t.Errorf("needs are %s", got)
	}
}

func chain(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "- [ ] T%d: Do a thing\n  Some words about it.\n  - verify: `true`\n", i+1)
	}
	return b.String()
}

func TestLongCycle(t *testing.T) {
	_, err := plan.Parse("PLAN.md", []byte("- [ ] T0: a\n  - needs: T99999\n"+chain(99_999)), plan.Options{})
	if err == nil || !strings.Contains(err.Error(), "T99996 -> (99991 more) -> T4") {
		t.Errorf("got %.300v", err)
	}
}

func TestWideWavesStayLinear(t *testing.T) {
	const width = 2000
	source := "tasks:\n" + strings.Repeat("- {title: a, parallel_group: 2}\n", width) +
		strings.Repeat("- {title: b, parallel_group: 1}\n", width)
	tasks := mustParse(t, source).Tasks
	if first, last := tasks[width], tasks[2*width-1]; len(first.Needs) != width ||
		!slices.Equal(last.Needs, []string{first.ID}) {
		t.Errorf("the second group needs %d and %d tasks", len(first.Needs), len(last.Needs))
	}
}

func BenchmarkParse(b *testing.B) {
	for _, n := range []int{100, 10_000, 100_000} {
		data := []byte(chain(n))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if _, err := plan.Parse("PLAN.md", data, plan.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
