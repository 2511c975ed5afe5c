package format_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ralph/internal/plan"
	"ralph/internal/plan/outline"
)

// edited returns the lines of after that are not in before, trimmed.
func edited(before, after string) string {
	old := strings.Split(before, "\n")
	var lines []string
	for s := range strings.SplitSeq(after, "\n") {
		if i := slices.Index(old, s); i >= 0 {
			old = slices.Delete(old, i, i+1)
		} else {
			lines = append(lines, strings.TrimSpace(s))
		}
	}
	return strings.Join(lines, "|")
}

func TestWriteBack(t *testing.T) {
	for _, c := range []struct {
		format, id string
		mark       plan.Mark
		opts       plan.Options
		want       string
	}{
		{"kiro", "1.2", plan.Done, plan.Options{}, "- [x] 1. Storage|- [x] 1.2 Add the queries"},
		{"kiro", "3.1", plan.Skipped, plan.Options{}, "- [ ]* 3.1 Add the list"},
		{"kiro", "1.3", plan.Open, plan.Options{}, "- [ ] 1.3 Write property tests"},
		{"kiro", "1.3", plan.Done, plan.Options{}, "- [x]* 1.3 Write property tests"},
		{
			"kiro", "3", plan.Done, plan.Options{BySection: true},
			"- [x] 3. Pages|- [x] 3.1 Add the list|- [x] 3.2 Add the form",
		},
		{
			"spec-kit", "phase-1", plan.Done, plan.Options{BySection: true},
			"- [x] T002 [P] Add the linter|- [x] T003 [P] Add the formatter",
		},
		{"spec-kit", "T005", plan.Skipped, plan.Options{}, "- [-] T005 [US1] Add the endpoint"},
		{"ralphex", "2", plan.Done, plan.Options{}, "- [x] Call the writer|- [x] Test it"},
		{
			"taskmaster", "1.2", plan.Open, plan.Options{},
			`{"id": 1, "title": "Set up", "status": "pending", "subtasks": [|` +
				`{"id": 1, "title": "Make the module", "status": "done"},`,
		},
		{
			"taskmaster", "4", plan.Skipped, plan.Options{Tag: "mobile"},
			`{"id": 4, "title": "Shrink the header", "status": "cancelled"}`,
		},
		{"subtasks", "SUB-003", plan.Done, plan.Options{}, `{"id": "SUB-003", "title": "Add the form", "done": true}`},
		{"sections", "2", plan.Done, plan.Options{}, "**Status**: Complete|- [x] **Step 1: Write a test**"},
		{"sections", "3", plan.Done, plan.Options{}, "## Task 3: Show the total ✅"},
		{"cursor", "t2", plan.Done, plan.Options{}, "status: completed"},
		{"cursor", "t3", plan.Skipped, plan.Options{}, `status: "cancelled"`},
		{"gsd", "2", plan.Done, plan.Options{}, `<task type="auto" status="done">`},
		{"backlog", "task-2", plan.Done, plan.Options{}, "status: Done|- [x] #1 It asks first"},
		{"bmad", "1-2", plan.Done, plan.Options{}, "epic-1: done|1-2-remove-items: done # next"},
		{"openspec", "1.2", plan.Done, plan.Options{}, "- [x] 1.2 Remove items|- [x] Ask first"},
		{"ralphy", "add-search", plan.Done, plan.Options{}, "completed: true # not yet"},
		{"ralphy", "add-the-form", plan.Done, plan.Options{}, "completed: true"},
		{
			"beads", "rc-2", plan.Skipped, plan.Options{},
			`{"id":"rc-2","title":"Add storage","status":"deferred","priority":1,"issue_type":"task"}`,
		},
	} {
		source := fixture(t, c.format)
		out, err := plan.SetMark("plan", []byte(source), c.opts, c.id, c.mark)
		if got := edited(source, string(out)); err != nil || got != c.want ||
			plan.Marks("plan", out, c.opts)[c.id] != c.mark {
			t.Errorf("%s %s %s: got %s, %v", c.format, c.id, c.mark, got, err)
		}
	}
	for format, id := range map[string]string{
		"prd": "US-002", "ralphex": "2", "ralphy": "add-search", "subtasks": "SUB-002",
	} {
		_, err := plan.SetMark("plan", []byte(fixture(t, format)), plan.Options{}, id, plan.Skipped)
		if err == nil || !strings.Contains(err.Error(), "a "+format+" plan has no way to say that a task is skipped") {
			t.Errorf("skipping in %s: %v", format, err)
		}
	}
}

