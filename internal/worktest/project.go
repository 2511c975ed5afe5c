package worktest

import (
	"bufio"
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"ralph/e2e/rig"
	"ralph/internal/config"
	"ralph/internal/proc"
	"ralph/internal/project"
	"ralph/internal/provision"
	"ralph/internal/work"
)

// Main is the TestMain of a package that uses New. It lets the test binary act
// as a keeper, and fails if a goroutine outlives the tests.
func Main(m *testing.M) {
	proc.Main()
	goleak.VerifyTestMain(m)
}

// Patience bounds every wait. Only a failing test uses it up.
const Patience = time.Minute

// Files maps paths to contents. A file that starts with #! is executable.
type Files map[string]string

// Agent is the name of the agent that Project.Script defines.
const Agent = "scripted"

const agentConfig = `
agent = "scripted"
[agents.scripted]
command = ["sh", "-c", ". \"$SIDE/agent.sh\""]
`

// Hold is shell code that waits for Release, once it has told Held of itself.
const Hold = `echo $$ >"$SIDE/held"; read -r _ <"$SIDE/released"`

// Project is a made-up user's repository, with a run of PLAN.md on its branch main.
type Project struct {
	T          *testing.T
	Env        *project.Env
	Workspaces *provision.Workspaces
	Dir        string
	Side       string // a folder outside it, which scripts know as $SIDE

	user           rig.Env
	held, released *os.File

	mu      sync.Mutex
	notices []string
}

// New commits the files, with README and a config that has these settings. It
// gives the process the user's environment, so the test cannot be parallel.
func New(t *testing.T, settings string, committed Files) *Project {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	p := &Project{T: t, Dir: filepath.Join(top, "repo"), Side: filepath.Join(top, "side"), user: rig.NewEnv(t)}
	p.user["RALPH_SANDBOX_PATHS"] = p.Side
	p.user["SIDE"], p.user["CI"] = p.Side, os.Getenv("CI")
	replaceEnvironment(t, p.user)
	t.Cleanup(proc.Dismiss) // an idle keeper would look for the next test's programs on this user's PATH

	all := Files{"README": "Start\n", config.File: settings + agentConfig, p.Side + "/notes": ""}
	maps.Copy(all, committed)
	p.Write(all)
	p.Sh("git init -q -b main --template= && git add -A && git commit -qm Start")
	p.held, p.released = p.fifo("held"), p.fifo("released")

	opened, err := project.Open(p.Dir)
	Must(t, err)
	t.Cleanup(func() { Must(t, opened.Close()) })
	cfg, err := opened.LoadConfig(nil)
	Must(t, err)
	Must(t, config.Trust(opened.Repo.Checkout, opened.Getenv, cfg.Ignored)) // the settings are this user's own
	cfg, err = opened.LoadConfig(nil)
	Must(t, err)
	Must(t, opened.MakeLogDir())
	env := opened.NewEnv(cfg, project.Flags{Home: "main"})
	env.Scope, env.Branch, env.Agent = opened.ScopeOf(project.PlanKind, "PLAN.md"), "main", Agent
	env.Runner, env.Shared, env.Notice = cfg.Runner, cfg.Workspace == "shared", p.notice
	p.Env, p.Workspaces = env, provision.New(env)
	p.Workspaces.Size = cfg.MaxParallelTurns
	return p
}

func replaceEnvironment(t *testing.T, with rig.Env) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		t.Setenv(name, "") // so that it is put back
		Must(t, os.Unsetenv(name))
	}
	for name, value := range with {
		t.Setenv(name, value)
	}
}

// fifo is open at both ends, so that no script blocks as it opens one.
func (p *Project) fifo(name string) *os.File {
	path := filepath.Join(p.Side, name)
	Must(p.T, syscall.Mkfifo(path, 0o600))
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	Must(p.T, err)
	p.T.Cleanup(func() { _ = file.Close() })
	return file
}

// Held waits until a script has come to Hold, and returns its process id.
func (p *Project) Held() int {
	p.T.Helper()
	_ = p.held.SetReadDeadline(time.Now().Add(Patience)) // macOS has none for a FIFO
	line, err := bufio.NewReader(p.held).ReadString('\n')
	Must(p.T, err)
	pid, err := strconv.Atoi(strings.TrimSpace(line))
	Must(p.T, err)
	return pid
}

// Release lets one script past Hold.
func (p *Project) Release() {
	_, err := p.released.WriteString("\n")
	Must(p.T, err)
}

func (p *Project) notice(words string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.notices = append(p.notices, words)
}

// Notices returns what the user has been told.
func (p *Project) Notices() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return strings.Join(p.notices, "\n")
}

// Script sets the agent's shell code. Its prompt is on stdin.
func (p *Project) Script(code string) { p.Write(Files{p.Side + "/agent.sh": code + "\n"}) }

