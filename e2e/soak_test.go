//go:build soak && linux

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

var (
	soakTasks = flag.Int("tasks", 1000, "tasks in the soak's plan")
	soakKills = flag.Int("kills", 200, "times that the soak kills ralph")
	soakSeed  = flag.Uint64("seed", 1, "seed of the agent's faults and of the kills")
)

const (
	soakAttempts = 3
	soakCheck    = `test ! -e broken && ! grep -q '^[<=>]\{7\}' shared`
	// soakAgent leaves a line of its own in each turn, and then meets its fate.
	soakAgent = `
set -- $(cat "$SIDE/fates/$RALPH_TASK"); shift $((RALPH_ATTEMPT - 1))
mkdir -p work; echo "$RALPH_TURN" >>"work/$RALPH_TASK" && echo "$RALPH_TURN" >>"$SIDE/written"
rm -f broken
grep -q '^<<<<<<<' shared && echo "$RALPH_TURN" >shared
note "$1"
case $1 in
crash) exit 1 ;;
break) touch broken ;;
conflict) echo "$RALPH_TURN" >shared ;;
hang) setsid sleep 1000 & sleep 1000 ;;
limit) if mkdir "$SIDE/limited.$RALPH_TASK" 2>/dev/null; then
	echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":'$(($(date +%s) + 1))'}}'
	echo '{"type":"result","is_error":true,"api_error_status":429,"result":"Out of quota"}'
	exit 1
fi ;;
esac
echo '{"type":"result","subtype":"success","result":"Done"}'`
)

// soakFates is drawn from once for each attempt.
var soakFates = strings.Fields(strings.Repeat("pass ", 77) + strings.Repeat("conflict ", 10) +
	strings.Repeat("crash break ", 5) + "hang hang limit")

func TestSoak(t *testing.T) {
	// Orphans then stay below this process, where they can be counted.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(*soakSeed, 0))
	p := soakProject(t, random)
	moments := make([]int, *soakKills) // how many tasks have begun before each kill
	for i := range moments {
		moments[i] = random.IntN(*soakTasks * 9 / 10)
	}
	slices.Sort(moments)

	began, builds, kills, gits, stalls := time.Now(), 0, 0, 0, 0
	for over := false; !over; builds++ {
		before := p.tasksBegun()
		build := p.start("build", "--independent", "-j", "4",
			"--max-attempts", strconv.Itoa(soakAttempts), "--verify", soakCheck)
		if kills < len(moments) && build.lastsUntil(func() bool { return p.tasksBegun() >= moments[kills] }) {
			moment := time.Now().Add(time.Duration(random.IntN(600)) * time.Millisecond)
			if build.lastsUntil(func() bool { return time.Now().After(moment) }) {
				gits += build.killWithGit()
				kills++
			}
		}
		<-build.exited
		code := build.cmd.ProcessState.ExitCode()
		if code == -1 {
			continue
		}
		t.Logf("%v: exit %d after %d kills, with %d tasks begun",
			time.Since(began).Round(time.Second), code, kills, p.tasksBegun())
		over = !slices.ContainsFunc(p.status().Tasks, func(t task) bool { return t.State != "done" && t.State != "failed" })
		if stalls++; p.tasksBegun() > before {
			stalls = 0
		}
		// A limit or a streak of failures stops a build by design, and a user starts it again.
		byDesign := code == 4 || strings.Contains(words(build.output()), "in a row failed alike")
		if !over && (!byDesign || stalls > 20) {
			t.Fatalf("the build stopped with work left:\n%s", build.output())
		}
	}
	took := time.Since(began).Round(time.Second)

	equal(t, "kills", kills, *soakKills)
	p.await("every process to end", func() bool { return len(processesBelow(os.Getpid())) == 0 })
	landed := p.landedOnceOrFailed()
	p.everyCommitPasses()
	p.noTurnIsLost()
	equal(t, "git status", p.sh("git status --porcelain"), "")
	equal(t, "stale locks", p.sh("find .git -name '*.lock' ! -path '.git/ralph*' ! -path '.git/worktrees/*'"), "")
	p.sh("git fsck --no-dangling")
	fates := map[string]int{}
	for fate := range strings.FieldsSeq(p.notes()) {
		fates[fate]++
	}
	t.Logf("%v: %d landed, %d failed; %d builds, %d kills, %d git processes killed; %d workspaces; %d turns: %v",
		took, landed, *soakTasks-landed, builds, kills, gits, p.poolSize(), len(strings.Fields(p.turns())), fates)
}