func TestYAMLGetsAMissingStatus(t *testing.T) {
	for before, want := range map[string]string{
		"- title: é # c":              "- title: é # c\n  completed: true",
		"- title: >\n    é\n":         "- completed: true\n  title: >\n    é\n",
		"- title: é\n  x:\n  - y":     "- title: é\n  completed: true\n  x:\n  - y",
		"- {title: é}":                "- {completed: true, title: é}",
		"- title: é\n  completed:\n":  "- title: é\n  completed: true\n",
		"- {title: é, completed: no}": "- {title: é, completed: true}",
	} {
		got, err := plan.SetMark("plan", []byte("tasks:\n"+before), plan.Options{}, "task-4a9955", plan.Done)
		if err != nil || string(got) != "tasks:\n"+want {
			t.Errorf("%q became %q, %v", before, got, err)
		}
	}
}

func TestAddToEveryFormat(t *testing.T) {
	added := map[string]string{
		"markdown": "T5<T4", "prd": "US-004<US-002", "spec-kit": "T006<T005", "kiro": "4<3.2", "taskmaster": "5<4",
		"ralphex": "4<3", "ralphy": "T1<add-search", "beads": "rc-4", "subtasks": "SUB-004<SUB-003",
		"sections": "4<3", "cursor": "t4<t3", "gsd": "3<2", "features": "3<2", "openspec": "3<2.1",
	}
	d := plan.Draft{Title: `Say "hi": <b> #1`, Body: "- [ ] 9. no\n- [ ] T099 no\n### Task 9: no\n```"}
	for _, c := range samples {
		for how, save := range savings {
			out, _, err := plan.Add("plan", []byte(save(fixture(t, c.format))), plan.Options{}, d)
			if added[c.format] == "" && err != nil && strings.Contains(err.Error(), "create") {
				continue // its own tool must
			} else if err != nil {
				t.Fatalf("%s, %s: %v", c.format, how, err)
			}
			p := parse(t, string(out), plan.Options{})
			if last := p.Tasks[len(p.Tasks)-1]; shape(p) != c.byTask+" "+added[c.format] || last.Title != d.Title ||
				!strings.Contains(last.Body, d.Body) {
				t.Errorf("%s, %s: got %s, ending in %+v", c.format, how, shape(p), last)
			}
		}
	}
	for _, c := range []struct {
		format string
		draft  plan.Draft
		want   string
	}{
		{"prd", plan.Draft{Gate: "manual"}, "a prd plan has no place for a gate"},
		{"kiro", plan.Draft{Verify: []string{"true"}}, "a kiro plan has no place for a task's own check"},
		{"ralphex", plan.Draft{Needs: []string{"1"}}, "a ralphex plan has no place for what a task needs"},
		{"beads", plan.Draft{Needs: []string{"rc-9"}}, "it needs rc-9, which is not in the plan"},
		{"taskmaster", plan.Draft{ID: "T7"}, "an id that is no whole number"},
	} {
		c.draft.Title = "a"
		if _, _, err := plan.Add("plan", []byte(fixture(t, c.format)), plan.Options{}, c.draft); err == nil ||
			!strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v", c.format, err)
		}
	}
}

// A template writes plans of one format. In a task, # is its number, @ its title and § its status.
type template struct {
	heads, tasks    []string
	separator, foot string
	statuses        map[plan.Mark]string
}

