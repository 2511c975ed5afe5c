package format_test

import (
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"ralph/internal/plan"
)

const story = "# Story 1.2: Basket\n\nStatus: ready-for-dev\n\n## Acceptance Criteria\n- [ ] It works\n\n" +
	"## Tasks / Subtasks\n- [x] Task 1: Add\n- [ ] Task 2: Remove\n  - [ ] Ask first\n"

func TestWhatTheTasksAre(t *testing.T) {
	const twoWays = "## Phase 1: a\nText\n## Phase 2: b\nText\n## Later\n- [ ] c\n"
	for _, c := range []struct{ source, unit, want, warning string }{
		{"## Work\n- [ ] a\n## Review checklist\n- [ ] b\n- [ ] T2: c", "", "markdown a T2<a", ":4: this box is not"},
		{"- [ ] a\n- [ ] [Describe the task]", "", "markdown a", "left from a template"},
		{"# P\n## Log in\n**Acceptance criteria:**\n- [ ] a\n## Log out\n### Done when\n- [x] b", "",
			"sections log-in log-out:done<log-in", ""},
		{"## Phase 1: a ✅\nText\n## Phase 2: b\n### Success Criteria\n- [ ] c", "",
			"sections phase-1:done phase-2<phase-1", ""},
		{"## Phase 1: a\n- [ ] b\n## Phase 2: c\n- [ ] d", "", "markdown b d<b", ""},
		{"## Phase 1\n### Step 1: a\n## Phase 2\n### Step 1: b\n## Phase 3: c", "", "sections 1.1 2.1<1.1 phase-3<2.1", ""},
		{"# P\n## Steps\n### 1. a\n### 2. b (done)\n## Notes", "", "sections 1 2:done<1", ""},
		{"### Task 1: a\n- [ ] **Step 1: b**", "", "sections 1", ""},
		{"## Step 1: a\n## Step 2: b\n## To-dos\n- [ ] c", "", "markdown c", "two ways"},
		{twoWays, "", "", "two ways: as 2 headings, from \"a\", with --by heading; or as 1 box with --by box"},
		{twoWays, plan.ByBox, "markdown c", ""},
		{twoWays, plan.ByHeading, "sections phase-1 phase-2<phase-1", "under none of them"},
		{"# P\n## Acceptance criteria\n- [ ] a", "", "", "every box here is a criterion"},
		{"# Tasks: [FEATURE NAME]\n- [ ] T001 a", "", "", "looks like a template"},
		{"# P\n## 1. Overview\n## 2. Goals", "", "", "has no tasks"},
		{"- [ ] **1.1** a\n- [-] **1.2** b", "", "markdown 1-1-a", ""},
		{"## Success Criteria\nText\n### Task 1: a\n- [ ] b", "", "ralphex 1", ""},
		{"- [ ] Phase 1: a\n## Phase 1: a\n- [ ] b\n## Phase 2: c\n- [ ] d", "", "", "two ways"},
		{"| 1 | Done |\n## Step 1: a\n## Step 2: b", "", "sections 1 2<1", "this table says"},
		{"## Phase 1: a\n## Phase 2: b\n## Order\n### Sprint 1\n### Sprint 2", "", "sections phase-1 phase-2<phase-1", ""},
		{"## Wave 1\n## Wave 2", "", "", "has no tasks"},
		{strings.Repeat("## Design\n", 12) + "## Colours\n- [ ] a", "", "", "the only boxes are under"},
		{story, "", "bmad 1:done 2<1", "criteria"},
		{"- [ ] T1: a\n- [x] T2: b\n- [-] T3: c\n- [ ] T4: d", "", "markdown T1 T2:done<T1 T3:skipped<T2 T4<T3,T1", ""},
		{"tasks:\n- {title: a, parallel_group: 2}\n- title: b\n- title: c\n- {title: d, parallel_group: 2}", "",
			"ralphy a b<a,d c<b d", ""},
		{`{"tasks": [{"id": 1, "title": "a", "status": "done", "dependencies": [2]},
			{"id": 2, "title": "b", "status": "done", "dependencies": [1]}]}`, "", "taskmaster 1:done 2:done<1", ""},
		{`{"features": [{"id": "a", "name": "a", "status": "passing"}, {"id": "b", "name": "b"}]}`, "",
			"features a:done b<a", ""},
		{"- [ ] a" + strings.Repeat("\n", 50) + "- [] b", "", "markdown a", "plan:51: this box"},
		{strings.Repeat("a\n", 2_000_001), "", "", "over 2,000,000 lines"},
	} {
		got, said := "", ""
		if p, err := plan.Parse("plan", []byte(c.source), plan.Options{Unit: c.unit}); err != nil {
			said = err.Error()
		} else {
			got, said = p.Format+" "+shape(p), strings.Join(p.Warnings, "\n")
		}
		if got != c.want && !strings.HasPrefix(got, c.want+"-") || !strings.Contains(said, c.warning) ||
			c.warning == "" && said != "" {
			t.Errorf("%.200q: got %q, and %q", c.source, got, said)
		}
	}
}

