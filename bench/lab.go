package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// tools are all that a measured program finds on its PATH, so it finds no real agent.
var tools = strings.Fields("sh git cat cp grep head mkdir mv sleep tr which yes")

// lab is a scratch folder that holds the binary, and every project.
type lab struct {
	dir, ralph string
	rounds     int
	withPeer   bool
	shapes     []shape // of the part large
}

func newLab(binary string, rounds int, withPeer bool) *lab {
	l := &lab{dir: must(os.MkdirTemp("", "ralph-bench-")), rounds: rounds, withPeer: withPeer}
	l.ralph = must(filepath.Abs(cmp.Or(binary, l.bin("ralph"))))
	check(os.Mkdir(l.bin(""), 0o777))
	for _, tool := range tools {
		check(os.Symlink(must(exec.LookPath(tool)), l.bin(tool)))
	}
	if binary == "" {
		l.compile("ralph")
	}
	return l
}

func (l *lab) bin(name string) string { return filepath.Join(l.dir, "bin", name) }

// compile builds one of this module's commands as it is released.
func (l *lab) compile(name string) {
	build := exec.Command("go", "build", "-o", l.bin(name), "ralph/cmd/"+name)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	output(build)
}

func (l *lab) close() { check(os.RemoveAll(l.dir)) }

// project is a repository with a home of its own.
type project struct {
	*lab
	home, repo string
}

const (
	gitConfig   = "[user]\nname = Bench\nemail = bench@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
	ralphConfig = "agent = 'script'\n[agents.script]\ncommand = ['sh', '%s/agent.sh']\n"
)

// project makes a repository of so many files, whose agent is a shell script.
func (l *lab) project(files int, plan, agent string) *project {
	p := &project{lab: l, home: must(os.MkdirTemp(l.dir, "home-"))}
	p.repo = filepath.Join(p.home, "repo")
	p.write("../.gitconfig", gitConfig)
	p.write("../agent.sh", agent)
	p.write(".ralph/config.toml", fmt.Sprintf(ralphConfig, p.home))
	p.write("PLAN.md", plan)
	for i := range files {
		p.write(fmt.Sprintf("src/%d/%d.txt", i/100, i), strings.Repeat(fmt.Sprintln("a line of file", i), 20))
	}
	p.git("init")
	p.commit()
	p.git("repack", "-ad") // as a clone would be
	settle()
	return p
}

func (p *project) write(name, content string) {
	file := filepath.Join(p.repo, name)
	check(os.MkdirAll(filepath.Dir(file), 0o777))
	check(os.WriteFile(file, []byte(content), 0o777))
}

func (p *project) commit() {
	p.git("add", "--all")
	p.git("commit", "-m", "Set the scene")
}

// settle keeps a timing from paying for the writes that set it up.
func settle() { syscall.Sync() }

func (p *project) remove() { check(os.RemoveAll(p.home)) }

// command runs in the repository, with an environment built from nothing.
func (p *project) command(program string, args ...string) *exec.Cmd {
	if !filepath.IsAbs(program) {
		program = p.bin(program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = p.repo, []string{"HOME=" + p.home, "PATH=" + p.bin(""), "GIT_CONFIG_NOSYSTEM=1"}
	return cmd
}

func (p *project) git(args ...string) string { return output(p.command("git", args...)) }

func (p *project) build(args ...string) *exec.Cmd {
	return p.command(p.ralph, append([]string{"build", "--headless"}, args...)...)
}

// landed counts the files on the branch that agents wrote.
func (p *project) landed() int {
	return strings.Count(p.git("ls-tree", "--name-only", "main")+"\n", ".work\n")
}

func (p *project) requireLanded(want int) {
	if got := p.landed(); got != want {
		panic(fmt.Sprintf("the work of %d tasks is on the branch, not of %d", got, want))
	}
}

// doTask is the line with which a scripted agent does its task.
const doTask = `echo done >"$RALPH_TASK.work"` + "\n"

// rewriteFile is doTask for a repository that does not grow.
const rewriteFile = `echo "$RALPH_TASK" >all.work` + "\n"

// planOf lists tasks by their ids.
func planOf(ids []string) string {
	var plan strings.Builder
	for _, id := range ids {
		fmt.Fprintf(&plan, "- [ ] %s: Write %[1]s.work\n", id)
	}
	return plan.String()
}

func numbered(n int) (ids []string) {
	for i := range n {
		ids = append(ids, fmt.Sprint("T", i+1))
	}
	return ids
}

func output(cmd *exec.Cmd) string {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		panic(fmt.Sprintf("%s: %v\n%s%s", cmd, err, out, &stderr))
	}
	return strings.TrimSpace(string(out))
}

func timed(do func()) time.Duration {
	began := time.Now()
	do()
	return time.Since(began)
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

func ratio(a, b time.Duration) string { return fmt.Sprintf("%.2f×", float64(a)/float64(b)) }

func seconds(d time.Duration) string { return fmt.Sprintf("%.1f s", d.Seconds()) }

func millis(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
