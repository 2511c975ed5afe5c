package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"ralph/e2e/rig"
	"ralph/internal/proc"
)

func TestMain(m *testing.M) {
	proc.Main() // the fleet's executor starts a keeper from this binary
	rig.SkipAllIfShort()
	oversubscribe()
	rig.Main(m)
}

// oversubscribe runs two more tests at once than there are cores, unless -parallel
// is given. Many wait for a lease, a timeout or a back-off, and would leave a core idle.
func oversubscribe() {
	given := false
	flag.Visit(func(f *flag.Flag) { given = given || f.Name == "test.parallel" })
	if !given {
		_ = flag.Set("test.parallel", strconv.Itoa(runtime.GOMAXPROCS(0)+2)) // the testing package defines it
	}
}

// patience bounds every wait. It is only ever used up by a failing test.
const patience = 90 * time.Second

// slowStep is what a loaded machine may take over a step, such as making a workspace. A time
// limit of ralph's that a test has to reach, but not before some step is over, is at least this.
const slowStep = 8 * time.Second

// files maps paths to contents. A file that starts with #! is executable.
type files map[string]string

// project is a made-up user's repository, on the branch main.
type project struct {
	t    *testing.T
	env  rig.Env
	dir  string
	side string // a folder outside it, which scripts know as $SIDE
}

// scriptedConfig is the default config. A test that wants more keys puts them
// before it, since it ends in a table.
const scriptedConfig = `agent = "scripted"
[agents.scripted]
command = ["sh", "-c", ". \"$SIDE/agent.sh\""]
`

// prelude starts every scripted agent. Checks can source it from $SIDE/prelude.sh.
//
//	note WORDS   appends a line to $SIDE/notes
//	hold NAME    says that it has come this far, and waits for p.release(NAME)
const prelude = `
note() { echo "$*" >>"$SIDE/notes"; }
hold() {
	[ -e "$SIDE/released.$1" ] && return
	mkfifo "$SIDE/gate.$1.$$" && exec 9<>"$SIDE/gate.$1.$$"
	: >"$SIDE/held.$1"
	[ -e "$SIDE/released.$1" ] || read -r _ <&9
	exec 9<&-
}
`

// writeOwnFile is an agent that does each task by writing ID.txt.
const writeOwnFile = `echo "$RALPH_TASK" >"$RALPH_TASK.txt"`

// newProject commits the files, with scriptedConfig unless they hold a config.
// The agent is writeOwnFile until the test says otherwise.
func newProject(t *testing.T, committed files) *project {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &project{t: t, env: rig.NewEnv(t), dir: filepath.Join(top, "repo"), side: filepath.Join(top, "side")}
	// A ralph that is detached or in a terminal may still be writing its last files, which would fail t.TempDir.
	t.Cleanup(func() {
		p.await("its folder to be removed", func() bool { return !errors.Is(os.RemoveAll(top), syscall.ENOTEMPTY) })
	})
	p.env["SIDE"], p.env["RALPH_SANDBOX_PATHS"] = p.side, p.side
	all := files{".ralph/config.toml": scriptedConfig, p.side + "/prelude.sh": prelude}
	maps.Copy(all, committed)
	p.write(all)
	p.agent(writeOwnFile)
	p.sh("git init -q -b main && git add -A && git commit -qm Start")
	return p
}

// agent sets the scripted agent's shell code. Each turn is noted in
// $SIDE/turns as "ID.ATTEMPT", and its prompt is in $prompt and in p.prompt.
func (p *project) agent(script string) {
	p.t.Helper()
	p.write(files{p.side + "/agent.sh": prelude + `prompt=$(cat)
printf '%s\n' "$prompt" >"$SIDE/prompt.$RALPH_TASK.$RALPH_ATTEMPT"
echo "$RALPH_TASK.$RALPH_ATTEMPT" >>"$SIDE/turns"
` + script + "\n"})
}

func (p *project) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.dir, name)
}

