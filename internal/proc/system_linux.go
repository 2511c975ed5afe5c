package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"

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

func processes() []process {
	entries, _ := os.ReadDir("/proc")
	var table []process
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// It reads "pid (name) state parent ...", where the name may hold anything. Of a dead one it is empty.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if fields := strings.SplitN(string(stat[bytes.LastIndexByte(stat, ')')+1:]), " ", 4); len(fields) == 4 {
			if parent, err := strconv.Atoi(fields[2]); err == nil {
				table = append(table, process{pid: pid, parent: parent, zombie: fields[1] == "Z"})
			}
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
