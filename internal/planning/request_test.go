package planning_test

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"ralph/internal/planning"
)

const (
	mvp     = "docs/planning/milestones/mvp/"
	stories = mvp + "stories/"
	tasks   = mvp + "tasks/"
	mvpPlan = mvp + "PLAN.md"
)

// In a change, these contents stand for a file that is removed, and for a link.
const removed, link = "removed", "link"

type files = map[string]string

// levels are a hierarchy's files, from the top down.
var levels = []files{
	{planning.VisionFile: "# Vision\n\nA library for members.\n"},
	{planning.RoadmapFile: "# Roadmap\n\n## mvp: Members sign in\n\n## loans: Members borrow\n\n## Later\n"},
	{stories + "S-001-login.md": "# S-001: Sign in\n\nMilestone: mvp\n\nAs a member I want in.\n"},
	{tasks + "T-001.md": "# T-001: Check passwords\n\nStory: S-001\n\nUse bcrypt.\n"},
}

// tree has the first n levels, and then the changes.
func tree(n int, changes ...files) fstest.MapFS {
	all := fstest.MapFS{}
	for _, change := range slices.Concat(levels[:n], changes) {
		for name, content := range change {
			switch content {
			case removed:
				delete(all, name)
			case link:
				all[name] = &fstest.MapFile{Data: []byte("VISION.md"), Mode: fs.ModeSymlink}
			default:
				all[name] = &fstest.MapFile{Data: []byte(content)}
			}
		}
	}
	return all
}

// ask makes a request such as "stories mvp".
func ask(h *planning.Hierarchy, request string) (planning.Request, error) {
	switch level, name, _ := strings.Cut(request, " "); level {
	case "stories":
		return h.StoriesRequest(name)
	case "story":
		return h.StoryTasksRequest(name)
	case "tasks":
		return h.MilestoneTasksRequest(name)
	case "subtasks":
		return h.SubtasksRequest(name)
	case "spec":
		return h.SpecPlanRequest(name, nil)
	}
	return h.RoadmapRequest()
}

func TestFaultsOfWhatAPlannerWrote(t *testing.T) {
	const hash, other = "- [x] T-001.1: Hash\n  As built.\n", "- [ ] T-002.1: Other\n"
	done := files{mvpPlan: hash + other, tasks + "T-002.md": "S-001\n"}
	for name, c := range map[string]struct {
		request     string
		levels      int
		more, wrote files
		fault       string
	}{
		"sound":     {"stories mvp", 2, nil, files{stories + "S-001.md": "Milestone: mvp"}, ""},
		"elsewhere": {"roadmap", 1, nil, files{"ROADMAP.md": "x"}, "docs/planning/ROADMAP.md is missing or empty"},
		"link":      {"roadmap", 1, nil, files{planning.RoadmapFile: link}, "must be an ordinary file"},
		"no id":     {"stories mvp", 2, nil, files{stories + "login.md": "mvp"}, "login.md has no id in its name"},
		"no milestone": {
			"stories mvp", 2, nil, files{stories + "S-001.md": "Milestone: v9"}, "S-001.md does not name its milestone",
		},
		"twin": {
			"stories mvp", 3, nil, files{stories + "S-001.md": "mvp"},
			"S-001.md has the same id as " + stories + "S-001-login.md",
		},
		"orphaning": {
			"stories mvp", 4, nil, files{stories + "S-001-login.md": removed, stories + "S-002.md": "mvp"},
			"but T-001 is its task",
		},
		"unreal story": {
			"story S-001", 3, nil, files{tasks + "T-001.md": "Story: S-009. Like S-001"},
			"names S-009, which is not a story of mvp",
		},
		"another's task": {
			"story S-001", 3, files{stories + "S-002.md": "mvp", tasks + "T-001.md": "S-002"},
			files{tasks + "T-001.md": "S-001"}, "T-001.md is a task of S-002",
		},
		"unparsed plan": {"subtasks T-001", 4, nil, files{mvpPlan: "- [ ] T-001.1: A\n  - needs: T9\n"}, "T9"},
		"ticked":        {"subtasks T-001", 4, nil, files{mvpPlan: "- [x] T-001.1: A\n"}, "T-001.1 must be left open"},
		"disturbed": {
			"subtasks T-001", 4, done, files{mvpPlan: "- [x] T-001.1: Hash\n  As planned.\n" + other},
			"T-001.1 is done, and must stay exactly as it was",
		},
		"another's plans": {"subtasks T-001", 4, done, files{mvpPlan: hash}, "T-002.1 is gone from the plan"},
		"untraceable":     {"subtasks T-001", 4, done, files{mvpPlan: hash + other + "- [ ] X1: A\n"}, "X1 names no task"},
	} {
		request, err := ask(planning.Read(tree(c.levels, c.more)), c.request)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		faults := request.Parts[0].Faults(tree(c.levels, c.more, c.wrote), slices.Sorted(maps.Keys(c.wrote)))
		if !strings.Contains(strings.Join(faults, "\n"), c.fault) || c.fault == "" && len(faults) > 0 {
			t.Errorf("%s: got %q, want %q", name, faults, c.fault)
		}
	}
}

func TestRefusalsNameTheWayOut(t *testing.T) {
	for _, c := range []struct {
		levels        int
		more          files
		request, says string
	}{
		{0, nil, "roadmap", "First run: ralph plan vision"},
		{1, nil, "stories mvp", "First run: ralph plan roadmap"},
		{2, nil, "stories loan", "did you mean loans?"},
		{2, nil, "stories ../../x", "cannot be a milestone's name"},
		{2, nil, "tasks mvp", "First run: ralph plan stories --milestone mvp"},
		{2, nil, "story S-001", "First run: ralph plan stories --milestone mvp"},
		{3, nil, "story S-002", "Choose S-001"},
		{3, files{"docs/planning/milestones/loans/stories/S-001.md": "x"}, "story S-001", "or write mvp/S-001"},
		{3, nil, "subtasks T-001", "First run: ralph plan tasks --milestone mvp"},
		{4, files{mvpPlan: "- [ ] A1: a\n- [ ] A1: b\n"}, "subtasks T-001", "Mend the plan"},
		{0, nil, "spec specs/auth.md", "First run: ralph plan spec auth"},
	} {
		_, err := ask(planning.Read(tree(c.levels, c.more)), c.request)
		if err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got %v, want %q", c.request, err, c.says)
		}
	}
}
