package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// memory measures ralph and its keepers together, and never the agent.
func memory(l *lab) {
	if runtime.GOOS != "linux" {
		fmt.Println("not measured: this part reads Linux's /proc")
		return
	}
	const manyLines = `yes 'a line of output from a talkative agent' | head -c 200000000`
	rows := []string{
		fmt.Sprintf("peak memory, 200 MB in one line\t%s", l.flood(`head -c 200000000 /dev/zero | tr '\0' x`)),
		fmt.Sprintf("peak memory, 200 MB in many lines\t%s", l.flood(manyLines)),
		fmt.Sprintf("private memory for each of 64 turns at once\t%.1f MB", l.crowd(64)),
	}
	table(append(rows, l.waiting()...)...)
}

// flood adds up the processes' high-water marks. The pages that they share, such as the binary's, count once.
func (l *lab) flood(script string) (figures string) {
	l.hold(1, script+"\n", func(ralph string) {
		all := own(ralph)
		peaks := sumOver(all, "status", "VmHWM")
		shared := sumOver(all, "smaps_rollup", "Rss") - sumOver(all, "smaps_rollup", "Pss")
		figures = fmt.Sprintf("%.0f MB\tralph alone %.0f MB\twith shared pages in each process %.0f MB",
			(peaks-shared)/1024, sumOver(all[:1], "status", "VmHWM")/1024, peaks/1024)
	})
	return figures
}

func (l *lab) crowd(turns int) (megabytes float64) {
	l.hold(turns, "", func(ralph string) {
		megabytes = sumOver(own(ralph), "smaps_rollup", "Private_Dirty", "Private_Clean") / 1024 / float64(turns)
	})
	return megabytes
}

// hold calls measure while so many agents, having run the script, all wait.
func (l *lab) hold(turns int, script string, measure func(ralph string)) {
	const wait = `: >"$HOME/.cache/$RALPH_TASK.held"; until [ -e "$HOME/go" ]; do sleep 0.5; done` + "\n"
	p := l.project(10, planOf(numbered(turns)), script+wait+doTask)
	defer p.remove()
	build := p.build("--no-verify", "--independent", "-j", strconv.Itoa(turns))
	check(build.Start())
	await("every agent to start", func() bool { return len(must(filepath.Glob(p.home+"/.cache/*.held"))) == turns })
	measure(strconv.Itoa(build.Process.Pid))
	p.write("../go", "")
	check(build.Wait())
	p.requireLanded(turns)
}

func (l *lab) waiting() []string {
	const spell = 10 * time.Second
	p := l.project(10, "- [ ] T1: Wait\n  - gate: approval\n", doTask)
	defer p.remove()
	build := p.build("--no-verify", "--wait")
	check(build.Start())
	blocked := func() bool { return strings.Contains(output(p.command(l.ralph, "status")), "BLOCKED(approval)") }
	await("the build to wait", blocked)
	time.Sleep(time.Second) // for its last step
	ralph := strconv.Itoa(build.Process.Pid)
	before := onCPU(ralph)
	time.Sleep(spell)
	used := onCPU(ralph) - before
	output(p.command(l.ralph, "approve", "T1"))
	check(build.Wait())
	return []string{fmt.Sprintf("CPU used in %s of waiting\t%s", spell, millis(used))}
}

func await(what string, happened func() bool) {
	for deadline := time.Now().Add(2 * time.Minute); !happened(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			panic("gave up waiting for " + what)
		}
	}
}

// own lists ralph and its children: the keepers, and the gits that it keeps running.
func own(ralph string) []string {
	pids := []string{ralph}
	for _, file := range must(filepath.Glob("/proc/[0-9]*/stat")) {
		stat, _ := os.ReadFile(file) // it may have gone
		afterName := string(stat[strings.LastIndex(string(stat), ")")+1:])
		if fields := strings.Fields(afterName); len(fields) > 1 && fields[1] == ralph {
			pids = append(pids, filepath.Base(filepath.Dir(file)))
		}
	}
	return pids
}

// sumOver adds up lines like "VmHWM: 12 kB" in a file of each process.
func sumOver(pids []string, file string, keys ...string) (kilobytes float64) {
	for _, pid := range pids {
		data, _ := os.ReadFile(filepath.Join("/proc", pid, file))
		for _, key := range keys {
			if _, rest, found := strings.Cut(string(data), "\n"+key+":"); found {
				kilobytes += must(strconv.ParseFloat(strings.Fields(rest)[0], 64))
			}
		}
	}
	return kilobytes
}

func onCPU(ralph string) (total time.Duration) {
	for _, pid := range own(ralph) {
		for _, file := range must(filepath.Glob("/proc/" + pid + "/task/*/schedstat")) {
			total += time.Duration(must(strconv.Atoi(strings.Fields(string(must(os.ReadFile(file))))[0])))
		}
	}
	return total
}
