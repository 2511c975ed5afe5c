package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"syscall"
	"testing"
)

const (
	mvpDir  = "docs/planning/milestones/mvp"
	mvpPlan = mvpDir + "/PLAN.md"
)

// plannerConfig adds a conversation to the scripted agent: see p.talker.
const plannerConfig = "verify = [\"true\"]\n" + scriptedConfig +
	`interactive = ["sh", "-c", ". \"$SIDE/talker.sh\"", "talker", "{prompt}"]` + "\n"

// planningLevels are a hierarchy's files, from the top down.
var planningLevels = []files{
	{"docs/planning/VISION.md": "# Vision\n\nA library for members.\n"},
	{"docs/planning/ROADMAP.md": "# Roadmap\n\n## mvp: Members sign in\n\n## loans: Members borrow\n\n## Later\n"},
	{mvpDir + "/stories/S-001-login.md": "# S-001: Sign in\n\nMilestone: mvp\n\nAs a member I want in.\n"},
	{mvpDir + "/tasks/T-001.md": "# T-001: Check passwords\n\nStory: S-001\n\nUse bcrypt.\n"},
	{mvpPlan: "- [ ] T-001.1: Hash\n  - needs: none\n- [ ] T-001.2: Compare\n"},
}

// newPlanner makes a project with the first levels of a hierarchy, uncommitted.
func newPlanner(t *testing.T, levels int, more ...files) *project {
	t.Helper()
	p := newProject(t, files{".ralph/config.toml": plannerConfig})
	all := files{}
	for _, level := range append(planningLevels[:levels:levels], more...) {
		maps.Copy(all, level)
	}
	p.write(all)
	return p
}

// writeFirstFile is a planner that writes $1 to the path that its prompt gives.
const writeFirstFile = `put() {
	f=$(printf '%s\n' "$prompt" | sed -n 's/.*so the first is \(.*\.md\)\.$/\1/p')
	mkdir -p "${f%/*}"; echo "$1" >"$f"
}
`

func (p *project) dirty() string {
	p.t.Helper()
	return words(p.sh("git status --porcelain --untracked-files=all"))
}

func TestPlanningSeesUncommittedWorkAndDeliversOnlyItsFiles(t *testing.T) {
	t.Parallel()
	p := newPlanner(t, 1, files{"draft.txt": "mine\n"})
	p.agent(`note "$RALPH_KIND" "$(cat draft.txt)"
		echo junk >draft.txt; echo junk >code.go; echo junk >docs/planning/VISION.md
echo '## mvp: First' >docs/planning/ROADMAP.md`)

	p.ralph(0, "plan", "roadmap", "-a").
		says("Written, and not committed docs/planning/ROADMAP.md", "Next: ralph plan stories --milestone mvp")

	equal(t, "what the agent saw", p.notes(), "plan mine")
	equal(t, "the checkout", p.dirty(), "?? docs/planning/ROADMAP.md ?? docs/planning/VISION.md ?? draft.txt")
	equal(t, "the user's files", p.read("draft.txt")+p.read("docs/planning/VISION.md"),
		"mine\n"+planningLevels[0]["docs/planning/VISION.md"])
	equal(t, "commits", p.subjects("main"), "Start")
	contains(t, "the prompt", p.prompt("roadmap.1"), "A library for members.", "Write the file docs/planning/ROADMAP.md")

	p.sh("git add draft.txt")
	p.agent(`echo '## loans: Second' >>docs/planning/ROADMAP.md`)
	p.ralph(0, "plan", "roadmap", "-a", "--commit").says("Committed as")
	equal(t, "the commit", words(p.sh("git show --name-only --format=%s")),
		"ralph plan: Write the roadmap docs/planning/ROADMAP.md")
	equal(t, "the checkout", p.dirty(), "A draft.txt ?? docs/planning/VISION.md")

	p.agent(":")
	p.ralph(0, "plan", "roadmap", "-a").says("No changes in the planning files")
}

func TestPlanningFaultsGoBackToTheAgent(t *testing.T) {
	t.Parallel()
	const stories, tasks, subtasks = "stories -a --milestone mvp", "tasks -a --story S-001", "subtasks --task T-001"
	story, task := mvpDir+"/stories/", mvpDir+"/tasks/"
	done := files{mvpPlan: "- [x] T-001.1: Hash\n  As built.\n- [ ] T-002.1: Other\n", task + "T-002.md": "S-001\n"}
	for name, c := range map[string]struct {
		command      string
		levels       int
		more         files
		wrong, fault string
	}{
		"elsewhere": {"roadmap -a", 1, nil, "echo x >ROADMAP.md", "docs/planning/ROADMAP.md is missing or empty"},
		"link":      {"roadmap -a", 1, nil, "ln -s VISION.md docs/planning/ROADMAP.md", "must be an ordinary file"},
		"another's task": {tasks, 3, files{story + "S-002.md": "mvp", task + "T-001.md": "S-002"},
			"echo S-001 >" + task + "T-001.md", "T-001.md is a task of S-002"},
		"disturbed": {subtasks, 4, done, "sed -i s/built/planned/ " + mvpPlan,
			"T-001.1 is done, and must stay exactly as it was"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPlanner(t, c.levels, c.more, files{".ralph/config.toml": "max_attempts = 2\n" + plannerConfig})
			before := p.sh("cat $(find docs -type f | sort)")
			p.agent(fmt.Sprintf(`[ "$RALPH_ATTEMPT" = 2 ] || { mkdir -p %s %s; %s; }`, story, task, c.wrong))

			run := p.ralph(1, append(strings.Fields("plan "+c.command), "--headless")...).says("Next: ralph plan")

			contains(t, "the error", run.object().Error, c.fault)
			contains(t, "the second prompt", p.prompt(strings.Fields(p.turns())[1]), c.fault)
			equal(t, "the checkout", p.sh("cat $(find docs -type f | sort)"), before)
		})
	}
}