func soakProject(t *testing.T, random *rand.Rand) *project {
	t.Helper()
	var plan strings.Builder
	fates := make([]string, *soakTasks)
	for i := range fates {
		fmt.Fprintf(&plan, "- [ ] T%d: Task %[1]d\n", i+1)
		for range soakAttempts {
			fates[i] += soakFates[random.IntN(len(soakFates))] + " "
		}
		if random.IntN(100) == 0 {
			fates[i] = strings.Repeat("break ", soakAttempts)
		}
	}
	p := newProject(t, files{
		"PLAN.md":            plan.String(),
		"shared":             "start\n",
		".ralph/config.toml": "idle_timeout = \"3s\"\n" + claudeFormat,
	})
	for i, fate := range fates {
		p.write(files{fmt.Sprintf("%s/fates/T%d", p.side, i+1): fate})
	}
	p.agent(soakAgent)
	return p
}

func (p *project) tasksBegun() int {
	begun := map[string]bool{}
	for turn := range strings.FieldsSeq(p.turns()) {
		id, _, _ := strings.Cut(turn, ".")
		begun[id] = true
	}
	return len(begun)
}

// lastsUntil reports whether ralph is still running when something happens.
func (r *process) lastsUntil(happened func() bool) bool {
	for !happened() {
		select {
		case <-r.exited:
			return false
		case <-time.After(20 * time.Millisecond):
		}
	}
	return true
}

// killWithGit kills ralph and every git below it, and counts the latter.
func (r *process) killWithGit() (gits int) {
	r.signal(syscall.SIGSTOP) // so that it starts no more, and reaps none: their ids stay theirs
	for pid, name := range processesBelow(r.cmd.Process.Pid) {
		if name == "git" && syscall.Kill(pid, syscall.SIGKILL) == nil {
			gits++
		}
	}
	r.signal(syscall.SIGKILL)
	return gits
}

// processesBelow returns the names of a process's live descendants, by id.
func processesBelow(root int) map[int]string {
	found := map[int]string{}
	for next := []int{root}; len(next) > 0; next = next[1:] {
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", next[0]))
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			for child := range strings.FieldsSeq(string(children)) {
				stat, _ := os.ReadFile("/proc/" + child + "/stat")
				if fields := strings.Fields(string(stat)); len(fields) > 2 && fields[2] != "Z" {
					pid, _ := strconv.Atoi(child)
					found[pid], next = strings.Trim(fields[1], "()"), append(next, pid)
				}
			}
		}
	}
	return found
}

func (p *project) landedOnceOrFailed() (landed int) {
	commits := map[string]int{}
	for id := range strings.FieldsSeq(p.sh("git log --format='%(trailers:key=Ralph-Task,valueonly)' main")) {
		commits[id]++
	}
	tasks := p.status().Tasks
	equal(p.t, "tasks", len(tasks), *soakTasks)
	for _, task := range tasks {
		switch {
		case task.State == "done" && commits[task.ID] == 1:
			landed++
		case task.State != "failed" || commits[task.ID] != 0 || task.Reason == "" || task.Attempts != soakAttempts:
			p.t.Errorf("landed %d times: %+v", commits[task.ID], task)
		}
	}
	return landed
}

func (p *project) everyCommitPasses() {
	equal(p.t, "commits that fail the check", p.sh(`git clone -q . "$SIDE/clone"; cd "$SIDE/clone"
		for commit in $(git rev-list --reverse main); do git checkout -q $commit; `+soakCheck+` || echo $commit; done`), "")
}

// noTurnIsLost requires each turn's line on the branch, or under refs/ralph/.
func (p *project) noTurnIsLost() {
	equal(p.t, "turns whose work is lost", p.sh(`
		git log -p --format= main --glob=refs/ralph -- work | sed -n 's/^+//p' | sort -u >"$SIDE/kept"
		sort -u "$SIDE/written" | comm -23 - "$SIDE/kept"`), "")
}