// Notes returns what scripts have written to $SIDE/notes, on one line.
func (p *Project) Notes() string { return strings.Join(strings.Fields(p.Read(p.Side+"/notes")), " ") }

func (p *Project) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.Dir, name)
}

// Write writes files. A relative path is in the checkout.
func (p *Project) Write(files Files) {
	p.T.Helper()
	for name, content := range files {
		mode := os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		Must(p.T, os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
		Must(p.T, os.WriteFile(p.path(name), []byte(content), mode))
	}
}

// Read returns a file's contents, or "" if there is none.
func (p *Project) Read(name string) string {
	data, _ := os.ReadFile(p.path(name))
	return string(data)
}

// Sh runs a script in the checkout, and returns its output less the last line end.
func (p *Project) Sh(script string) string { p.T.Helper(); return p.ShIn(p.Dir, script) }

// ShIn is Sh in another folder.
func (p *Project) ShIn(dir, script string) string {
	p.T.Helper()
	return strings.TrimSuffix(p.user.Run(p.T, dir, "sh", "-ec", script), "\n")
}

// Tip returns the commit of main.
func (p *Project) Tip() string { return p.Sh("git rev-parse main") }

// Checkout describes all that is the user's: their branches, index, stash and files.
func (p *Project) Checkout() string {
	return p.Sh(`git symbolic-ref HEAD; git for-each-ref refs/heads refs/tags refs/stash; git ls-files -s
git diff; git ls-files -oz --exclude-standard | xargs -0 grep -H '' /dev/null || true`)
}

// Work returns what a script makes of a commit's files. It leaves the checkout alone.
func (p *Project) Work(base, script string) *work.Work {
	p.T.Helper()
	commit := p.ShIn(p.T.TempDir(), `export GIT_DIR="$SIDE/../repo/.git" GIT_WORK_TREE="$PWD" GIT_INDEX_FILE="$PWD.index"
git read-tree -u --reset `+base+"\n"+script+`
git add -Af && git commit-tree -m Work -p `+base+` "$(git write-tree)"`)
	return &work.Work{Base: base, Commit: commit}
}

// Action returns a step on the tip for the task T1, which has no work yet.
func (p *Project) Action(kind work.StepKind) work.Action {
	spec, tip := work.Spec{ID: "T1", Title: "One", Mark: work.Open}, p.Tip()
	// A turn's processes are found by its id, among all those of the machine.
	step := work.Step{Kind: kind, ID: rand.Text(), Onto: tip, Agent: Agent, Shared: p.Env.Shared && kind != work.StepRead}
	return work.Action{
		Step: step, Tip: tip,
		Task: work.Task{Spec: spec, Progress: work.Progress{Phase: work.Writing{}, Attempts: 1}},
		Def: work.Definition{
			Spec: spec, Kind: work.BuildKind,
			Brief:        func(c work.Prompt, _ []work.Task) { c.Add("Your task", "It must rhyme.") },
			Instructions: func() (string, error) { return "Do it.", nil },
		},
	}
}

// Judging is Action for a task whose work and candidate are what a script makes of the tip.
func (p *Project) Judging(kind work.StepKind, script string) work.Action {
	p.T.Helper()
	a := p.Action(kind)
	t := &a.Task
	t.Phase, t.Work = work.Judging{}, p.Work(a.Onto, script)
	tree := p.Sh("git rev-parse " + t.Work.Commit + "^{tree}")
	t.Candidate = &work.Candidate{Onto: a.Onto, Commit: t.Work.Commit, Tree: tree, Files: tree, Target: "main"}
	return a
}

// Overtaken is Judging for work under which some files have landed since it began.
func (p *Project) Overtaken(kind work.StepKind, script string, landed Files) work.Action {
	p.T.Helper()
	w := p.Work(p.Tip(), script)
	p.Write(landed)
	p.Sh("git add -A && git commit -q --no-verify --allow-empty -m Newer")
	a := p.Judging(kind, script)
	a.Task.Work, a.Task.Turn = w, &work.Turn{Base: w.Base}
	return a
}

// Turn is Action for a task whose workspace is open.
func (p *Project) Turn() work.Action {
	p.T.Helper()
	w, err := p.Workspaces.Open(p.T.Context(), p.Action(work.StepOpen))
	Must(p.T, err)
	a := p.Action(work.StepTurn)
	a.Prompt, a.Task.Workspace = "Write a poem.", &w
	a.Task.Turn = &work.Turn{ID: a.ID, Agent: a.Agent, Workspace: w.Path}
	return a
}

// Claimed lists the workspaces that the run has not given back.
func (p *Project) Claimed() string {
	return strings.Join(p.Env.Pool.ClaimedBy(p.Env.Scope.Refs()), " ")
}