func TestTasksOfAMilestoneArePlannedInParallelAndCarryOn(t *testing.T) {
	t.Parallel()
	p := newPlanner(t, 3, files{
		mvpDir + "/stories/s2.md": "Sign out, for mvp\n", mvpDir + "/stories/S-003.md": "Reset\n",
		"docs/planning/milestones/old/tasks/T-004-x.md": "An earlier one\n",
	})
	p.agent(writeFirstFile + `hold "$RALPH_TASK"; [ "$RALPH_TASK" != S-002 ] || exit 1; put "It serves $RALPH_TASK."`)
	run := p.start("plan", "tasks", "--milestone", "MVP")
	p.held("S-001", "S-002", "S-003")
	p.release("S-001", "S-002", "S-003")
	run.exits(1).says("Not done S-002 failed", "Next: ralph plan tasks --milestone MVP")
	equal(t, "tasks", words(p.sh("cd "+mvpDir+"/tasks; grep . *")), "T-005.md:It serves S-001. T-025.md:It serves S-003.")

	p.agent(writeFirstFile + `note "$RALPH_TASK"; put "It serves $RALPH_TASK."`)
	p.ralph(0, "plan", "tasks", "--milestone", "mvp").says("Next: ralph plan subtasks --task T-005")
	equal(t, "the turns of the second run", p.notes(), "S-002")
	equal(t, "its task", p.read(mvpDir+"/tasks/T-026.md"), "It serves S-002.\n")
}

func TestSubtasksJoinThePlanAndCarryTheirTaskAndStory(t *testing.T) {
	t.Parallel()
	const done = "- [x] T-001.1: Hash\n"
	for name, args := range map[string][]string{
		"milestone": {"build", "--milestone", "mvp"},
		"path":      {"-C", "docs/planning", "build", "./milestones/mvp/PLAN.md"},
		"link":      {"build", "link.md"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPlanner(t, 4, files{
				mvpPlan:                             done,
				mvpDir + "/tasks/T-002-sessions.md": "# Sessions\nFor S-001, use cookies.\n",
			})
			p.sh("ln -s " + mvpPlan + " link.md")
			p.agent(`printf -- '## T-002\n- [ ] A1: Set the cookie\n  Unlike T-001.\n' >>` + mvpPlan)
			p.ralph(0, "plan", "subtasks", "--task", "t-2").says("Next: ralph build --milestone mvp")
			contains(t, "the planner's prompt", p.prompt("T-002.1"),
				"use cookies", "As a member I want in.", done, "T-002.1, T-002.2")

			p.agent(writeOwnFile)
			p.ralph(0, args...)

			equal(t, "commits", p.subjects("main"), "Start, Set the cookie")
			contains(t, "the subtask's prompt", p.prompt("A1.1"), "use cookies", "As a member I want in.")
			lacks(t, "the subtask's prompt", p.prompt("A1.1"), "Use bcrypt.")
		})
	}
}

func TestASpecBecomesAPlanWhoseTasksCarryIt(t *testing.T) {
	t.Parallel()
	p := newPlanner(t, 0, files{"specs/auth.md": "Passwords are hashed.\n"})
	p.agent(`echo '- [ ] T1: Hash' >specs/auth.plan.md; echo junk >specs/auth.md`)
	p.ralph(0, "-C", "specs", "plan", "subtasks", "--spec", "auth.md").says("Next: ralph build auth.plan.md")
	p.agent(":")
	p.ralph(0, "plan", "subtasks", "--spec", "auth").says("Next: ralph build specs/auth.plan.md")

	p.agent(writeOwnFile)
	p.ralph(0, "build", "specs/auth.plan.md")

	contains(t, "the task's prompt", p.prompt("T1.1"), "(specs/auth.md)", "Passwords are hashed.")
	equal(t, "the plan", p.read("specs/auth.plan.md"), "- [x] T1: Hash\n")
}

