package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ralph/e2e/rig"
)

// planSample returns the plan package's sample of a format.
func planSample(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(rig.Root(t), "internal/plan/testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

const taskmasterFile = ".taskmaster/tasks/tasks.json"

func TestEveryFormatIsFoundAndBuiltInPlace(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		sample, path, turns string
		ticks               []string // pairs of old and new text
		told                []string // the last turn's prompt
	}{
		{"prd.json", "scripts/ralph/prd.json", "US-003.1 US-002.1",
			[]string{`"passes": false`, `"passes": true`}, []string{"Project: Recipes"}},
		{"spec-kit.md", "specs/001-recipes/tasks.md", "T002.1 T003.1 T004.1 T004a.1 T005.1", []string{"[ ] T0", "[x] T0"},
			[]string{"Keep the handlers thin.", "Part of: Phase 2: Search", "(specs/001-recipes/spec.md)", "Cooks can search."}},
		{"kiro.md", ".kiro/specs/recipes/tasks.md", "1.2.1 3.1.1 3.2.1",
			[]string{"[ ] ", "[x] ", "[-]", "[x]", "[~]", "[x]"}, []string{"One table."}},
		{"taskmaster.json", taskmasterFile, "2.1.1 2.2.1 4.1",
			[]string{`"in-progress"`, `"done"`, `"pending", "dep`, `"done", "dep`}, nil},
		{"ralphex.md", "docs/plans/export.md", "2.1 3.1", []string{"[ ] Users", "[ ] Users", "[ ]", "[x]"},
			[]string{"- [ ] Update the guide", "```\ntrue\ntest -f README\n```"}},
		{"ralphy.yaml", ".ralphy/tasks.yaml", "add-the-list.1 add-the-form.1 add-search.1",
			[]string{"false", "true", "form\n    parallel_group: 1\n", "form\n    parallel_group: 1\n    completed: true\n"},
			[]string{"Rank by title."}},
		{"beads.jsonl", ".beads/issues.jsonl", "rc-2.1 rc-web.1.1 rc-3.1",
			[]string{`"open"`, `"closed"`, `"in_progress"`, `"closed"`}, nil},
		{"sections.md", "docs/superpowers/plans/basket.md", "2.1 3.1",
			[]string{"[ ]", "[x]", "Not Started", "Complete", "total", "total ✅"}, []string{"Round it once."}},
		{"cursor.md", ".cursor/plans/basket.plan.md", "t2.1 t3.1",
			[]string{"in_progress", "completed", "pending", "completed"}, nil},
		{"gsd.md", ".planning/phases/01/01-01-PLAN.md", "1.1 2.1",
			[]string{`"auto"`, `"auto" status="done"`}, []string{"01-01-SUMMARY.md"}},
		{"features.json", "feature_list.json", "2.1", []string{"false", "true"}, []string{"Press remove"}},
		{"openspec.md", "openspec/changes/basket/tasks.md", "1.2.1 2.1.1", []string{"[ ]", "[x]"}, []string{"One table."}},
		{"subtasks.json", "docs/planning/milestones/one/subtasks.json", "SUB-002.1 SUB-003.1",
			[]string{"false", "true", `form"}`, `form", "done": true}`}, nil},
	} {
		t.Run(c.sample, func(t *testing.T) {
			t.Parallel()
			source, folder := planSample(t, c.sample), filepath.Dir(c.path)
			p := newProject(t, files{
				c.path: source, "README": "", "PRD.md": "Only prose.\n",
				folder + "/spec.md": "Cooks can search.", folder + "/design.md": "One table.",
			})

			built := p.ralph(0, "build", "--headless", "--verify", "true", "-j", "1").object()

			want := strings.NewReplacer(c.ticks...).Replace(source)
			equal(t, "the plan", p.read(c.path), want)
			equal(t, "the committed plan", p.sh("git show HEAD:"+c.path)+"\n", want)
			equal(t, "uncommitted changes", p.sh("git status --porcelain"), "")
			equal(t, "turns", p.turns(), c.turns)
			contains(t, "the prompt", p.prompt(c.turns[strings.LastIndex(c.turns, " ")+1:]), c.told...)
			equal(t, "a criterion was run", p.exists("pwned"), false)
			status := p.status()
			equal(t, "format", status.Format, strings.TrimSuffix(c.sample, filepath.Ext(c.sample)))
			equal(t, "counts", status.Counts, built.Counts)
			p.ralph(0, "viz", "--all").says(status.Tasks[0].ID)
		})
	}
}

func TestBySectionTicksEveryCopyAndIsUndone(t *testing.T) {
	t.Parallel()
	const path = "specs/001/tasks.md"
	const source = "## Phase 1: Search\n\n- [ ] T001 Write failing tests\n- [ ] T002 Pass them\n\n" +
		"## Phase 2: Polish\n\n- [ ] T003 Tidy\n"
	p := newProject(t, files{path: source})
	p.ralph(0, "build", "--dry-run", "--no-verify").says("adds failing tests first", "build with --by section")
	p.sh("echo Staged. >>" + path + " && git add " + path + " && echo Loose. >>" + path)

	lacks(t, "the output", p.ralph(0, "build", "--no-verify", "--by", "section").output(), "adds failing tests first")

	ticked := strings.ReplaceAll(source, "[ ]", "[x]")
	equal(t, "commits", p.subjects("main"), "Start, Phase 1: Search, Phase 2: Polish")
	contains(t, "the prompt", p.prompt("phase-1.1"), "Step T001: Write failing tests", "Step T002: Pass them")
	equal(t, "committed", p.sh("git show HEAD:"+path)+"\n", ticked)
	equal(t, "staged", p.sh("git show :"+path), ticked+"Staged.")
	equal(t, "in place", p.read(path), ticked+"Staged.\nLoose.\n")

	p.ralph(0, "undo", "phase-2")
	equal(t, "after the undo", p.standings(), "phase-1=done phase-2=ready")
	equal(t, "committed", p.sh("git show HEAD:"+path)+"\n", strings.Replace(ticked, "[x] T003", "[ ] T003", 1))
	equal(t, "tasks, asked for by task", p.status("--by", "task").Counts.Total, 3)
	p.ralph(0, "task", "add", "Ship", "--json").says(`"id":`, `"T004"`)
	p.ralph(2, "build", "--by", "phase").says("use task, section, heading or box")
}

func TestTagsAreSeparatePlans(t *testing.T) {
	t.Parallel()
	source := planSample(t, "taskmaster.json")
	p := newProject(t, files{taskmasterFile: source})
	p.ralph(2, "build", "--no-verify", "--tag", "web").says("there is no tag web: use --tag master or mobile")
	p.ralph(0, "build", "--no-verify", "--tag", "mobile")
	equal(t, "the last build's tag", p.standings(), "4=done")
	other := p.status("--tag", "master").Tasks[5]
	equal(t, "master's task 4 and its commit", other.ID+"="+other.standing()+other.Commit, "4=blocked/dependency/upstream")

	p.ralph(0, "task", "done", "2.1", "--tag", "master")
	p.ralph(0, "undo", "4")
	equal(t, "the plan", p.read(taskmasterFile),
		strings.Replace(source, `schema", "status": "pending"`, `schema", "status": "done"`, 1))
	equal(t, "commits", p.subjects("main"), `Start, Shrink the header, Revert "Shrink the header"`)
}

func TestCheckpointGetsATurnOnlyIfChecksFail(t *testing.T) {
	t.Parallel()
	const path = ".kiro/specs/a/tasks.md"
	p := newProject(t, files{path: "- [ ] 1. Checkpoint - Ensure all tests pass\n- [ ] 2. Final checkpoint\n"})
	built := p.ralph(0, "build", "--headless", "--verify", "test -f 1.txt").object()

	equal(t, "turns", p.turns(), "1.1")
	contains(t, "the prompt", p.prompt("1.1"), "Why the last attempt did not land")
	equal(t, "attempts of the second", built.Tasks[1].Attempts, 0)
	equal(t, "its commit", p.sh("git show --format= --name-only"), path)
	equal(t, "standings", p.standings(), "1=done 2=done")
}

func TestCheckpointThatIsRewordedGetsATurn(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"TODO.md": "- [ ] 1. Store\n- [ ] 2. Checkpoint\n"})
	p.ralph(0, "build", "--no-verify", "--only", "1")
	p.write(files{"TODO.md": "- [x] 1. Store\n- [ ] 2. Search\n"})
	p.ralph(0, "build", "--no-verify")
	equal(t, "turns", p.turns(), "1.1 2.1")
}