// write takes the files in no order, so one that sets ralph going needs a call of its own.
func (p *project) write(all files) {
	p.t.Helper()
	for name, content := range all {
		mode := os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(p.path(name)), 0o755); err != nil {
			p.t.Fatal(err)
		}
		// A fork by a parallel test would otherwise keep a script open, and so unrunnable.
		syscall.ForkLock.RLock()
		err := overwrite(p.path(name), content, mode)
		syscall.ForkLock.RUnlock()
		if err != nil {
			p.t.Fatal(err)
		}
	}
}

// overwrite never leaves a file empty on the way, which a running build could take for its new plan.
func overwrite(path, content string, mode os.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Truncate(int64(len(content))), file.Close())
}

// read returns a file's contents, or "" if it does not exist.
func (p *project) read(name string) string {
	data, _ := os.ReadFile(p.path(name))
	return string(data)
}

func (p *project) exists(name string) bool {
	_, err := os.Lstat(p.path(name))
	return err == nil
}

// sh runs a script in the checkout, and returns its output less the last line end.
func (p *project) sh(script string) string {
	p.t.Helper()
	return strings.TrimSuffix(p.env.Run(p.t, p.dir, "sh", "-ec", script), "\n")
}

// turns lists the agent's turns so far, such as "T1.1 T1.2".
func (p *project) turns() string { return words(p.read(p.side + "/turns")) }

// notes lists what scripts have noted, on one line.
func (p *project) notes() string { return words(p.read(p.side + "/notes")) }

// prompt returns the prompt of a turn, such as "T1.2".
func (p *project) prompt(turn string) string { return p.read(p.side + "/prompt." + turn) }

// subjects lists a branch's commits, oldest first, such as "Start, Add login".
func (p *project) subjects(branch string) string {
	p.t.Helper()
	return strings.ReplaceAll(p.sh("git log --reverse --format=%s "+branch+" --"), "\n", ", ")
}

func words(s string) string { return strings.Join(strings.Fields(s), " ") }

// await waits until something that another process does has happened.
func (p *project) await(what string, happened func() bool) {
	p.t.Helper()
	// A look often starts a program, so a long wait looks less often, and leaves the cores to what it waits for.
	pause := func(waited time.Duration) time.Duration {
		return min(10*time.Millisecond+waited/4, 200*time.Millisecond)
	}
	for began := time.Now(); !happened(); time.Sleep(pause(time.Since(began))) {
		if time.Since(began) > patience {
			p.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// held waits until scripts have reached `hold NAME`.
func (p *project) held(names ...string) {
	p.t.Helper()
	for _, name := range names {
		p.await("hold "+name, func() bool { return p.exists(p.side + "/held." + name) })
	}
}

// release lets scripts pass `hold NAME`, now and from now on.
func (p *project) release(names ...string) {
	p.t.Helper()
	for _, name := range names {
		p.write(files{p.side + "/released." + name: ""})
		gates, _ := filepath.Glob(p.side + "/gate." + name + ".*")
		for _, gate := range gates {
			if f, err := os.OpenFile(gate, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
				_, _ = f.WriteString("\n")
				_ = f.Close()
			}
		}
	}
}

// process is a ralph that a test has started.
type process struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr syncBuffer
	exited         chan struct{}
}

type syncBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(data)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

// command prepares ralph to run in the checkout.
func (p *project) command(args ...string) *exec.Cmd {
	return p.env.Command(p.dir, rig.Binary(p.t), args...)
}

// start runs ralph in the background, until the test ends at the latest.
func (p *project) start(args ...string) *process { return p.startCommand(p.command(args...)) }

func (p *project) startCommand(cmd *exec.Cmd) *process {
	p.t.Helper()
	r := &process{t: p.t, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &r.stdout, &r.stderr
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait()
		close(r.exited)
	}()
	p.t.Cleanup(func() {
		r.signal(syscall.SIGTERM)
		<-r.exited
		if p.t.Failed() {
			p.t.Logf("$ ralph %s\n%.20000s", strings.Join(cmd.Args[1:], " "), r.output())
		}
	})
	return r
}

// ralph runs a command to its end, and requires its exit code.
func (p *project) ralph(code int, args ...string) *process {
	p.t.Helper()
	return p.start(args...).exits(code)
}

func (r *process) signal(sig syscall.Signal) { _ = r.cmd.Process.Signal(sig) }

// exits waits for the end, and requires the exit code: -1 after a fatal signal.
func (r *process) exits(code int) *process {
	r.t.Helper()
	select {
	case <-r.exited:
	case <-time.After(patience):
		r.signal(syscall.SIGQUIT) // its stacks say where it hangs
		r.t.Fatalf("ralph %q did not exit", r.cmd.Args[1:])
	}
	if got := r.cmd.ProcessState.ExitCode(); got != code {
		r.t.Fatalf("ralph %q exited %d, want %d", r.cmd.Args[1:], got, code)
	}
	return r
}

// output is stdout, then stderr, so far.
func (r *process) output() string { return r.stdout.String() + r.stderr.String() }

// says requires each phrase in the output, however that is folded.
func (r *process) says(phrases ...string) *process {
	r.t.Helper()
	contains(r.t, "the output", words(r.output()), phrases...)
	return r
}

// object requires that stdout is exactly one JSON object, and decodes it.
func (r *process) object() (o report) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.stdout.String()), &o); err != nil {
		r.t.Fatalf("stdout is not one JSON object: %v", err)
	}
	return o
}