func TestPlanningRefusalsNameTheWayOut(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		levels        int
		more          files
		command, says string
	}{
		{0, nil, "plan roadmap -a", "First run: ralph plan vision"},
		{2, nil, "plan stories -a", "takes --milestone M"},
		{2, files{".gitignore": "docs/\n"}, "plan stories -a --milestone mvp", "git ignores " + mvpDir},
		{2, nil, "plan tasks --milestone mvp", "First run: ralph plan stories --milestone mvp"},
		{3, nil, "plan tasks --story S-001 --milestone mvp", "takes --story S or else --milestone M"},
		{3, nil, "plan subtasks --task T-001", "First run: ralph plan tasks --milestone mvp"},
		{4, nil, "build --milestone mvp", "First run: ralph plan subtasks --task T-001"},
		{5, nil, "build PLAN.md --milestone mvp", "--milestone names the plan"},
		{0, nil, "plan subtasks --spec ../side/prelude.sh", "outside this repository"},
	} {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			p := newPlanner(t, c.levels, c.more)
			p.ralph(2, strings.Fields(c.command)...).says(c.says)
			equal(t, "turns", p.turns(), "")
		})
	}
}

func TestPlanningNeverOverwritesAnEditMadeMeanwhile(t *testing.T) {
	t.Parallel()
	const roadmap = "docs/planning/ROADMAP.md"
	p := newPlanner(t, 1)
	p.agent("hold turn; echo agent >" + roadmap)
	run := p.start("plan", "roadmap", "-a")
	p.held("turn")
	p.write(files{roadmap: "user\n"})
	p.release("turn")
	run.exits(3).says("Next: ralph plan roadmap --auto")
	equal(t, "the roadmap", p.read(roadmap), "user\n")

	p.sh("rm " + roadmap)
	p.ralph(0, "plan", "roadmap", "-a")
	equal(t, "the roadmap, and the turns", p.read(roadmap)+p.turns(), "agent\nroadmap.1")
}

func TestInterruptedPlanningCarriesOnFromItsWork(t *testing.T) {
	t.Parallel()
	p := newPlanner(t, 1)
	p.agent("echo half >>docs/planning/ROADMAP.md; hold turn")
	run := p.start("plan", "roadmap", "--json")
	p.held("turn")
	run.signal(syscall.SIGTERM)
	equal(t, "the error", run.exits(143).object().Error, "interrupted")
	equal(t, "there is a roadmap", p.exists("docs/planning/ROADMAP.md"), false)

	p.release("turn")
	p.ralph(0, "plan", "roadmap", "-a")
	equal(t, "the roadmap", p.read("docs/planning/ROADMAP.md"), "half\nhalf\n")
}

func TestHeadlessPlanningReportsTheAgentsOwnTurn(t *testing.T) {
	t.Parallel()
	p := newPlanner(t, 1, files{".ralph/config.toml": plannerConfig + "format = \"claude\"\n"})
	p.agent(`echo plan >>docs/planning/ROADMAP.md
echo '{"type":"result","subtype":"success","session_id":"abc","result":"One milestone.","total_cost_usd":0.25}'`)
	for range 2 { // the second run's cost is its own too
		equal(t, "stdout", p.ralph(0, "plan", "roadmap", "--headless").stdout.String(),
			`{"ok":true,"session_id":"abc","result":"One milestone.","cost_usd":0.25,"error":null}`+"\n")
	}
}

func TestStatusShowsTheHierarchy(t *testing.T) {
	t.Parallel()
	p := newPlanner(t, 5, files{
		".ralph/config.toml":         plannerConfig + "format = \"claude\"\n",
		mvpDir + "/stories/S-002.md": "Sign out\n",
	})
	equal(t, "status with no PLAN.md", p.ralph(0, "status").stdout.String(), `docs/planning: vision, roadmap, 2 milestones

  mvp  Members sign in  0/2 done
    S-001  Sign in  0/2 done
      T-001  Check passwords  0/2 done
    S-002  Sign out  no tasks yet
    next: T-001.1  Hash  ready

  loans  Members borrow  no stories yet

Next: ralph build --milestone mvp
`)
	p.agent(writeOwnFile + `; echo '{"type":"result","subtype":"success","result":"Done.","total_cost_usd":0.25}'`)
	p.ralph(0, "build", "--milestone", "mvp", "--only", "T-001.1")

	p.ralph(0, "status").says("mvp Members sign in 1/2 done, 1 attempt, $0.25",
		"next: T-001.2 Compare ready", "Next: ralph build --milestone mvp")
	var status struct {
		Plan      string
		Hierarchy struct {
			Milestones []struct {
				Name     string
				Counts   struct{ Total, Done int }
				Attempts int
				Cost     float64             `json:"cost_usd"`
				Next     struct{ ID string } `json:"next_task"`
				Tasks    []struct{ ID, Story string }
			}
		}
	}
	if err := json.Unmarshal([]byte(p.ralph(0, "status", "--json").stdout.String()), &status); err != nil {
		t.Fatal(err)
	}
	equal(t, "the JSON", fmt.Sprint(status),
		"{"+mvpPlan+" {[{mvp {2 1} 1 0.25 {T-001.2} [{T-001 S-001}]} {loans {0 0} 0 0 {} []}]}}")

	p.write(files{"docs/planning/milestones/loans/PLAN.md": "- [ ] A1: a\n  - needs: B2\n"})
	p.ralph(0, "status").says("loans/PLAN.md:2:")
}
