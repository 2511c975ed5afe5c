package parts_test

import (
	"slices"
	"strings"
	"testing"

	"ralph/internal/plan"
)

// Each plan has what the split is to add between « and ».
var plans = map[string]struct{ format, path, id, text string }{
	"spec-kit": {
		"spec-kit", "tasks.md", "T002",
		"- [ ] T001 First\n«- [ ] T002.1 A\n- [ ] T002.2 B\n»- [ ] T002 [P] Big (depends on T001)\n- [ ] T003 Last\n",
	},
	"a kiro step": {
		"kiro", "tasks.md", "1.2",
		"- [ ] 1. Top\n  - [ ] 1.1 First\n«  - [ ] 1.2.1 A\n  - [ ] 1.2.2 B\n»" +
			"  - [ ] 1.2 Big\n    - _Requirements: 1_\n- [ ] 2. Last\n",
	},
	"kiro's waves": {
		"kiro", "tasks.md", "2",
		"- [ ] 1. First\n«- [ ] 2.1 A\n- [ ] 2.2 B\n»- [ ] 2. Big\n- [ ] 3. Last\n\n" +
			"```json\n{\"waves\": [[\"2\"], [\"1\", \"3\"]]}\n```\n",
	},
	"openspec": {
		"openspec", "openspec/changes/a/tasks.md", "1.1",
		"## 1. Top\n«- [ ] 1.1.1 A\n- [ ] 1.1.2 B\n»- [ ] 1.1 Big\n- [ ] 1.2 Last\n",
	},
	"with no ids": {
		"openspec", "openspec/changes/a/tasks.md", "big", "«- [ ] big.1: A\n- [ ] big.2: B\n»- [ ] Big\n- [ ] Last\n",
	},
	"a story": {
		"bmad", "1.md", "1",
		"# Story\n\n## Tasks / Subtasks\n\n«- [ ] Task 1.1: A\n- [ ] Task 1.2: B\n»- [ ] Big\n  - [ ] Step\n- [ ] Last\n",
	},
	"ralphex": {"ralphex", "plan.md", "1",
		"# Plan\r\n\r\n«### Task 1.1: A\r\n\r\n- [ ] A\r\n\r\n### Task 1.2: B\r\n\r\n- [ ] B\r\n\r\n»" +
			"### Task 1: Big\r\n- [ ] Do\r\n\r\n### Task 2: Last\r\n- [ ] Do\r\n"},
	"sections": {
		"sections", "plan.md", "2",
		"# Plan\n\n## Step 1: First\nDo.\n\n«## Step 2.1: A\n\n## Step 2.2: B\n\n»## Step 2: Big\nDo.\n",
	},
	"bullets": {"sections", "TODO.md", "add-much", "- Add one\n«- add-much.1: A\n- add-much.2: B\n»- Add much\n"},
	"gsd": {"gsd", "01-PLAN.md", "1",
		"<tasks>\n«<task type=\"auto\">\n  <name>Task 1.1: A</name>\n  <action>A</action>\n</task>\n\n" +
			"<task type=\"auto\">\n  <name>Task 1.2: B</name>\n  <action>B</action>\n</task>\n\n»" +
			"<task>\n<name>Big</name>\n</task>\n</tasks>\n"},
	"prd": {"prd", "prd.json", "US-1", `{"userStories": [
  «{"id": "US-1.1", "title": "A", "description": "A part of US-1.", ` +
		`"acceptanceCriteria": [], "priority": 2, "passes": false},
  {"id": "US-1.2", "title": "B", "description": "A part of US-1.", ` +
		`"acceptanceCriteria": [], "priority": 2, "passes": false},
  »{"id": "US-1", "title": "Big", "priority": 2, "passes": false},
  {"id": "US-2", "title": "First", "priority": 1, "passes": false}
]}`},
	"prd with needs": {"prd", "prd.json", "b", `{"userStories":[{"id":"a","title":"First","passes":false},` +
		`«{"id":"b.1","title":"A","description":"A part of b.","acceptanceCriteria":[],"dependsOn":["a"],"passes":false},` +
		`{"id":"b.2","title":"B","description":"A part of b.","acceptanceCriteria":[],"dependsOn":["b.1"],"passes":false},»` +
		`{"id":"b","title":"Big","dependsOn":["a"],"passes":false}]}`},
	"features": {"features", "feature_list.json", "big",
		`[«{"id":"big.1","title":"A","description":"A","steps":[],"passes":false},` +
			`{"id":"big.2","title":"B","description":"B","steps":[],"passes":false},»` +
			`{"description":"Big","steps":["Try"],"passes":false}]`},
	"subtasks": {"subtasks", "subtasks.json", "S-1", `{"subtasks":[` +
		`«{"id":"S-1.1","title":"A","description":"A part of S-1.","done":false,"acceptanceCriteria":[],"filesToRead":[]},` +
		`{"id":"S-1.2","title":"B","description":"A part of S-1.","done":false,"acceptanceCriteria":[],"filesToRead":[]},»` +
		`{"id":"S-1","title":"Big","done":false}]}`},
	"ralphy": {"ralphy", "tasks.yaml", "big", "tasks:\n  - title: First\n  - title: Beside\n    parallel_group: 1\n" +
		"«  - title: \"big.1: A\"\n    completed: false\n  - title: \"big.2: B\"\n    completed: false\n»" +
		"  - title: Big\n    parallel_group: 1\n"},
	"cursor": {"cursor", "a.plan.md", "big",
		"---\ntodos:\n«  - id: \"big.1\"\n    content: \"A\"\n    status: \"pending\"\n" +
			"  - id: \"big.2\"\n    content: \"B\"\n    status: \"pending\"\n»" +
			"  - id: big\n    content: Big\n    status: pending\n---\nText.\n"},
	"task-master": {"taskmaster", "tasks.json", "2", `{"tasks": [
  {"id": 1, "title": "First", "status": "pending"},
  {
    "id": 2,
    "title": "Big",
    "dependencies": [1],
    "subtasks": [«
      {
        "id": 1,
        "title": "A",
        "description": "A part of 2.",
        "dependencies": [],
        "details": "",
        "status": "pending",
        "ralphPart": true
      },
      {
        "id": 2,
        "title": "B",
        "description": "A part of 2.",
        "dependencies": [1],
        "details": "",
        "status": "pending",
        "ralphPart": true
      }
    »]
  }
]}`},
}

