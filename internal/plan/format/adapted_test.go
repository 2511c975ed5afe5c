package format_test

import (
	"fmt"
	"strings"
	"testing"

	"ralph/internal/plan"
)

// Two tasks, of which the first is done, with %s for the status of the second.
const pair = `[{"id": 1, "title": "a", "status": "done"}, {"id": 2, "title": "b", "status": "%s"}]`

// In each file, the first open task is ticked, which changes one text to another and nothing else.
func TestFilesThatPeopleHaveAdapted(t *testing.T) {
	list := fmt.Sprintf(pair, "todo")
	for _, c := range []struct{ file, source, shape, warning, from, to string }{
		{"feature_list.json", `{"last_run": {"status": "ok", "summary": "x"}, "features": [
			{"id": "A", "title": "a", "status": "pass", "run": {"status": "fail", "summary": "x"}},
			{"id": "B", "title": "b", "status": "todo", "runs": [{"status": "pass", "name": "x"}]}]}`,
			"A:done B<A", "", "todo", "pass"},
		{"feature_list.json", `[{"id": "A", "description": "a", "passes": false,
			"tests": [{"name": "x", "passes": true}]}]`,
			"A", "", "false", "true"},
		{"feature_list.json", `[{"id": "C", "name": "c", "status": "new", "features": ` + list + `}]`,
			"1:done 2<1", "", "todo", "done"},
		{"tasks.json", `{"master": ` + list + `, "next": [{"title": "c", "status": "new"}]}`,
			"1:done 2", "--tag next", "todo", "done"},
		{"tasks.json", list, "1:done 2", "", "todo", "done"},
		{"tasks.json", `{"shop": {"tasks": ` + list + `}}`, "1:done 2", "", "todo", "done"},
		{"tasks.json", `{"tasks": {"master": ` + list + `}}`, "1:done 2", `"master" is taken`, "todo", "done"},
		{"tasks.json", `{"id": "p", "title": "p", "issues": ` + list + `, "risks": [{"title": "c", "status": "new"}]}`,
			"1:done 2", `"risks" is not taken`, "todo", "done"},
		{"tasks.json", `{"tasks": [{"id": 1, "title": "a", "state": "closed"}, {"id": 2, "title": "b", "done": false}]}`,
			"1:done 2", "", "false", "true"},
		{"tasks.yaml", "- title: a\n  completed: false\n", "a", "", "false", "true"},
		{"tasks.yaml", "phases:\n- name: p\n  status: new\n  tasks:\n  - title: a\n    status: Finished\n" +
			"- name: q\n  tasks:\n  - title: b\n    status: todo\n", "a:done b<a", "", "todo", "Finished"},
		{"prd.json", `{"userStories": [{"id": 1, "title": "a", "passes": true, "status": "not_started"},
			{"id": 2, "title": "b", "passes": false, "status": "todo"}]}`, "1:done 2<1",
			`"not_started", but the task counts as done`, `false, "status": "todo"`, `true, "status": "done"`},
		{"sprint-status.yaml", "development_status:\n  epic-1: done\n  1-1-a: done\n  epic-1-plus: done\n" +
			"  1-plus-1: done\n  epic-2-till: in-progress\n  2-1-b: drafted\n  epic-2-3-c: ready\n" +
			"  epic-2-retro: optional\n",
			"1-1:done 1-plus-1:done<1-1 2-1<1-plus-1 epic-2-3-c<2-1", "", "drafted", "done"},
	} {
		p, err := plan.Parse(c.file, []byte(c.source), plan.Options{})
		if err != nil {
			t.Errorf("%v\nin %s", err, c.source)
			continue
		}
		warnings := strings.Join(p.Warnings, "\n")
		if shape(p) != c.shape || !strings.Contains(warnings, c.warning) || len(p.Warnings) != min(len(c.warning), 1) {
			t.Errorf("%s: got %q, with warnings %q", c.source, shape(p), warnings)
		}
		for _, task := range p.Tasks {
			if task.Mark == plan.Open {
				got, err := plan.SetMark(c.file, []byte(c.source), plan.Options{}, task.ID, plan.Done)
				if string(got) != strings.Replace(c.source, c.from, c.to, 1) {
					t.Errorf("%s became %s, %v", c.source, got, err)
				}
				break
			}
		}
	}
}

func TestEveryDataFormatKnowsTheCommonStatuses(t *testing.T) {
	for _, source := range []string{
		`{"id": "a", "title": "a", "issue_type": "bug", "status": "%s"}`,
		`{"tasks": [{"id": 1, "title": "a", "status": "%s"}]}`,
		`{"userStories": [{"id": 1, "title": "a", "status": "%s"}]}`,
		`{"features": [{"id": 1, "title": "a", "status": "%s"}]}`,
		"tasks:\n- title: a\n  status: %s\n",
		"development_status:\n  1-1-a: %s\n",
		"---\ntodos:\n- id: a\n  content: a\n  status: %s\n---\n",
		"---\nid: task-1\ntitle: a\nstatus: %s\ndependencies: []\n---\n",
	} {
		for status, want := range map[string]plan.Mark{"DONE": plan.Done, "Closed": plan.Done, "✅ Resolved": plan.Done,
			"in_progress": plan.Open, "In Progress": plan.Open, "canceled": plan.Skipped, "Won't fix": plan.Skipped} {
			if p := parse(t, fmt.Sprintf(source, status), plan.Options{}); p.Tasks[0].Mark != want || p.Warnings != nil {
				t.Errorf("%q in %q: got %s, %q", status, source, p.Tasks[0].Mark, p.Warnings)
			}
		}
	}
}

func TestAWarningThatRepeatsIsCounted(t *testing.T) {
	p := parse(t, "development_status:\n  1-1-a: backlog\n  1-2-b: review\n  1-3-c: backlog\n  1-4-d: backlog\n",
		plan.Options{})
	if len(p.Warnings) != 2 || !strings.HasSuffix(p.Warnings[0], "backlog (and 2 others like it)") {
		t.Errorf("got %q", p.Warnings)
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	for source, want := range map[string]string{
		`# Shop\n\n- [ ] a\n- [ ] b`:                   `\n written in place of its line breaks`,
		`- [ ] a\n- [ ] b\n- [ ] c`:                    `\n written in place of its line breaks`,
		`{"now": ` + pair + `, "later": ` + pair + `}`: `both "now" and "later" could be the tasks`,
	} {
		_, err := plan.Parse("plan", []byte(source), plan.Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", source, err)
		}
	}
}
