package plan

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var offered = regexp.MustCompile(`(\d+) \w+ from "[^"]*" \(--by (\w+)\)`)

func TestInferredTasksComeWithTheirOtherReadings(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"PLAN.md", "## Phase 1\n### a\n- b\n- c\n### d\n- e\n- f\n## Phase 2\n### g\n- h\n- i\n### Notes\n- j",
			"2 heading, 3 subheading, 6 item"},
		{"PLAN.md", "## Phase 1\n### Step 1: a\n### Step 2: b\n## Phase 2\n### Step 3: c", "3 heading, 2 section"},
		{"TODO.md", "## Basket\n- Add a\n  - b\n  - c\n  - d\n- Add e\n## Till\n- Add f",
			"3 item, 2 heading, 5 subitem"},
		{"PLAN.md", "## Basket\nGoal: a\n- [ ] b\n- [ ] c\n## Till\nGoal: d\n- [ ] e", "3 box, 2 heading"},
		{"PLAN.md", "- Basket\n  - [ ] a\n  - [ ] b\n- Till\n  - [ ] c", "3 box, 2 item"},
		{"PLAN.md", "## Phase 1\n- [ ] a\n- [ ] b\n## Phase 2\n- [ ] c", ""},
		{"PLAN.md", "## Basket\nGoal: a\n- [ ] T1: b\n- [ ] T2: c\n## Till\nGoal: d\n- [ ] T3: e", ""},
		{"PLAN.md", "## Task 1: a\n- b\n- c\n## Task 2: d\n- e\n## Colours\n- f", ""},
		{"TODO.md", "## Now\n- a\n- b\n## Later\n- c", ""},
	} {
		p, err := Parse(c.name, []byte(c.source), Options{})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, m := range offered.FindAllStringSubmatch(strings.Join(p.Warnings, "\n"), -1) {
			got = append(got, m[1]+" "+m[2])
			checkReading(t, c.name, c.source, Options{}.By(m[2]), m[1])
		}
		if strings.Join(got, ", ") != c.want || c.want == "" && len(p.Warnings) > 0 {
			t.Errorf("%q: got %q", c.source, p.Warnings)
		}
	}
}

// checkReading holds that a choice has so many tasks, is not questioned, and lasts through every tick.
func checkReading(t *testing.T, name, source string, opts Options, count string) {
	t.Helper()
	data := []byte(source)
	for done := 0; ; done++ {
		p, err := Parse(name, data, opts)
		if err != nil || strconv.Itoa(len(p.Tasks)) != count || offered.MatchString(strings.Join(p.Warnings, "")) {
			t.Fatalf("%q with %+v: got %+v, %v", data, opts, p, err)
		}
		next := slices.IndexFunc(p.Tasks, func(task Task) bool { return task.Mark == Open })
		if next < 0 && done == len(p.Tasks) {
			return
		}
		if next != done {
			t.Fatalf("%q with %+v: after %d ticks, task %d is next", data, opts, done, next)
		}
		if data, err = SetMark(name, data, opts, p.Tasks[next].ID, Done); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAChecklistWithNoIDsKeepsItsChecks(t *testing.T) {
	for _, above := range []string{"", "## Verification\n", "## Step 1: a\n## Step 2: b\n", "# [FEATURE NAME]\n",
		"## Tasks / Subtasks\n"} {
		for line, want := range map[string]string{
			"verify: make test": "make test", "VERIFY: `make test`": "make test", "**Verify:** Rscript a.R": "Rscript a.R",
			"Verify: Xvfb -ac make": "Xvfb -ac make", "Verify: Pages load quickly.": "", "Verify: the /a page loads": "",
		} {
			if want == "" && above != "" {
				continue
			}
			p, err := Parse("PLAN.md", []byte(above+"- [ ] c\n  - "+line), Options{})
			if err != nil || len(p.Tasks) != 1 || strings.Join(p.Tasks[0].Verify, "") != want {
				t.Errorf("%q under %q: got %+v, %v", line, above, p, err)
			}
		}
	}
}

func TestOtherReadingsAreCountedOnlyWhereThatIsCheap(t *testing.T) {
	const source = "## Basket\nGoal: a\n- [ ] b\n- [x] c\n## Till\nGoal: d\n- [ ] e\n"
	p, err := Parse("PLAN.md", []byte(source+strings.Repeat("\n", mostCounted)), Options{})
	if err != nil || len(p.Warnings) != 1 || !strings.Contains(p.Warnings[0], "not counted in a plan of over 100 KB") {
		t.Errorf("a large plan: got %+v, %v", p, err)
	}
	if p, err = Parse("PLAN.md", []byte(source), Options{SkipReadings: true}); err != nil || p.Warnings != nil {
		t.Errorf("when skipped: got %+v, %v", p, err)
	}
	var r Reader
	data, ways := []byte(source), map[*[]string]bool{}
	for _, i := range []int{2, 0} { // out of order, so that the plan is linked again
		if p, err = r.Parse("PLAN.md", data, Options{}); err != nil || !offered.MatchString(p.Warnings[0]) {
			t.Fatalf("got %+v, %v", p, err)
		}
		ways[r.parsings[0].ways] = true
		if data, err = r.Tick("PLAN.md", data, Options{}, p.Tasks[i], Done); err != nil {
			t.Fatal(err)
		}
	}
	if len(ways) != 1 {
		t.Error("the readings were worked out again after a tick")
	}
}
