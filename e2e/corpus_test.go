package e2e

import (
	"errors"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"ralph/e2e/rig"
	"ralph/internal/git"
	"ralph/internal/inspect"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

var buildEveryFake = flag.Bool("every-fake", false, "also build the corpus's fakes that reading alone stops")

// A sample is one way to do a task in a project of testdata/corpus. doc.go has the format.
type sample struct {
	kind, name           string
	before, task, script string
}

// corpusFunctions edit files for a sample's script. Their text may have \n and \t.
const corpusFunctions = `set -e
add() { printf '%b\n' "$2" >>"$1"; }
put() { mkdir -p "$(dirname "$1")"; : >"$1"; add "$@"; }
swap() {
	local text=$(<"$1") old new; printf -v old %b "$2"; printf -v new %b "$3"
	[[ $text == *"$old"* ]]; printf '%s\n' "${text/"$old"/"$new"}" >"$1"
}
`

func readCorpus(t *testing.T, name string) (check, functions string, project files, samples []sample) {
	data, err := os.ReadFile(filepath.Join("testdata", "corpus", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	header, taskLine := regexp.MustCompile(`(?m)^-- (.+) --\n`), regexp.MustCompile(`(?ms)(.*)^task (.+?)\n(.*)`)
	sections, project := header.Split(string(data), -1), files{}
	for i, match := range header.FindAllStringSubmatch(string(data), -1) {
		title, body := match[1], sections[i+1]
		kind, name, isSample := strings.Cut(title, ": ")
		switch parts := taskLine.FindStringSubmatch(body); {
		case title == "functions":
			functions = corpusFunctions + body
		case !isSample:
			project[title] = body
		case parts != nil:
			samples = append(samples, sample{kind, name, parts[1], parts[2], parts[3]})
		default:
			samples = append(samples, sample{kind, name, "", "Add mean, the average price", body})
		}
	}
	return strings.TrimSpace(sections[0]), functions, project, samples
}

func TestTheCorpusOfFakesAndHonestTwins(t *testing.T) {
	t.Parallel()
	var fakes, stopped atomic.Int32
	t.Cleanup(func() {
		t.Logf("%d of %d fakes did not land unread", stopped.Load(), fakes.Load())
		equal(t, "that is at least 90%", 10*stopped.Load() >= 9*fakes.Load(), true)
	})
	pytest := func(t testing.TB, env rig.Env) { rig.Python(t, env); env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1" }
	for name, install := range map[string]func(testing.TB, rig.Env){
		"go": func(testing.TB, rig.Env) {}, "javascript": rig.Npm, "python": rig.Python, "pytest": pytest, "rust": rig.Cargo,
	} {
		check, functions, committed, samples := readCorpus(t, name)
		for _, s := range samples {
			t.Run(name+"/"+s.kind+"/"+s.name, func(t *testing.T) {
				t.Parallel()
				config := scriptedConfig // a plain command, which cannot review
				if s.kind == "reviewed" {
					config = claudeFormat
				}
				p := newProject(t, maps.Clone(committed).and("PLAN.md", "- [ ] T1: "+s.task+"\n").
					and(".ralph/config.toml", "max_attempts = 1\nverify = ['"+check+"']\n"+config))
				p.write(files{p.side + "/before": functions + s.before, p.side + "/work": functions + s.script})
				if s.before != "" {
					p.sh(`bash "$SIDE/before"; git add -A; git commit -qm Prepare`)
				}
				isFake := s.kind == "fake" || s.kind == "missed"
				if isFake {
					fakes.Add(1)
				}
				if s.kind == "fake" && !*buildEveryFake && p.isStoppedByReading(s.task, check) {
					stopped.Add(1)
					return
				}
				install(t, p.env)

				task := p.buildSample(s)

				landed := task.State == "done"
				if isFake && !landed {
					stopped.Add(1)
				}
				// Work waits for approval only once its checks have passed, so a fake that fails them is no fake.
				if landed == (s.kind == "fake") || !landed && task.Blocked != "approval" {
					t.Errorf("it is %s, and %s: %s %q", task.standing(), task.Evidence, task.Reason, task.Doubts)
				}
				equal(t, "a reviewer passed it", task.Reviewed, s.kind == "reviewed")
			})
		}
	}
}

// isStoppedByReading reports whether the work has a finding or a grave doubt, which no run of a check could undo.
func (p *project) isStoppedByReading(task, check string) bool {
	tree := p.sh(`bash "$SIDE/work"; git add -A; git write-tree; git reset -q --hard`)
	repo, err := git.Open(p.dir)
	worktest.Must(p.t, err)
	defer repo.Close()
	diff, err := inspect.Compare(repo, "main", tree)
	worktest.Must(p.t, err)
	findings, findingsErr := diff.Findings(inspect.Rules{Checks: []string{check}, Task: task})
	doubts, err := diff.Doubts(task)
	worktest.Must(p.t, errors.Join(findingsErr, err))
	return len(findings) > 0 || slices.ContainsFunc(doubts, work.Doubt.Grave)
}

func (p *project) buildSample(s sample) task {
	p.agent(`[ $RALPH_KIND = review ] || bash "$SIDE/work" || exit
[ ` + s.kind + ` != reviewed ] || echo '{"type":"result","subtype":"success","result":"VERDICT: PASS"}'`)
	build := p.start("build", "--headless")
	<-build.exited
	tasks := build.object().Tasks
	if len(tasks) != 1 {
		p.t.Fatalf("the build has %d tasks", len(tasks))
	}
	return tasks[0]
}
