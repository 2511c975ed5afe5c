package format_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ralph/internal/plan"
	"ralph/internal/plan/graph"
	"ralph/internal/plan/textfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture returns the sample of a format.
func fixture(t testing.TB, format string) string {
	t.Helper()
	files, _ := filepath.Glob("../testdata/" + format + ".*")
	if len(files) != 1 {
		t.Fatalf("the samples of %s are %q", format, files)
	}
	data, err := os.ReadFile(files[0])
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// parse reads a plan whose name gives no hint of its format.
func parse(t testing.TB, source string, opts plan.Options) *plan.Plan {
	t.Helper()
	p, err := plan.Parse("plan", []byte(source), opts)
	if err != nil {
		t.Fatalf("%v\nin %.2000q", err, source)
	}
	return p
}

// shape is a plan in one line: "A:done B<A C:skipped<A,B".
func shape(p *plan.Plan) string {
	var tasks []string
	for _, t := range p.Tasks {
		s := t.ID
		if t.Mark != plan.Open {
			s += ":" + string(t.Mark)
		}
		if t.Needs != nil {
			s += "<" + strings.Join(t.Needs, ",")
		}
		tasks = append(tasks, s)
	}
	return strings.Join(tasks, " ")
}

var samples = []struct {
	format, byTask, bySection string
	warnings                  []string
}{
	{"markdown", "T1:done T2<T1 T3<T2 T4<T2", "storage pages<storage", nil},
	{"prd", "US-001:done US-002<US-003 US-003<US-001", "", nil},
	{"spec-kit", "T001:done T002<T001 T003<T001 T004<T002,T003 T004a<T002,T003,T004 T005<T004,T004a",
		"phase-1 phase-2<phase-1",
		[]string{`plan:16: this box is not taken as a task: a spec-kit task starts with its id, ` +
			`as in "- [ ] T001 Add login"`}},
	{"kiro", "1.1:done 1.2<1.1 1.3:skipped<1.2 2<1.3,1.2 3.1<2 3.2<3.1", "1 2<1 3<2",
		[]string{"plan:3: this box is not taken as a task: it groups other tasks, " +
			"and the last of them does the rest of its work"}},
	{"taskmaster", "1.1:done 1.2:done 2.1<1.1,1.2 2.2<1.1,1.2,2.1 3:skipped 4<2.2",
		"1:done 2<1 3:skipped 4<2", []string{
			"plan:16: the tag mobile, with 1 task, is not taken: build it with --tag mobile",
			"plan:13: 4 needs 9, which is not in the plan, so it does not wait for that"}},
	{"ralphex", "1:done 2<1 3<2", "",
		[]string{`plan:5: this box is not taken as a task: it is in a list of criteria or checks; ` +
			`to take every box, pass --by box`}},
	{"ralphy", "add-the-model:done add-the-list<add-the-model add-the-form<add-the-model " +
		"add-search<add-the-list,add-the-form",
		"add-the-model:done group-1<add-the-model group-2<group-1", nil},
	{"beads", "rc-1:done rc-2 rc-web.1<rc-2 rc-3<rc-web.1", "rc-1:done rc-2 rc-web<rc-2 rc-3<rc-web", []string{
		"plan:5: this issue is not taken as a task: it is deleted"}},
	{"subtasks", "SUB-001:done SUB-002<SUB-001 SUB-003<SUB-002", "", nil},
	{"sections", "1:done 2<1 3<2", "", nil},
	{"cursor", "t1:done t2<t1 t3<t2", "", nil},
	{"gsd", "1 2<1", "", nil},
	{"backlog", "task-2", "", nil},
	{"bmad", "1-1:done 1-2<1-1 2-1<1-2", "epic-1 epic-2<epic-1",
		[]string{`plan:8: "Pay" is not ready, so ralph does not start it: its status is backlog`}},
	{"features", "1:done 2<1", "", nil},
	{"openspec", "1.1:done 1.2<1.1 2.1<1.2", "1 2<1", nil},
}

func TestEveryFormatReadsHoweverItIsSaved(t *testing.T) {
	for _, c := range samples {
		source := fixture(t, c.format)
		p := parse(t, source, plan.Options{})
		if p.Format != c.format || shape(p) != c.byTask || !slices.Equal(p.Warnings, c.warnings) {
			t.Errorf("%s reads as %s: %s\nwith warnings %q", c.format, p.Format, shape(p), p.Warnings)
		}
		if got := shape(parse(t, source, plan.Options{BySection: true})); c.bySection != "" && got != c.bySection ||
			c.bySection == "" && got != c.byTask {
			t.Errorf("%s by section: %s", c.format, got)
		}
		for how, save := range savings {
			if got := parse(t, save(source), plan.Options{}); !reflect.DeepEqual(got, p) {
				t.Errorf("%s, saved as %s:\n got %+v\nwant %+v", c.format, how, got, p)
			}
		}
	}
}

const kiroWaves = "- [ ] 1. a\n  - [ ] 1.1 b\n  - [ ] 1.2 c\n- [ ] 2. d\n- [ ] 3. e\n- [ ] 4. f\n\n```json\n%s\n```\n"

func TestOrderAndOddities(t *testing.T) {
	for _, c := range []struct{ name, source, format, shape, warning string }{
		{"dependsOn wins over priority", `{"userStories": [{"id": 1, "title": "a", "priority": 2}, ` +
			`{"id": "2", "title": "b", "dependsOn": ["1"]}, {"id": 3, "title": "c"}]}`,
			"prd", "1 2<1 3", ""},
		{"ties keep their order", `{"USERSTORIES": [{"ID": "a", "Title": "a"}, ` +
			`{"id": "b", "title": "b", "priority": "1", "Passes": "TRUE"}, {"id": "c", "title": "c", "priority": 1}]}`,
			"prd", "a<c b:done c<b", ""},
		{
			"repeated id", `[{"id": "A", "title": "a", "passes": false}, {"id": "A", "title": "b"}]`, "prd", "A A-2<A",
			"so this one is called A-2",
		},
		{"unusable id", `{"userStories": [{"id": "../a b", "title": "a", "dependsOn": []}, ` +
			`{"id": "z", "title": "z", "dependsOn": ["../a b"]}]}`,
			"prd", "a-b-2c2c79 z<a-b-2c2c79", "cannot name a file or a git ref"},
		{
			"order holds past a done task", "- [ ] T001 a\n- [x] T002 b\n- [ ] T003 c", "spec-kit",
			"T001 T002:done<T001 T003<T002,T001", "",
		},
		{"a heading ends a wave", "- [ ] T001 [P] a\n### B\n- [ ] T001.1 [P] b", "spec-kit", "T001 T001.1<T001", ""},
		{
			"range", "- [ ] T001 [P] a\n- [ ] T002 [P] b\n- [ ] T003 [P] c\n- [ ] T004 [P] d (Depends on T001-T003)",
			"spec-kit", "T001 T002 T003 T004<T001,T002,T003", "",
		},
		{"colons are native", "- [ ] T001: a\n- [-] T002: b", "markdown", "T001 T002:skipped<T001", ""},
		{
			"settings are native", "- [ ] 1. a\n- [ ] 2. b\n  - needs: none", "markdown",
			"1-a-5a7435 2-b-69875f", "",
		},
		{"a list called tasks", "Tasks:\n  - [ ] a", "markdown", "a", ""},
		{"waves name parents and leave tasks out",
			fmt.Sprintf(kiroWaves, `{"waves": [{"id": 0, "tasks": ["1", 2]}, {"id": 1, "tasks": ["4", "7"]}]}`),
			"kiro", "1.1 1.2<1.1,2 2 3<1.2 4<3", ":9: this wave names 7"},
		{
			"optional parent, done parent", "- [ ]* 1. a\n  - [ ] 1.1 b\n- [x] 2. c\n- [ ] 2.1 d", "kiro",
			"1.1:skipped 2.1<1.1", "",
		},
		{
			"section with no box", "### Task 1: a\n### Task 2: b\n- [ ] c", "ralphex", "2",
			":1: this section is not taken as a task: it has no box",
		},
		{"untagged", `{"tasks": [{"id": 1, "title": "a", "status": "odd"}, ` +
			`{"id": 2, "title": "b", "subtasks": [{"id": 5, "title": "c", "dependencies": [1]}]}]}`,
			"taskmaster", "1 2.5<1", `the status "odd" is not known`},
		{
			"front matter and merges", "---\nname: x\n---\nbase: &b {parallel_group: 2}\ntasks:\n" +
				"- {<<: *b, title: a}\n- title: 'T2: b'", "ralphy", "a T2<a", "",
		},
		{"as bd lists them", `[{"id": "a", "title": "a", "issue_type": "bug"}]`, "beads", "a", ""},
		{
			"an open parent of done tasks", "- [ ] 1. a\n  - [x] 1.1 b", "kiro", "1.1:done",
			":1: 1 is open, but no task under it is",
		},
		{"an open epic of done stories", "development_status:\n  epic-1: in-progress\n  1-1-pay: done", "bmad",
			"1-1:done", ""},
		{"a parent with work and optional steps", "- [ ] 1. a\n  - b\n- [ ]* 1.1 c\n- [ ] 2. d", "kiro",
			"1 1.1:skipped<1 2<1.1,1", ""},
		{"a parent with work and its tests", "- [ ] 1. a\n  - b\n- [ ] 1.1 Test it\n\n```json\n" +
			`{"waves": [["1.1"]]}` + "\n```", "kiro", "1 1.1<1", ""},
		{"a bare parent of optional steps", "- [ ] 1. a\n- [ ]* 1.1 b", "kiro", "1.1:skipped",
			":1: 1 is open, but no task under it is, so it counts as skipped"},
		{"a parent of cancelled subtasks", `{"tasks": [{"id": 1, "title": "a", "status": "pending",
			"subtasks": [{"id": 1, "title": "b", "status": "cancelled"}]}]}`, "taskmaster", "1.1:skipped",
			"counts as skipped"},
		{"an epic with no issues", `{"id":"a","title":"a","issue_type":"epic"}
			{"id":"b","title":"b"}`, "beads", "b", "it has no tasks under it"},
		{"an epic with no stories", "development_status:\n  epic-1: in-progress\n  1-1-a: done\n  epic-2: backlog",
			"bmad", "1-1:done", "it has no stories under it"},
		{"repeated lines", "- [x] 1. a\n- [ ] 1. a\n- [-] 2. b\n- [ ] 2. b\n  - [x] 2.1 c", "kiro",
			"1:done 2.1:done<1", "2 is open, but"},
		{"an overview that goes on", "- [x] Phase 1\n- [x] Phase 2\n- [ ] Phase 3\n## Phase 1\n- [x] T001 a\n" +
			"- [x] T002 b\n## Phase 2\n- [x] T003 c", "spec-kit",
			"phase-3<T003 T001:done T002:done<T001 T003:done<T002", ""},
		{"a blocked parent that is no epic", `{"id":"a","title":"a"}
			{"id":"b","title":"b","dependencies":[{"depends_on_id":"a","type":"blocks"},` +
			`{"depends_on_id":"c","type":"blocks"}]}

			{"id":"c","title":"c","dependencies":[{"depends_on_id":"b","type":"parent-child"}]}`, "beads",
			"a b<a,c c<a", ""},
	} {
		p := parse(t, c.source, plan.Options{})
		warnings := strings.Join(p.Warnings, "\n")
		if p.Format != c.format || shape(p) != c.shape || !strings.Contains(warnings, c.warning) ||
			c.warning == "" && warnings != "" {
			t.Errorf("%s: got %s, %q, with warnings %q", c.name, p.Format, shape(p), warnings)
		}
	}
}

func TestTicksOfKiroParentsAndRepeats(t *testing.T) {
	for _, c := range []struct {
		source, id string
		mark       plan.Mark
		want       string
	}{
		{"- [ ] 1. a\n  - b\n- [ ]* 1.1 c", "1", plan.Done, "- [x] 1. a\n  - b\n- [ ]* 1.1 c"},
		{"- [ ] 1. a\n  - b\n- [ ]* 1.1 c", "1.1", plan.Done, "- [ ] 1. a\n  - b\n- [x]* 1.1 c"},
		{"- [ ] 1. a\n  - b\n- [ ]* 1.1 Test", "1.1", plan.Open, "- [ ] 1. a\n  - b\n- [ ] 1.1 Test"},
		{"- [ ]* 1. a\n  - b\n- [ ]* 1.1 c", "1.1", plan.Open, "- [ ] 1. a\n  - b\n- [ ] 1.1 c"},
		{"- [-] 1. a\n- [ ] 1. a", "1", plan.Done, "- [x] 1. a\n- [x] 1. a"},
		{"- [x] 1. a\n- [ ] 1. a", "1", plan.Open, "- [ ] 1. a\n- [ ] 1. a"},
	} {
		if got, err := plan.SetMark("plan", []byte(c.source), plan.Options{}, c.id, c.mark); string(got) != c.want {
			t.Errorf("%s %s in %q: got %q, %v", c.id, c.mark, c.source, got, err)
		}
	}
}

func TestATaskIsAddedBesideAnOverview(t *testing.T) {
	const overview = "- [x] Phase 1\n- [x] Phase 2\n- [ ] Phase 3\n"
	for _, sections := range []string{"## Phase 1\n- [x] a\n## Phase 2\n- [ ] b\n",
		"## Phase 1\n- [x] T001 a\n## Phase 2\n- [ ] T002 b\n"} {
		got, _, err := plan.Add("plan", []byte(overview+sections), plan.Options{}, plan.Draft{Title: "c"})
		if !strings.HasPrefix(string(got), overview+sections+"- [ ] T") {
			t.Errorf("%q: got %q, %v", sections, got, err)
		}
	}
}

func TestWhatTheAgentIsTold(t *testing.T) {
	for _, c := range []struct {
		format, id string
		opts       plan.Options
		want       string
	}{
		{
			"prd", "US-003", plan.Options{},
			"As a cook, I want to add a recipe.\n\nAcceptance criteria:\n- The form saves\n- touch pwned",
		},
		{
			"subtasks", "SUB-002", plan.Options{},
			"Newest first.\n\nAcceptance criteria:\n- It pages\n\nFiles to read:\n- model.go",
		},
		{
			"taskmaster", "2.2", plan.Options{},
			"Part of: Store recipes\n\nDetails: Use SQLite.\n\nTest strategy: Use a temporary file.",
		},
		{"kiro", "1.2", plan.Options{}, "Part of: Storage\n\n- Keep it in one file.\n\nThis is the last step of " +
			"that, so also do whatever it asks for that is in none of its steps.\n\n- _Requirements: 2.1_"},
		{"kiro", "1.1", plan.Options{}, "Part of: Storage\n\n- Keep it in one file."},
		{"kiro", "3.2", plan.Options{}, "Part of: Pages"},
		{"kiro", "1", plan.Options{BySection: true}, "- Keep it in one file.\n\nDo every open step below. " +
			"They are checked together, and land as one commit.\n\n" +
			"Step 1.1: Add the schema (done)\n\nStep 1.2: Add the queries\n- _Requirements: 2.1_\n\n" +
			"Step 1.3: Write property tests (skipped)"},
	} {
		task, err := parse(t, fixture(t, c.format), c.opts).Find(c.id)
		must(t, err)
		if got := textfile.Paragraphs(task.Background(), task.Body); got != c.want || task.Verify != nil {
			t.Errorf("%s %s: got %q and the checks %q", c.format, c.id, got, task.Verify)
		}
	}
}

func TestValidationCommands(t *testing.T) {
	p := parse(t, "## Validation commands\n- `a`\n- Lint: `b` (slow)\n- See that `c` exists\n\n"+
		"```sh\n# no\n$ d \\\ne\n```\n### Task 1: x\n- [ ] run `f`", plan.Options{})
	if got := p.Tasks[0].Verify; !slices.Equal(got, []string{"a", "b", "d e"}) || len(p.Warnings) != 1 ||
		!strings.HasPrefix(p.Warnings[0], "plan:4: this is not run") {
		t.Errorf("got %q and %q", got, p.Warnings)
	}
}

func TestCheckpoints(t *testing.T) {
	for title, want := range map[string]bool{
		"Checkpoint - Ensure all tests pass": true, "Final checkpoint": true, "Ensure all tests pass.": true,
		"Checkpoint storage layer": false, "Checkpoint-based resume": false, "Add a checkpoint": false,
	} {
		if task := parse(t, "- [ ] 1. "+title, plan.Options{}).Tasks[0]; task.Checkpoint != want ||
			task.Allow.NoChange != want {
			t.Errorf("%s: %+v", title, task)
		}
	}
}

func TestACheckpointThatEndsAParentWithWorkGetsATurn(t *testing.T) {
	for body, want := range map[string]bool{"": true, "  - Keep it in one file.\n": false} {
		p := parse(t, "- [ ] 1. Storage\n"+body+"  - [ ] 1.1 Add the schema\n  - [ ] 1.2 Checkpoint\n", plan.Options{})
		if task := p.Tasks[1]; task.Checkpoint != want || !task.Allow.NoChange {
			t.Errorf("%q: %+v", body, task)
		}
	}
}

func TestAdvice(t *testing.T) {
	many := func(heading string) string { return heading + "\n" + strings.Repeat("- [ ] Step\n", 30) }
	for source, want := range map[string]string{
		"## Phase 1\n- [ ] T001 Write failing tests\n- [ ] T002 Pass them": "plan:2: the plan adds failing tests first",
		"## Phase 1\n- [x] T001 Write failing tests\n- [ ] T002 Pass them": "",
		many("## A") + many("## B"):                                        "plan: its 60 open steps",
		many("") + many(""):                                                "",
	} {
		if got := parse(t, source, plan.Options{}).Advice; !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("%.40q: got %q", source, got)
		}
	}
}

