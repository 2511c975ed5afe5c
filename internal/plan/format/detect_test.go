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
	long := strings.Repeat("## Design\n", 12)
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
		{twoWays, "box", "markdown c", ""},
		{twoWays, "heading", "sections phase-1 phase-2<phase-1", "in none of them"},
		{"# P\n## Acceptance criteria\n- [ ] a", "", "", "every box here may be a criterion"},
		{"# Tasks: [FEATURE NAME]\n- [ ] T001 a", "", "", "looks like a template"},
		{"# P\n## 1. Overview\n## 2. Goals", "", "", "has no tasks"},
		{"- [ ] **1.1** a\n- [-] **1.2** b", "", "markdown 1-1-a", ""},
		{"## Success Criteria\nText\n### Task 1: a\n- [ ] b", "", "ralphex 1", ""},
		{"- [ ] Phase 1: a\n## Phase 1: a\n- [ ] b\n## Phase 2: c\n- [ ] d", "", "markdown b d<b", ":1: this box is not"},
		{"## Phase 1\n- [ ] a\n## Phase 2\n- [ ] Finish phase 1\n## Next\n- [ ] Begin phase 2", "",
			"markdown a finish-phase-1<a", ":6: this box is not taken as a task: it stands for a section"},
		{"## Requirements\n- [ ] a\n## Tasks\n- [ ] b", "", "markdown b", "nothing says that its list is work"},
		{"- [x] Phase 1: a\n## Phase 1: a\n- [ ] b", "", "", "make them agree"},
		{"## Plan\n### Step 1: a\n### Step 2: b\n## Progress\n### Step 1: a ✅", "", "sections 1:done 2<1", ":5: going by"},
		{"- [ ] a\n\nBefore you merge, check:\n- [ ] b", "", "markdown a", "criteria"},
		{"## Étape 1 : a — **faite**\n## Étape 2 : b", "", "sections 1:done 2<1", ""},
		{"## Status\n- [x] a\n## Next\n1. b", "", "markdown a:done", `not taken as tasks: "Next" (line 4)`},
		{long + "## 任务\n- [ ] a\n## 目标\n- [ ] b", "", "markdown a", "nothing says"},
		{"## Tasks 1-2\n### Task 1: a\n### Tasks 2-4: b", "", "sections 1 2-4<1", ""},
		{"## Task 1: a\n## Also b\n## Task 2: c", "", "sections 1 2<1", `"Also b" (line 2)`},
		{"## M0: a\nStatus: Done\n## M1: b", "", "sections milestone-0:done milestone-1<milestone-0", ""},
		{"### 1. Slow\n### 2. Mute\n#### Phase 1\n#### Phase 2", "", "sections 1 2<1", "3 subheadings"},
		{"## A\n- [ ] a\n## B\n- [ ] b\n## C\n- [ ] c\n## Phase 1\n## Phase 2", "", "markdown a b<a c<b", "two ways"},
		{"- [ ] Phase 1\n- [ ] Phase 2\n- [ ] Phase 3\n## Phase 1\n- [ ] a\n## Phase 2\n- [ ] b", "",
			"markdown phase-3<b a b<a", ":1: this box (and 1 other like it) is not taken"},
		{"- [ ] Phase 1\n- [ ] Phase 2\n- [ ] Phase 3\n## Phase 1\n- [ ] a\n## Phase 3\n- [ ] b", "", "markdown a b<a",
			":2: this box is not taken as a task: it is in an overview"},
		{"## Phase 1\n- [x] a\n## Phase 2\nb\n## Phase 3\nc\n## Phase 4\nd", "",
			"sections phase-1:done phase-2<phase-1 phase-3<phase-2 phase-4<phase-3", "1 box"},
		{"story_location: {project-root}/docs\ndevelopment_status:\n  1-1-a: done # at: noon", "", "bmad 1-1:done", ""},
		{"## Requirements\n- [ ] a", "", "markdown a", ""},
		{"## Colours\n- [ ] a\n## Release checklist\n- [ ] b", "", "markdown a b<a", ""},
		{long + "## Colours\n- [ ] a\n## Forms\n- [ ] Add b\n## Roadmap\n### Pages\n- [ ] c", "",
			"markdown add-b c<add-b", "nothing says"},
		{long + "## Colours\n- [ ] a", "box", "markdown a", ""},
		{long + "## Phase 1\n## Phase 2\n## Launch checklist\n- [ ] Add a", "", "sections phase-1 phase-2<phase-1",
			"nothing says"},
		{"## Model\n**Status:** Complete\n- [ ] a", "", "markdown a", "says that it is done"},
		{"# P\n## Steps\n1. **a** ✅\n2. b\n   more\n## Notes\n1. c", "", "sections 1:done 2<1", ""},
		{"## Feature 1: a\n## Phase 1\n## Phase 2", "", "sections phase-1 phase-2<phase-1", `"Feature 1: a" (line 1)`},
		{"## Task 1: a\n\x1b[1m## Task 2: b\x1b[0m", "", "sections 1 2<1", ""},
		{"# S\n## Tasks / Subtasks\n### Task 1: a\n- [x] b\n- [x] c\n### Task 2: d\n- [ ] e\n### Later\n- [ ] f", "",
			"bmad 1:done 2<1 3<2", ""},
		{strings.Replace(story, "ready-for-dev", "review", 1), "", "bmad 1:done 2<1", "in a story"},
		{"development_status:\n  1-1-a: review\n  1-2-b: drafted", "", "bmad 1-1 1-2", "its status is review"},
		{`[{"id": "a", "description": "a", "priority": 2, "passes": false},
			{"id": "b", "description": "b", "priority": 1, "passes": false}]`, "", "features a<b b", ""},
		{"| Step | Status |\n|-|-|\n| 1 | Done |\n## Step 1: a\n## Step 2: b", "", "sections 1:done 2<1", ":3: going by"},
		{"## Phase 1: a\n## Phase 2: b\n## Order\n### Sprint 1\n### Sprint 2", "", "sections phase-1 phase-2<phase-1",
			"Sprint 1"},
		{"## Wave 1\n## Wave 2", "", "", "has no tasks"},
		{"# Plan\n## Wave 1\n## Wave 2", "", "sections wave-1 wave-2<wave-1", ""},
		{"# Plan\n## Day 1: a\n## Day 2: b", "", "sections day-1 day-2<day-1", ""},
		{"# Plan\n## Goal\n## 1. Add a ✅\n## 2. Remove b", "", "sections 1:done 2<1", "nothing marks the tasks"},
		{"# Plan\n## Fixes\n### 1. a\n### 2. b", "", "sections 1 2<1", ""},
		{"# Plan\n## Fixes\n### 1. a\n### 2. b\n## Ideas\n### 3. c", "", "sections 1 2<1", `"c" (line 6)`},
		{"# Guide\n## 1. Install a\n## 2. Configure b", "", "", "has no tasks"},
		{"# Plan\n1. a\n2. b" + strings.Repeat("\n\nText", 5) + "\n\nStatus: done", "", "sections 1 2<1", "it is done"},
		{"# P\n## Plan\n1. a\n2. b", "", "sections 1 2<1", ""},
		{"# Plan\n- Keep it small", "", "", "has no tasks"},
		{"## A\n[x] - a\n[ ] - b\n[] c\n-[ ] d", "", "markdown a:done b<a c<b d<c", ""},
		{"- [ ] a\n\n[ ] b", "", "markdown a", ":3: this box is not"},
		{"- [] a\n- [] b", "", "", "has no tasks"},
		{"# TODO\n- a\n  detail\n- ~~b~~\n- ✅ c\n- d (done)", "", "sections a b:done<a c:done<b d:done<c", ""},
		{"# TODO\n## Pages\n- a\n## Done\n- b\n## Notes\n- c", "", "sections b:done a<b",
			`background, not as tasks: "Notes"`},
		{"# TODO\n- a\nDone:\n- b", "", "sections b:done a<b", ""},
		{"# TODO\n- Show ✓ when saved", "", "sections show", "is taken as open"},
		{"# TODO\n## Log in\nBy mail.\n- a\n- b", "", "sections log-in", "2 items"},
		{"## Lot 1\n## Lot 2\n## Lot 3\n## Later\n### Phase 2\n### Phase 3", "", "sections lot-1 lot-2<lot-1 lot-3<lot-2",
			"Phase 2"},
		{"## WP0: a\n## WP1: b\n## Dates\n### Milestone A", "", "sections 0 1<0", "Milestone A"},
		{"# TODO\n- [?] a\n- b", "", "sections a b<a", ""},
		{long + "## Colours\n- [ ] a", "", "", "every box here may be"},
		{story, "", "bmad 1:done 2<1", "in a story"},
		{"- [ ] T1: a\n- [x] T2: b\n- [-] T3: c\n- [ ] T4: d", "", "markdown T1 T2:done<T1 T3:skipped<T2 T4<T3,T1", ""},
		{"tasks:\n- {title: a, parallel_group: 2}\n- title: b\n- title: c\n- {title: d, parallel_group: 2}", "",
			"ralphy a b<a,d c<b d", ""},
		{`{"tasks": [{"id": 1, "title": "a", "status": "done", "dependencies": [2]},
			{"id": 2, "title": "b", "status": "done", "dependencies": [1]}]}`, "", "taskmaster 1:done 2:done<1", ""},
		{`{"features": [{"id": "a", "name": "a", "status": "passing"}, {"id": "b", "name": "b"}]}`, "",
			"features a:done b<a", ""},
		{"- [ ] a" + strings.Repeat("\n", 50) + "- [] b", "", "markdown a", "plan:51: this box"},
		{`{"1": {"title": "a", "passes": true}, "2": {"title": "b", "passes": false}}`, "", "features 1:done 2<1", ""},
		{`{"userStories": [{"title": "a", "complete": true}]}`, "", "prd a:done", ""},
		{"## Verification\n- [ ] 1. a\n  - _Requirements: 2_", "", "kiro 1", ""},
		{"- [ ] a\n  - Gate: mnual", "", "", "did you mean manual"},
		{`{"groups": [{"name": "g", "features": [{"name": "a", "status": "shipped"}]},
			{"name": "h", "features": [{"name": "b", "status": "backlog"}]}]}`, "", "features a:done b<a", ""},
		{"- [ ] a\n  - **Verify:** The page loads\n  - Verify:\n    - b", "", "markdown a", "reads as a sentence"},
		{strings.Replace(story, "ready-for-dev", "done", 1), "", "bmad 1:done 2:done<1", "since its story is"},
		{"- [x] Phase 1: a\n## Phase 1: a\n- [x] b\n- [ ] c", "", "markdown b:done c<b", ""},
		{"<task><name>a</name></task>\n<task><name>[Task name]</name></task>", "", "gsd 1", "left from a template"},
		{"---\nid: task-1\ntitle: a\nstatus: Done\nassignee: []\n---## Description\n---", "", "backlog task-1:done", ""},
		{"- **[P]**: In parallel\n- [ ] T001 a", "", "spec-kit T001", ""},
		{strings.Repeat("a\n", 2_000_001), "", "", "over 2,000,000 lines"},
	} {
		var got, said string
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

func TestListsWithNoUsualBoxesAreTickedAndExtended(t *testing.T) {
	for _, c := range []struct{ source, ticked, added string }{
		{"* a  \n  more\n* b\n", "* a ✅  \n  more\n* b\n", "* T1: c\n  ```\n  d\n  ```\n"},
		{"[ ] - a\n[ ] - b\n", "[x] - a\n[ ] - b\n", "[ ] T1: c\n  d\n"},
	} {
		for how, save := range savings {
			ticked, err := plan.SetMark("TODO.md", []byte(save(c.source)), plan.Options{}, "a", plan.Done)
			must(t, err)
			reopened, err := plan.SetMark("TODO.md", ticked, plan.Options{}, "a", plan.Open)
			must(t, err)
			if string(ticked) != save(c.ticked) || string(reopened) != save(c.source) {
				t.Errorf("%s: got %q, and then %q", how, ticked, reopened)
			}
		}
		added, _, err := plan.Add("TODO.md", []byte(c.source), plan.Options{}, plan.Draft{Title: "c", Body: "d"})
		if err != nil || string(added) != c.source+c.added {
			t.Errorf("adding to %q gave %q, %v", c.source, added, err)
		}
	}
}

func TestWhatIsNotReady(t *testing.T) {
	opts := plan.Options{User: "me", Now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	for fields, want := range map[string]string{
		`"issue_type": "gate"`: "manual", `"status": "blocked"`: "manual", `"assignee": "other"`: "manual",
		`"defer_until": "2031-01-01T00:00:00Z"`: "manual", `"defer_until": "2029-01-01T00:00:00Z"`: "",
		`"assignee": "me"`: "",
		`"dependencies": [{"depends_on_id": "b"}]}` + "\n" + `{"id": "b", "title": "b", "status": "deferred"`: "manual",
		`"dependencies": [{"depends_on_id": "b"}]}` + "\n" + `{"id": "b", "title": "b", "status": "closed"`:   "",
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
	fuzzFormat(f, "sections", "## Phase 1 ✅\n### Step 1: a\n### [ ] Step 2: b\n", "# P\n## Steps\n1. a\n2. b ✅\n",
		"# TODO\n- a\n- ~~b~~\n- c (done)\n", "[x] - a\n[] b\n", "# TODO\n*", "# TODO\n#",
		"# Plan\n## 1. Add a\n## 2. Fix b ✅\n", "## Task 1#",
		"# Plan\n| Step | Task | Status |\n|-|-|-|\n| 1 | a | ✅ |\n| 2 | b | |\n", "# TODO\na\nTODO: b\n",
		"# TODO\n- ⬜ a\n- [?] b\n- c:\n  - d\n## Done\n- e\n")
}

func FuzzCursor(f *testing.F) { fuzzFormat(f, "cursor") }

func FuzzGSD(f *testing.F) { fuzzFormat(f, "gsd") }

func FuzzBacklog(f *testing.F) { fuzzFormat(f, "backlog", string(folder(f, fixture(f, "backlog")))) }

func FuzzBMAD(f *testing.F) { fuzzFormat(f, "bmad", story) }

func FuzzFeatures(f *testing.F) { fuzzFormat(f, "features") }

func FuzzOpenSpec(f *testing.F) { fuzzFormat(f, "openspec") }