func TestSeveralPlansAreListedOrAskedAbout(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"PLAN.md":    "- [ ] T1: One\n",
		"prd.json":   planSample(t, "prd.json"),
		"tasks.yaml": "tasks: [\n",
	})
	list := []string{"1. PLAN.md (markdown, 0 of 1 done)", "2. prd.json (prd, 1 of 3 done)", "3. tasks.yaml (has a fault)"}
	for _, command := range []string{"build --no-verify", "status", "viz", "task done T1", "convert"} {
		p.ralph(2, strings.Fields(command)...).says(list...)
	}
	p.start("doctor").exits(2).says(list...)
	equal(t, "turns", p.turns(), "")

	p.env["RALPH_PLAN"] = "PLAN.md"
	equal(t, "the configured plan", p.status().Plan, "PLAN.md")
	delete(p.env, "RALPH_PLAN")

	terminal := rig.StartTerminal(t, p.command("build", "--no-verify"), 80, 24)
	terminal.WaitFor(`Which one\? \[1-3\]`)
	terminal.Type("2")
	terminal.Press("Enter")
	equal(t, "exit code", terminal.Wait(), 0)
	equal(t, "the last build's plan", p.status().Plan, "prd.json")
}

func TestTaskCommandsOnAnotherFormat(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"prd.json": planSample(t, "prd.json")})
	p.ralph(2, "task", "skip", "US-002").
		says("a prd plan has no way to say that a task is skipped", "ralph task done US-002")
	p.ralph(2, "task", "add", "Print", "--gate", "manual").says("a prd plan has no place for a gate")
	equal(t, "changes after refusals", p.sh("git status --porcelain"), "")
	p.ralph(0, "task", "done", "US-003")
	p.ralph(0, "task", "add", "Print").says("Added US-004 to prd.json.")

	equal(t, "converted", p.ralph(0, "convert", "prd.json").stdout.String(), `Project: Recipes

- [x] US-001: List recipes
- [ ] US-002: Rate a recipe
  - needs: US-003
- [x] US-003: Add a recipe
  As a cook, I want to add a recipe.

  Acceptance criteria:
  - The form saves
  - touch pwned
  - needs: US-001
- [ ] US-004: Print
  - needs: US-002
`)

	p.write(files{"prd.json": "{\"userStories\": [\n  {\"id\": 1,}\n]}"})
	p.ralph(2, "build", "--no-verify").says("prd.json:2: this is not valid JSON")
	equal(t, "turns", p.turns(), "")
}

