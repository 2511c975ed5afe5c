package e2e

import (
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

func TestSandboxIsRefusedWithoutLandlock(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One").configured("sandbox = true"))
	cmd := p.command("build", "--verify", "true")

	// To this thread and its children, the kernel is one that was built without
	// Landlock. The thread ends with the test.
	runtime.LockOSThread()
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the call's number
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_LANDLOCK_CREATE_RULESET, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		t.Fatal(err)
	}
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER,
		uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		t.Fatal(errno)
	}

	p.startCommand(cmd).exits(2).says("needs Linux 6.2 or later with Landlock", `set sandbox = "auto"`)

	equal(t, "turns", p.turns(), "")

	p.env["RALPH_SANDBOX"] = "auto"
	p.ralph(0, "build", "--verify", "true").says("sandbox off: the sandbox needs Linux 6.2")
}