// report has the fields of `status --json` and of the headless object. A null
// string reads as "".
type report struct {
	Plan, Format, Branch, Mode string
	Running, OK                bool
	Session                    string `json:"session_id"`
	Result, Error              string
	Cost                       *float64 `json:"cost_usd"`
	Counts                     struct{ Total, Done int }
	Tasks                      []task
}

type task struct {
	ID, Title, State, Blocked, Cause, Commit, Ref, Workspace, Reason string
	Needs                                                            []string
	Attempts                                                         int
	Evidence                                                         string
	Doubts                                                           []string
	Reviewed                                                         bool
	ReviewCost                                                       *float64 `json:"review_cost_usd"`
	Cost                                                             *float64 `json:"cost_usd"`
}

// standing is the state and its blocker in one, such as "blocked/manual/gate".
func (t task) standing() string { return strings.TrimRight(t.State+"/"+t.Blocked+"/"+t.Cause, "/") }

func (p *project) status(args ...string) report {
	p.t.Helper()
	var s report
	out := p.env.Run(p.t, p.dir, rig.Binary(p.t), append([]string{"status", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(out), &s); err != nil {
		p.t.Fatal(err)
	}
	return s
}

func (p *project) task(id string) task {
	p.t.Helper()
	for _, task := range p.status().Tasks {
		if task.ID == id {
			return task
		}
	}
	p.t.Fatalf("status has no task %s", id)
	return task{}
}

// standings lists every task's standing, such as "T1=done T2=ready".
func (p *project) standings() string {
	p.t.Helper()
	var all []string
	for _, task := range p.status().Tasks {
		all = append(all, task.ID+"="+task.standing())
	}
	return strings.Join(all, " ")
}

// reaches waits until a task has a standing.
func (p *project) reaches(id, standing string) {
	p.t.Helper()
	p.await(id+" to be "+standing, func() bool { return p.task(id).standing() == standing })
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func contains(t *testing.T, what, got string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(got, phrase) {
			t.Errorf("%s lacks %q:\n%.5000s", what, phrase, got)
		}
	}
}

func lacks(t *testing.T, what, got string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(got, phrase) {
			t.Errorf("%s has %q:\n%.5000s", what, phrase, got)
		}
	}
}

// unconfined is for a test whose scripts play the user too, or reach for what the
// sandbox would keep from them, to show that ralph holds where there is none.
func (p *project) unconfined() { p.env["RALPH_SANDBOX"] = "false" }