func without(text string) (before string) {
	for i, piece := range strings.Split(strings.ReplaceAll(text, "»", "«"), "«") {
		if i%2 == 0 {
			before += piece
		}
	}
	return before
}

// reaches reports whether one task needs another, however indirectly.
func reaches(p *plan.Plan, from, to string) bool {
	task, _ := p.Find(from)
	return slices.ContainsFunc(task.Needs, func(id string) bool { return id == to || reaches(p, id, to) })
}

func TestOtherToolsPlansTakeParts(t *testing.T) {
	for name, c := range plans {
		t.Run(name, func(t *testing.T) {
			for _, opts := range []plan.Options{{}, {Independent: true}} {
				parse := func(data []byte) *plan.Plan {
					p, err := plan.Parse(c.path, data, opts)
					if err != nil || p.Format != c.format {
						t.Fatalf("it is read as %+v, %v:\n%s", p, err, data)
					}
					return p
				}
				data := []byte(without(c.text))
				before := parse(data)
				whole, err := before.Find(c.id)
				if err != nil {
					t.Fatal(err)
				}
				data, ids, err := plan.Split(c.path, data, opts, *whole, []string{"A", "B"})
				if want := strings.NewReplacer("«", "", "»", "").Replace(c.text); string(data) != want {
					t.Fatalf("%v: got\n%s\nwant\n%s", err, data, want)
				}
				after := parse(data)
				if !reaches(after, c.id, ids[1]) || !reaches(after, ids[1], ids[0]) {
					t.Errorf("%+v: the parts are no chain ahead of their task: %+v", opts, after.Tasks)
				}
				for _, need := range whole.Needs {
					if !reaches(after, ids[0], need) {
						t.Errorf("%+v: the first part does not wait for %s", opts, need)
					}
				}
				for _, id := range append(ids, c.id) { // each is ticked alone, and the whole last
					task, _ := parse(data).Find(id)
					if task.Mark != plan.Open {
						t.Fatalf("%s is ticked before its time:\n%s", id, data)
					}
					if data, err = plan.Tick(c.path, data, opts, *task, plan.Done); err != nil {
						t.Fatal(err)
					}
					if plan.Marks(c.path, data, opts)[id] != plan.Done {
						t.Errorf("%s is not ticked:\n%s", id, data)
					}
				}
			}
		})
	}
}

func TestAPartOfAnotherToolsPlanIsSplitOnceMore(t *testing.T) {
	data := []byte("- [ ] T001 First\n- [ ] T002 Big (depends on T001)\n")
	opts := plan.Options{Independent: true}
	var got string
	for _, id := range []string{"T002", "T002.1", "T002.1.2"} {
		p, err := plan.Parse("tasks.md", data, opts)
		if err != nil {
			t.Fatal(err)
		}
		whole, _ := p.Find(id)
		if data, _, err = plan.Split("tasks.md", data, opts, *whole, []string{"A", "B"}); err != nil {
			got = err.Error()
			for _, task := range p.Tasks {
				got += " " + task.ID + "<" + strings.Join(task.Needs, ",")
			}
		}
	}
	const want = "parts go at most 2 deep " +
		"T001< T002.1.1<T001 T002.1.2<T002.1.1 T002.1<T002.1.2,T001 T002.2<T002.1 T002<T002.2,T001"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAPlainChecklistsCriteriaStayNoTasks(t *testing.T) {
	const text = "## Tasks\n«- [ ] big.1: A\n- [ ] big.2: B\n»- [ ] Big\n- [ ] Next\n- [ ] Last\n\n" +
		"## Acceptance criteria\n- [ ] It works\n"
	p, err := plan.Parse("TODO.md", []byte(without(text)), plan.Options{})
	if err != nil {
		t.Fatal(err)
	}
	got, _, err := plan.Split("TODO.md", []byte(without(text)), plan.Options{}, p.Tasks[0], []string{"A", "B"})
	if want := strings.NewReplacer("«", "", "»", "").Replace(text); string(got) != want {
		t.Errorf("%v: got\n%s\nwant\n%s", err, got, want)
	}
}

func TestSomePlansHaveNoPlaceForParts(t *testing.T) {
	for path, text := range map[string]string{
		"issues.jsonl":       `{"id":"bd-1","title":"Big","status":"open","issue_type":"task"}`,
		"sprint-status.yaml": "development_status:\n  1-1-big: ready-for-dev\n",
		"tasks.json":         `{"tasks":[{"id":1,"title":"Top","status":"pending","subtasks":[{"id":1,"title":"Big"}]}]}`,
	} {
		p, err := plan.Parse(path, []byte(text), plan.Options{})
		if err != nil {
			t.Fatal(err)
		}
		_, _, err = plan.Split(path, []byte(text), plan.Options{}, p.Tasks[0], []string{"A", "B"})
		if err == nil || !strings.Contains(err.Error(), "has no place") {
			t.Errorf("%s: %v", path, err)
		}
	}
}
