package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const adoptsOrphans = true

func adoptOrphans() error {
	return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
}

// executable names the running binary even after its file was replaced.
func executable() (string, error) {
	return "/proc/self/exe", nil
}

func programAttr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// tick is the unit of times in /proc, on every architecture that Go supports.
const tick = 10 * time.Millisecond

func processes() []process {
	entries, _ := os.ReadDir("/proc")
	var uptime unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime)
	boot := time.Now().Add(-time.Duration(uptime.Nano()))
	var table []process
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// It reads "pid (name) state parent ...", where the name may hold anything. Of a dead one it is empty.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		fields := strings.SplitN(string(stat[bytes.LastIndexByte(stat, ')')+1:]), " ", 22)
		field := func(number int) int { // as proc(5) counts them
			n, _ := strconv.Atoi(fields[number-2])
			return n
		}
		if len(fields) == 22 {
			table = append(table, process{
				pid: pid, parent: field(4), zombie: fields[1] == "Z",
				started: boot.Add(time.Duration(field(22)) * tick),
				cpu:     time.Duration(field(14)+field(15)+field(16)+field(17)) * tick,
			})
		}
	}
	return table
}

// environment returns what a process started with, or nil if it is not this user's.
func environment(pid int) []string {
	path := "/proc/" + strconv.Itoa(pid) + "/environ"
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil || int(stat.Uid) != os.Geteuid() {
		return nil
	}
	data, _ := os.ReadFile(path)
	return strings.Split(string(data), "\x00")
}
