package e2e

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ralph/e2e/rig"
)

// notRun says why a command that the manual shows is left out here.
var notRun = map[string]string{
	"go test -timeout 22m ./...": "it is what runs this test",
	"go install ./cmd/...":       "it would link all three programs again; .ci/release runs it",
}

// manualAgent plans a goal, and does the tutorial's tasks.
const manualAgent = `case "$RALPH_KIND $RALPH_TASK $prompt" in
plan*) echo '- [ ] T1: Add a login page' >"$RALPH_PLAN" ;;
*"Keep it to one sentence"*) echo 'Run make test.' >README.md ;;
"build T2"*) echo 'There are many ways to run the tests.' >README.md ;;
*) echo 'test -f README.md' >readme_test.sh ;;
esac`

// follow runs the commands of a page as a reader would, and saves its plan when that is shown.
// The commands in waits leave work for a person, and so exit 3 with no terminal.
func follow(t *testing.T, page string, waits ...string) (p *project, output string) {
	t.Helper()
	p = newProject(t, files{"README.md": "A shop\n", "Makefile": "test:\n\ttest -f README.md\n"})
	p.agent(manualAgent)
	p.sh(`mkdir -p ~/.config/ralph && mv .ralph/config.toml ~/.config/ralph/ && git commit -qam 'Have no config'
git switch -qc agent-branch && echo More >>README.md && git commit -qam 'Say more' && git switch -q main
ln -s "$PWD" ~/my-project`)
	p.env["PATH"] += ":" + filepath.Dir(rig.Binary(t))
	p.env["TMPDIR"] = t.TempDir() // for the demo's repository

	script := ""
	source := (&project{dir: rig.Root(t)}).read(page)
	for _, block := range regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```").FindAllStringSubmatch(source, -1) {
		if block[1] == "markdown" {
			script += "cat >PLAN.md <<'END'\n" + block[2] + "END\n"
			continue
		} else if block[1] != "sh" {
			t.Fatalf("%s has a block that is neither commands nor a plan:\n%s", page, block[0])
		}
		for line := range strings.Lines(block[2]) {
			command, _, _ := strings.Cut(line, " #")
			if command = strings.TrimSpace(command); notRun[command] != "" {
				continue
			}
			command = strings.Replace(command, "go run ./cmd/ralph ", "ralph ", 1) // the same program, built once
			script += "cat >&2 <<'END'\n$ " + command + "\nEND\n"
			if slices.Contains(waits, command) {
				command = "code=0; " + command + " || code=$?; test $code = 3"
			}
			script += command + "\n"
		}
	}
	return p, p.startCommand(p.env.Command(p.side, "sh", "-ec", script)).exits(0).output()
}

func TestTheCommandsOfTheREADMERun(t *testing.T) {
	t.Parallel()
	p, output := follow(t, "README.md")
	contains(t, "the output", output, "6 of 6", "Say more")
	contains(t, "the goal's plan", p.read("PLAN.md"), "Add a login page")
}

func TestTheTutorialLandsItsTasks(t *testing.T) {
	t.Parallel()
	p, output := follow(t, "docs/tutorial.md", "ralph build")
	contains(t, "the output", output, "6 of 6", "BLOCKED(approval)", "Ralph-Evidence: unproven", "## Read first")
	equal(t, "the tasks", p.standings(), "T1=done T2=ready")
	equal(t, "what was approved", p.sh("git show try-ralph~:README.md"), "Run make test.")
	equal(t, "what the undo left", p.read("README.md"), "A shop\n")
}