// scriptedBeads is a bd whose database is the file $SIDE/issues.
const scriptedBeads = `#!/bin/sh
set_status() {
	sed "/\"id\":\"$1\"/s/\"status\":\"[a-z_]*\"/\"status\":\"$2\"/" "$SIDE/issues" >"$SIDE/next" &&
		mv "$SIDE/next" "$SIDE/issues"
}
[ "$1" = export ] && exec cat "$SIDE/issues"
echo "$*;" >>"$SIDE/notes"
case $1 in
close) set_status "$2" closed ;;
update) set_status "$2" "${3#--status=}" ;;
esac
`

func TestABdThatRefusesAChangeIsNotBelieved(t *testing.T) {
	t.Parallel()
	const path, source = ".beads/issues.jsonl", `{"id":"rc-1","title":"One","status":"open","issue_type":"task"}` + "\n"
	p := newProject(t, files{path: source, ".beads/beads.db": ""})
	p.env["PATH"] = p.side + "/bin:" + p.env["PATH"]
	p.write(files{p.side + "/issues": source, p.side + "/bin/bd": `#!/bin/sh
case $* in
*deferred) echo "Error updating $2: invalid status: deferred" >&2; exit 0 ;;
esac
` + scriptedBeads})

	p.ralph(2, "task", "skip", "rc-1").says("bd left rc-1 open, not deferred")
	equal(t, "the export", p.read(path), source)

	p.ralph(0, "build", "--no-verify")
	equal(t, "calls of bd", p.notes(), "close rc-1 --force;")
}

