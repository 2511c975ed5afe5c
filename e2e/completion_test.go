package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ralph/e2e/rig"
)

const bashCompletion = "/usr/share/bash-completion/bash_completion"

// shellSetups start each shell with ralph's completions. In all of them, Ctrl-T
// moves the line being edited to $SIDE/notes.
var shellSetups = map[string]struct {
	rc, script string
	args       []string
}{
	"bash": {".bashrc", `. ` + bashCompletion + `; . <(ralph completion bash); PS1='ready> '
keep() { echo "$READLINE_LINE" >>"$SIDE/notes"; READLINE_LINE=; }; bind -x '"\C-t": keep'`, []string{"-i"}},
	"zsh": {".zshrc", `autoload -U compinit; compinit -u -D; . <(ralph completion zsh); PS1='ready> '
keep() { print -r -- "$BUFFER" >>"$SIDE/notes"; BUFFER=; }; zle -N keep; bindkey '^T' keep`, []string{"-d", "-i"}},
	"fish": {".config/fish/config.fish", `ralph completion fish | source; function fish_prompt; echo 'ready> '; end
bind \ct 'commandline >>$SIDE/notes; commandline ""'`, []string{"-i"}},
}

func TestCompletionsInRealShells(t *testing.T) {
	t.Parallel()
	// What is typed, and what Tab adds to it.
	cases := [][2]string{
		{"ralph plan roadm", "ap"},
		{"ralph plan roadmap --hea", "dless"},
		{"ralph plan tasks --au", "to"},
		{"ralph plan vision --he", "lp"},
		{"ralph plan vision --a", "gent"},
		{"ralph status --he", "lp"},
		{"ralph plan stories --milestone lo", "ans"},
		{"ralph build --milestone m", "vp"},
		{"ralph plan tasks --story S", "-001"},
		{"ralph plan subtasks --task T", "-001"},
		{"ralph plan subtasks --spec s", "pecs/auth.md"},
		{"ralph calibrate te", "chnical"},
		{"ralph logs A", "1"},
	}
	for shell, setup := range shellSetups {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			rig.Need(t, shell)
			if _, err := os.Stat(bashCompletion); shell == "bash" && err != nil && os.Getenv("CI") == "" {
				t.Skip("the package bash-completion is not installed")
			}
			p := newPlanner(t, 5, files{"specs/auth.md": "x", "specs/auth.plan.md": "x", "PLAN.md": "- [ ] A1: One\n"})
			// Without that folder, fish starts reading every manual page in the background.
			p.write(files{
				filepath.Join(p.env["HOME"], setup.rc):                          setup.script + "\n",
				p.env["HOME"] + "/.local/share/fish/generated_completions/none": "",
			})
			p.env["PATH"] += ":" + filepath.Dir(rig.Binary(t))
			term := rig.StartTerminal(t, p.env.Command(p.dir, shell, setup.args...), 80, 24)
			term.WaitFor("ready>")
			for i, c := range cases {
				term.Press(c[0], "Tab", "C-t")
				p.await("the completion of "+c[0], func() bool { return strings.Count(p.read(p.side+"/notes"), "\n") > i })
				equal(t, "the line", words(strings.Split(p.read(p.side+"/notes"), "\n")[i]), c[0]+c[1])
			}
		})
	}
}

func TestCompletionsOfferModesJustWhereTheyApply(t *testing.T) {
	t.Parallel()
	p := newPlanner(t, 0)
	for _, row := range modeCells {
		args := slices.Concat([]string{"__complete"}, strings.Fields(row.command), []string{"--"})
		offered := p.ralph(0, args...).stdout.String()
		want := "[--auto --headless]"
		if row.unattended == "" {
			want = "[]"
		}
		equal(t, row.command, fmt.Sprint(regexp.MustCompile(`(?m)^--(auto|headless)`).FindAllString(offered, -1)), want)
	}
}
