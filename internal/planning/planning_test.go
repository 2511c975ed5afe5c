package planning

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
)

func TestMilestonesOfRoadmaps(t *testing.T) {
	for roadmap, want := range map[string]string{
		"# R\n## Our approach\n## mvp: Sign in\n### Goal: x\n## v1.1: Loans\n## Later\n": "mvp=Sign in v1.1=Loans",
		"## Milestone 1: mvp\n## Milestone 2: Book loans\n## Open questions\n":           "mvp= book-loans=",
		"## Milestones\n### M1 — Sign in\r\n### 2. `loans` (Borrowing)\n":                "M1=Sign in loans=Borrowing",
		"# R\n1. **mvp**: Sign in\n   - detail: x\n2. **loans** - Borrow\n":              "mvp=Sign in loans=Borrow",
		"## ../../etc: Up\n## ..\n## mvp\n## MVP\n":                                      "etc=Up mvp=",
		"## mvp: Sign in\n## Our approach\n## Later\n":                                   "mvp=Sign in",
		"## mvp: Sign in\n## loans\n":                                                    "mvp=Sign in loans=",
		"```\n## not: This\n```\n## mvp\n":                                               "mvp=",
		"Only prose.":                                                                    "",
	} {
		var got []string
		for _, m := range milestonesIn(roadmap) {
			got = append(got, m.Name+"="+m.Title)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q lists %q, want %q", roadmap, got, want)
		}
	}
}

func TestAnyWordOfTheRoadmapNamesAMilestone(t *testing.T) {
	h := Read(fstest.MapFS{RoadmapFile: {Data: []byte("First the Alpha, then beta-2.")}})
	for name, want := range map[string]string{
		"alpha": "Alpha", "beta-2": "beta-2", "beta": "", "alp": "", ".": "", "": "",
	} {
		got := ""
		if m, err := h.Milestone(name); err == nil {
			got = m.Name
		}
		if got != want {
			t.Errorf("%q finds %q, want %q", name, got, want)
		}
	}
}

func TestParentsAreFoundWhereverTheyAreNamed(t *testing.T) {
	files := fstest.MapFS{}
	for name, content := range map[string]string{
		"stories/S-001.md":       "One",
		"stories/s2-out.MD":      "# Story S-002 — Two",
		"stories/README.md":      "No story",
		"tasks/T-001-login.md":   "After S-001.\n\n**Story:** [S-002](../stories/s2-out.MD)",
		"tasks/T-002.md":         "# Upload to S3\nUnlike S-009, this serves s-1.",
		"tasks/T-003.md":         "Nobody's",
		"tasks/T-004.md.swp":     "",
		"tasks/T-0045x-notes.md": "",
		"PLAN.md": "- [ ] A1: None\n## T-002\n- [ ] T-001.1: Id\n- [ ] A2: Heading\n  As in T-001.\n- [ ] A3: Label\n" +
			"  - task: T-003\n",
	} {
		files[milestonesDir+"/m/"+name] = &fstest.MapFile{Data: []byte(content)}
	}
	m := Read(files).Milestones[0]
	got := fmt.Sprint(m.Stories)
	for _, task := range m.Tasks {
		got += fmt.Sprintf(" %s<%v", task.ID, task.Story)
		for _, subtask := range m.SubtasksOf(task) {
			got += ">" + subtask.ID
		}
	}
	if want := "[S-001: One S-002: Two] T-001<S-002: Two>T-001.1 T-002<S-001: One>A2 T-003<<nil>>A3"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCorrectionsComeOnlyFromTheirSection(t *testing.T) {
	for answer, want := range map[string]string{
		"- [ ] A criterion\n":                                          "",
		"## Corrective tasks\n\nNone.\n":                               "",
		"**Corrective Tasks:**\n- [ ] T1: A\n- [x] B\n# End\n- [ ] C":  "A",
		"### 3. Corrective tasks\r\n* [ ] A\r\n  needs: T9\r\n* [ ] B": "A B",
	} {
		drafts, err := Corrections(answer)
		var got []string
		for _, draft := range drafts {
			got = append(got, draft.Title)
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q gives %q and %v, want %q", answer, got, err, want)
		}
	}
}

func TestAFileThatIsNotTextIsNamed(t *testing.T) {
	const story, spec = milestonesDir + "/mvp/stories/S-001.md", SpecsDir + "/a.md"
	h := Read(fstest.MapFS{story: {Data: []byte("#\x00 \x00")}, spec: {Data: []byte("caf\xe9")}})
	if err := h.Check(); err == nil || !strings.HasPrefix(err.Error(), story+":1: this line holds a NUL") {
		t.Errorf("the story: got %v", err)
	}
	if _, err := h.SpecPlanRequest(spec, nil); err == nil ||
		!strings.HasPrefix(err.Error(), spec+":1: this is not UTF-8") {
		t.Errorf("the specification: got %v", err)
	}
}