func TestWhatIsNotReady(t *testing.T) {
	opts := plan.Options{User: "me", Now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	for fields, want := range map[string]string{
		`"issue_type": "gate"`: "manual", `"status": "blocked"`: "manual", `"assignee": "other"`: "manual",
		`"defer_until": "2031-01-01T00:00:00Z"`: "manual", `"defer_until": "2029-01-01T00:00:00Z"`: "",
		`"assignee": "me"`: "",
	} {
		if got := parse(t, `{"id": "a", "title": "a", `+fields+`}`, opts).Tasks[0].Gate; got != want {
			t.Errorf("%s gives the gate %q", fields, got)
		}
	}
}

func TestSummaryCountsOnlyForAPlanWithNoMarks(t *testing.T) {
	opts, source := plan.Options{Summarized: true}, fixture(t, "gsd")
	reopened, err := plan.SetMark("plan", []byte(source), opts, "2", plan.Open)
	must(t, err)
	got := shape(parse(t, source, opts)) + ", " + shape(parse(t, string(reopened), opts))
	if got != "1:done 2:done<1, 1:done 2<1" {
		t.Errorf("got %s", got)
	}
}

func folder(t testing.TB, second string) []byte {
	t.Helper()
	data, err := plan.ReadFolder(fstest.MapFS{
		"task-10.md": {Data: []byte("---\nid: task-10\ntitle: Pay\nstatus: New\ndependencies: [TASK-002]\n---\n")},
		"task-2.md":  {Data: []byte(second)}, "README.md": {Data: []byte("Tasks")},
	}, ".")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestFolderIsTickedFileByFile(t *testing.T) {
	opts, source := plan.Options{Statuses: "New\nTo Do\nShipped"}, fixture(t, "backlog")
	for how, save := range savings {
		before := folder(t, save(source))
		after, err := plan.SetMark("tasks", before, opts, "task-2", plan.Done)
		must(t, err)
		changed := plan.Changed("tasks", before, after)
		want := save(strings.NewReplacer("To Do", "Shipped", "[ ]", "[x]").Replace(source))
		if got := shape(parse(t, string(after), opts)); got != "task-2:done task-10<task-2" || len(changed) != 1 ||
			string(changed["tasks/task-2.md"]) != want {
			t.Errorf("%s: got %s, and %q", how, got, changed)
		}
	}
}

func TestBlankLinesCostLittleMemory(t *testing.T) {
	var before, after runtime.MemStats
	source := "- [ ] a" + strings.Repeat("\n", 1<<20) + "- [ ] b"
	runtime.ReadMemStats(&before)
	p := parse(t, source, plan.Options{})
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 20<<20 || p.Tasks[1].Line != 1<<20+1 {
		t.Errorf("it took %d bytes, and the last task is on line %d", used, p.Tasks[1].Line)
	}
}

func FuzzSections(f *testing.F) {
	fuzzFormat(f, "sections", "## Phase 1 ✅\n### Step 1: a\n### [ ] Step 2: b\n")
}

func FuzzCursor(f *testing.F) { fuzzFormat(f, "cursor") }

func FuzzGSD(f *testing.F) { fuzzFormat(f, "gsd") }

func FuzzBacklog(f *testing.F) { fuzzFormat(f, "backlog", string(folder(f, fixture(f, "backlog")))) }

func FuzzBMAD(f *testing.F) { fuzzFormat(f, "bmad", story) }

func FuzzFeatures(f *testing.F) { fuzzFormat(f, "features") }

func FuzzOpenSpec(f *testing.F) { fuzzFormat(f, "openspec") }