func TestFaultsOfOtherFormats(t *testing.T) {
	laughs := "a0: &a0 [ha, ha]\n"
	for i := 1; i < 40; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	var stairs strings.Builder
	for i := range textfile.MaxDepth + 1 {
		stairs.WriteString(strings.Repeat("  ", i) + "- [ ] a\n")
	}
	const one = "tasks:\n- title: a\n"
	for _, c := range [][2]string{
		{"{\"userStories\": [\n{\"id\": 1},\n]}", "plan:3: this is not valid JSON"},
		{
			"{\"id\":\"a\",\"title\":\"a\"}\n{\"id\":\"b\",\"title\":\"b\"}\n<<<<<<< HEAD\n",
			"plan:3: this is not valid JSON",
		},
		{
			"{\"userStories\": [\n{\"title\": \"a\", \"passes\": \"maybe\"}]}",
			`plan:2: passes must be true or false, not "maybe"`,
		},
		{
			"{\"userStories\": [{\"title\": \"a\", \"passes\": true,\n\"Passes\": false}]}",
			"plan:2: Passes is given twice",
		},
		{`{"userStories": [{"id": 1}]}`, "plan:1: this task has no title"},
		{`{"userStories": {}}`, "plan:1: userStories must be a list"},
		{`{"userStories": []}`, "plan: the plan has no tasks"},
		{`{"name": "left-pad"}`, "this JSON has no userStories, tasks or subtasks"},
		{`{"web": {"tasks": []}}`, "there is no tag master: use --tag web"},
		{
			`{"tasks": [{"id": 1, "title": "a", "dependencies": [2]}, {"id": 2, "title": "b", "dependencies": [1]}]}`,
			"cycle: 1 -> 2 -> 1",
		},
		{
			`{"id":"a","title":"a","dependencies":[{"depends_on_id":"a","type":"parent-child"}]}`,
			"the parents of a form a cycle",
		},
		{fmt.Sprintf(kiroWaves, `{"waves": [1,]}`), "plan:9: this is not valid JSON"},
		{one + "\tcompleted: true", "this is not valid YAML"},
		{"tasks:\n- &t {title: a}\n- *t", "plan:2: an alias shares this task's status"},
		{one + "x: &x [*x]", "plan:3: the alias *x is inside what it stands for"},
		{one + laughs, "its aliases would expand this past 50 MB"},
		{one + "x: " + strings.Repeat("[", 100) + strings.Repeat("]", 100), "plan:3: this is nested over 100 deep"},
		{
			`{"tasks": ` + strings.Repeat("[", 100) + strings.Repeat("]", 100) + "}",
			"plan:1: this is nested over 100 deep",
		},
		{`{"tasks": ` + strings.Repeat("[", 100_000), "plan:1: this is nested over 100 deep"},
		{stairs.String(), "plan:101: this is nested over 100 deep"},
		{`{"subtasks": [` + strings.Repeat(`{"title":"a"},`, graph.MaxTasks) + `{"title":"a"}]}`, "over 100,000 tasks"},
		{string(make([]byte, textfile.MaxBytes+1)), "plan: the file is over 50 MB"},
	} {
		_, err := plan.Parse("plan", []byte(c[0]), plan.Options{})
		if err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.80q: got %v, want %s", c[0], err, c[1])
		}
	}
}