var (
	flags     = map[plan.Mark]string{plan.Open: "false", plan.Done: "true"}
	templates = map[string]template{
		"prd": {[]string{`{"userStories":[`, "{\n\t\"x\": {\"passes\": false},\n\t\"UserStories\": [\n"},
			[]string{`{"id":"US-#","title":"@","passes":§}`, "{ \"Passes\" :\t§ , \"id\": #, \"title\": \"@\", " +
				"\"notes\": \"\\\"passes\\\": false\" }"}, ",\n", "]}\n", flags},
		"subtasks": {
			[]string{`{"subtasks": [`}, []string{`{"id": "S#", "title": "@", "done": §, "x": [{"done": false}]}`},
			", ", "]}", flags,
		},
		"taskmaster": {[]string{`{"tasks": [`}, []string{`{"id": #, "title": "@", "status": "§"}`,
			`{"status":"§","id":"#","title":"@","subtasks":[]}`}, ",\n", "]}\n",
			map[plan.Mark]string{plan.Open: "pending", plan.Done: "done", plan.Skipped: "cancelled"}},
		"beads": {[]string{"", "\n"},
			[]string{`{"id":"b-#","title":"@","status":"§","comments":[{"status":"open"}]}`}, "\n", "\n",
			map[plan.Mark]string{plan.Open: "open", plan.Done: "closed", plan.Skipped: "deferred"}},
		"ralphy": {[]string{"tasks:\n", "--- # 🗺\nnote: \"a\u2028b\"\nTasks:\n"},
			[]string{"- title: \"@\"\n  completed: § # completed: false", "- {title: '@', Completed: §}",
				"- details: |\n    completed: false\n  completed:   §\n  title: x"}, "\n", "\n", flags},
		"spec-kit": {
			[]string{"", "# 🗺\n## Phase 1\n"}, []string{"- [§] T00# @", "*\t[§] T00# [P] @\n\t- [ ] nested"},
			"\n", "\n", outline.Signs,
		},
		"kiro": {[]string{"", "---\nk: v\n---\n"}, []string{"- [§ #. @", "- [§ #.1 @\n  - [ ] nested\n"}, "\n", "\n",
			map[plan.Mark]string{plan.Open: " ]", plan.Done: "x]"}},
		"sections": {[]string{"", "# 🗺\n"}, []string{"### Task #: @\n- [§] Step 1\n\t- [§] b", "### [§] Task #: @\nText"},
			"\n", "\n", map[plan.Mark]string{plan.Open: " ", plan.Done: "x"}},
		"cursor": {[]string{"---\ntodos:\n"}, []string{"- content: '@'\n  status: §", "- {Status: '§', id: a#, content: b}"},
			"\n", "\n---\n- [ ] no\n",
			map[plan.Mark]string{plan.Open: "pending", plan.Done: "completed", plan.Skipped: "cancelled"}},
		"gsd": {[]string{"", "<tasks>\n"}, []string{`<task status="§"><name>@</name></task>`}, "\n", "\n",
			map[plan.Mark]string{plan.Open: "pending", plan.Done: "done", plan.Skipped: "cancelled"}},
		"features": {[]string{"["}, []string{`{"description": "@", "steps": [], "passes": §}`}, ",\n", "]", flags},
		"bmad": {[]string{"development_status:\n"}, []string{"  1-#-a: § # comment", `  1-#-b: "§"`}, "\n", "\n",
			map[plan.Mark]string{plan.Open: "ready-for-dev", plan.Done: "done", plan.Skipped: "deferred"}},
		"openspec": {[]string{"## 1. a\n"}, []string{"- [§] 1.# @", "* [§] 1.# @\n\t- [§] b"}, "\n", "\n",
			map[plan.Mark]string{plan.Open: " ", plan.Done: "x"}},
		"ralphex": {[]string{"", "- [ ] outside\n"}, []string{"### Task #: @\n- [§] a",
			"### Iteration #: @\n\n- [§] a\n  - [§] b\n```\n- [ ] no\n```"}, "\n", "\n",
			map[plan.Mark]string{plan.Open: " ", plan.Done: "x"}},
	}
)

