package e2e

import (
	"strings"
	"testing"

	"ralph/e2e/rig"
)

// talker sets the scripted agent's side of a conversation. Its message is in p.prompt("talk").
func (p *project) talker(script string) {
	p.t.Helper()
	p.write(files{p.side + "/talker.sh": prelude + `printf '%s' "$1" >"$SIDE/prompt.talk"` + "\n" + script + "\n"})
}

// onScreen starts ralph in a terminal.
func (p *project) onScreen(args ...string) *rig.Terminal {
	p.t.Helper()
	return rig.StartTerminal(p.t, p.command(args...), 80, 40)
}

// converse runs ralph in a terminal to its end, and returns the words that it showed.
func (p *project) converse(code int, args ...string) string {
	p.t.Helper()
	term := p.onScreen(args...)
	if got := term.Wait(); got != code {
		p.t.Fatalf("ralph %q exited %d, want %d:\n%s", args, got, code, term.Scrollback())
	}
	return words(term.Scrollback())
}

// modeCells is the mode table, as users are promised it.
var modeCells = []struct{ command, interactive, unattended, opening string }{
	{"plan", "spec-interactive.md", "", "spec"},
	{"plan spec", "spec-interactive.md", "", "spec"},
	{"plan vision", "vision-interactive.md", "", "vision"},
	{"plan roadmap", "roadmap-interactive.md", "roadmap-auto.md", "roadmap"},
	{"plan stories --milestone mvp", "stories-interactive.md", "stories-auto.md", "stories"},
	{"plan tasks --story S-001", "tasks-interactive.md", "tasks-auto.md", "tasks"},
	{"plan tasks --milestone mvp", "", "tasks-milestone.md", ""},
	{"plan subtasks --task T-001", "", "subtasks-auto.md", ""},
	{"plan subtasks --spec specs/auth.md", "", "subtasks-auto.md", ""},
	{"build --milestone mvp", "", "build-auto.md", ""},
	{"calibrate intention --milestone mvp", "", "calibrate-intention.md", ""},
	{"calibrate technical --milestone mvp", "", "calibrate-technical.md", ""},
	{"calibrate improve --milestone mvp", "", "calibrate-improve.md", ""},
}

func TestEveryCellOfTheModeTable(t *testing.T) {
	t.Parallel()
	for _, row := range modeCells {
		modes := []string{"", "--auto", "--headless"}
		if row.opening == "vision" || row.opening == "roadmap" { // one that refuses both flags, and one that takes them
			modes = append(modes, "-a --headless")
		}
		for _, flags := range modes {
			t.Run(strings.TrimSpace(row.command+" "+flags), func(t *testing.T) {
				t.Parallel()
				p := newPlanner(t, 4, files{
					mvpPlan:              "- [x] T-001.1: A\n- [ ] T-001.2: B\n",
					"specs/auth.md":      "Auth\n",
					"specs/auth.plan.md": "- [ ] T1: A\n",
				})
				p.talker(`[ -t 0 ] && [ -t 1 ] && note "$RALPH_KIND" terminal`)
				args := strings.Fields(row.command + " " + flags)
				instructions := func(file string) string { return p.read(rig.Root(t) + "/internal/prompt/files/" + file) }

				switch headless := strings.Contains(flags, "headless"); {
				case flags == "" && row.interactive != "":
					p.ralph(2, args...).says("needs a terminal")
					p.converse(0, args...)
					endsWith(t, p.prompt("talk"), instructions(row.interactive)+"\nPlease begin the "+row.opening+" session.")
					equal(t, "the conversation, and any turns", p.notes()+p.turns(), "plan terminal")
					equal(t, "there are logs", p.exists(".ralph/logs"), false)
				case row.unattended == "":
					run := p.ralph(2, args...).says("is only ever interactive")
					if headless {
						contains(t, "the error", run.object().Error, "is only ever interactive")
					}
					equal(t, "agents started", p.notes()+p.turns(), "")
				default:
					run := p.ralph(0, args...)
					endsWith(t, p.prompt(p.turns()), "\n\n"+instructions(row.unattended))
					progress := run.stdout.String()
					if headless {
						equal(t, "ok", run.object().OK, true)
						progress = run.stderr.String()
					}
					contains(t, "the progress", progress, "started: ")
				}
			})
		}
	}
}

func endsWith(t *testing.T, got, end string) {
	t.Helper()
	if len(end) < 100 || !strings.HasSuffix(got, end) {
		t.Errorf("the prompt does not end with %q:\n%s", end, got)
	}
}

func TestHelpFollowsTheModeTable(t *testing.T) {
	t.Parallel()
	p := newPlanner(t, 0)
	for _, row := range modeCells {
		help := p.ralph(0, strings.Fields(row.command+" --help")...).stdout.String()
		_, flags, _ := strings.Cut(help, "\nFlags:")
		equal(t, row.command+" offers --auto", strings.Contains(flags, "--auto"), row.unattended != "")
		equal(t, row.command+" offers --headless", strings.Contains(flags, "--headless"), row.unattended != "")
		usual := "interactive"
		if row.interactive == "" {
			usual = "auto"
		}
		contains(t, row.command+"'s help", help, ": "+usual+" (default)")
	}
	p.ralph(2, "status", "--auto").says("unknown flag")
	equal(t, "ok", p.ralph(2, "status", "--headless").object().OK, false)
}

func TestAConversationsFaultsAreWarnings(t *testing.T) {
	t.Parallel()
	p := newPlanner(t, 3)
	p.talker("mkdir " + mvpDir + "/tasks; echo 'Story: S-007' >" + mvpDir + "/tasks/T-001.md")
	contains(t, "the screen", p.converse(0, "plan", "tasks", "--story", "S-001"),
		"warning:", "names S-007", "Next: ralph plan tasks --story S-001")

	p.talker("echo 'Story: S-001' >" + mvpDir + "/tasks/T-001.md; exit 3")
	contains(t, "the screen", p.converse(1, "plan", "tasks", "--story", "S-001", "--commit"),
		"Next: ralph plan subtasks --task T-001", "scripted failed (exit 3)")
	equal(t, "commits", p.subjects("main"), "Start, ralph plan: Write the tasks of S-001")
}
