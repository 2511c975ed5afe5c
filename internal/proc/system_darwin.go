package proc

import (
	"encoding/binary"
	"os"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// macOS has neither subreapers nor a parent-death signal. The keeper kills the
// program's group, the descendants that it can still trace and whatever carries
// the turn's mark. Two cases remain:
//
//   - A process survives if it has left the group, has lost its parent and shows
//     no RALPH_TURN. The system may hide the environment of its own programs.
//   - If the keeper and ralph are both killed, the program runs until the next
//     Sweep.
const adoptsOrphans = false

const zombieState = 5 // SZOMB in <sys/proc.h>

func adoptOrphans() error {
	return nil
}

func executable() (string, error) {
	return os.Executable()
}

func programAttr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}

// processes lists only this user's processes.
func processes() []process {
	rows, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Geteuid())
	table := make([]process, len(rows))
	for i := range rows {
		row := &rows[i]
		table[i] = process{
			pid: int(row.Proc.P_pid), parent: int(row.Eproc.Ppid), zombie: row.Proc.P_stat == zombieState,
			started: time.Unix(row.Proc.P_starttime.Unix()),
		}
	}
	return table
}

// environment returns what a process started with. The kernel gives argc, the
// program's path, padding, the arguments and then the environment.
func environment(pid int) []string {
	data, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(data) < 4 {
		return nil
	}
	argc := int(binary.NativeEndian.Uint32(data))
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[min(argc, len(words)):]
}