func TestTickChangesNothingElseInAnyFormat(t *testing.T) {
	seed(t)
	for format, template := range templates {
		t.Run(format, rapid.MakeCheck(func(t *rapid.T) {
			pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "part") }
			anyMark := rapid.SampledFrom(slices.Sorted(maps.Keys(template.statuses)))
			head, save := pick(template.heads...), savings[pick(slices.Sorted(maps.Keys(savings))...)]
			marks := rapid.SliceOfN(anyMark, 1, 8).Draw(t, "marks")
			tasks := make([]string, len(marks))
			for i := range tasks {
				fill := strings.NewReplacer("###", "###", "# c", "# c", "#", fmt.Sprint(i+1),
					"@", pick("Twin", "日本語 😀", "Mind [ ] and false"))
				tasks[i] = fill.Replace(pick(template.tasks...))
			}
			file := func() string {
				filled := slices.Clone(tasks)
				for i, mark := range marks {
					filled[i] = strings.ReplaceAll(tasks[i], "§", template.statuses[mark])
				}
				return save(head + strings.Join(filled, template.separator) + template.foot)
			}

			before := file()
			p, err := plan.Parse("plan", []byte(before), plan.Options{})
			if err != nil || p.Format != format || len(p.Tasks) != len(marks) {
				t.Fatalf("%q reads as %+v, %v", before, p, err)
			}
			i := rapid.IntRange(0, len(marks)-1).Draw(t, "task")
			marks[i] = anyMark.Draw(t, "mark")
			if got, err := plan.SetMark("plan", []byte(before), plan.Options{}, p.Tasks[i].ID, marks[i]); err != nil ||
				string(got) != file() {
				t.Fatalf("got %q, %v\nwant %q", got, err, file())
			}
		}))
	}
}

func FuzzPRD(f *testing.F) { fuzzFormat(f, "prd") }

func FuzzSpecKit(f *testing.F) { fuzzFormat(f, "spec-kit") }

func FuzzKiro(f *testing.F) {
	fuzzFormat(f, "kiro", fmt.Sprintf(kiroWaves, `{"waves": [["1"], {"tasks": [2]}]}`))
}

func FuzzTaskmaster(f *testing.F) { fuzzFormat(f, "taskmaster") }

func FuzzRalphex(f *testing.F) { fuzzFormat(f, "ralphex") }

func FuzzBeads(f *testing.F) { fuzzFormat(f, "beads") }

func FuzzSubtasks(f *testing.F) { fuzzFormat(f, "subtasks") }

func FuzzRalphy(f *testing.F) {
	fuzzFormat(f, "ralphy",
		"b: &b {completed: no}\ntasks:\n- <<: *b\n  title: a\n- {title: b}\n- title: |\n    c\n  completed:\n")
}

// fuzzFormat holds that any plan that reads can be converted, and that each of
// its tasks can be marked with no effect on the others.
func fuzzFormat(f *testing.F, format string, more ...string) {
	for _, source := range append(more, fixture(f, format)) {
		f.Add([]byte(source), uint8(1), false)
		f.Add([]byte(source), uint8(2), true)
	}
	f.Fuzz(func(t *testing.T, data []byte, n uint8, bySection bool) {
		opts := plan.Options{BySection: bySection}
		_, _, _ = plan.Add("plan", data, opts, plan.Draft{Title: "a"})
		_, _ = plan.SetMark("plan", data, opts, "a", plan.Done) // faulty plans are ticked too
		p, err := plan.Parse("plan", data, opts)
		if err != nil {
			return
		}
		native, _, _ := plan.Convert("plan", data, opts)
		if got := parse(t, native, plan.Options{}); len(got.Tasks) != len(p.Tasks) {
			t.Fatalf("%q converts to %q", data, native)
		}
		task := p.Tasks[int(n)%len(p.Tasks)]
		want := plan.Marks("plan", data, opts)
		want[task.ID] = cmp.Or(map[plan.Mark]plan.Mark{plan.Open: plan.Done}[task.Mark], plan.Open)
		out, err := plan.SetMark("plan", data, opts, task.ID, want[task.ID])
		if err != nil || !maps.Equal(plan.Marks("plan", out, opts), want) {
			t.Fatalf("marking %s in %q gave %q, %v", task.ID, data, out, err)
		}
	})
}