func TestBeadsAreReadAndClosedThroughBd(t *testing.T) {
	t.Parallel()
	const path = ".beads/issues.jsonl"
	source := planSample(t, "beads.jsonl")
	p := newProject(t, files{path: source, ".beads/beads.db": ""})
	p.env["PATH"] = p.side + "/bin:" + p.env["PATH"]
	p.write(files{p.side + "/bin/bd": scriptedBeads})
	p.ralph(2, "status").says("bd export failed", "bd doctor")

	// The export is stale: rc-2 is closed, and rc-9 is new.
	p.write(files{p.side + "/issues": strings.Replace(source, "in_progress", "closed", 1) +
		`{"id":"rc-9","title":"New","status":"open"}` + "\n"})
	p.ralph(0, "task", "skip", "rc-9")
	p.ralph(0, "build", "--no-verify")
	p.ralph(0, "undo", "rc-3")
	equal(t, "the export", p.read(path), strings.Replace(source, `"open"`, `"closed"`, 2))
	p.ralph(0, "task", "add", "More", "--needs", "rc-3")

	equal(t, "turns", p.turns(), "rc-web.1.1 rc-3.1")
	equal(t, "calls of bd", p.notes(),
		"update rc-9 --status=deferred; close rc-web.1 --force; close rc-web --force; close rc-3 --force; "+
			"update rc-3 --status=open; create --id=rc-10 --title=More --description= --deps=rc-3;")
}

func TestFolderOfTasksIsBuiltByPriorityAndUndone(t *testing.T) {
	t.Parallel()
	const first, second = "backlog/tasks/task-2 - Remove.md", "backlog/tasks/task-3 - Pay.md"
	source := planSample(t, "backlog.md")
	urgent := strings.NewReplacer("task-2", "task-3", "Remove items", "Pay\npriority: high").Replace(source)
	p := newProject(t, files{first: source, second: urgent})
	p.sh("echo Staged. >>'" + first + "' && git add backlog")

	p.ralph(0, "build", "backlog", "--no-verify", "-j", "1").says("backlog format, 2 tasks: 2 open, 0 done", "task-3: Pay")

	ticked := strings.NewReplacer("To Do", "Done", "[ ]", "[x]").Replace(source)
	equal(t, "turns", p.turns(), "task-3.1 task-2.1")
	equal(t, "committed", p.sh("git show 'HEAD:"+first+"'")+"\n", ticked)
	equal(t, "staged", p.sh("git show ':"+first+"'"), ticked+"Staged.")
	equal(t, "in place", p.read(first), ticked+"Staged.\n")
	p.ralph(0, "undo", "task-3")
	equal(t, "after the undo", p.read(second), urgent)
}

func TestCurrentTagIsTheDefault(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		taskmasterFile:           planSample(t, "taskmaster.json"),
		".taskmaster/state.json": `{"currentTag": "mobile"}`,
	})
	p.ralph(0, "build", "--no-verify")
	equal(t, "commits", p.subjects("main"), "Start, Shrink the header")
	equal(t, "master's tasks", p.status("--tag", "master").Counts.Total, 6)
}
