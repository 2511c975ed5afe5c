package rig

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// nobody is mapped onto the real user: not root, which claude refuses to be,
	// yet the owner of the same files and caches. Every system knows its name.
	nobody = 65534

	exitNoNamespaces = 77

	// exitGrace is how long processes may take to end after the test has.
	exitGrace = 8 * time.Second
)

func runInNamespaces(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNET | unix.CLONE_NEWPID | unix.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: nobody, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: nobody, HostID: os.Getgid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_NET_ADMIN, unix.CAP_SYS_ADMIN},
		Setsid:      true,
		Pdeathsig:   syscall.SIGKILL,
	}
	// Pdeathsig follows the thread that started the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("%w (%w)", errNoNamespaces, err)
	}
	err := cmd.Wait()
	if cmd.ProcessState.ExitCode() == exitNoNamespaces {
		return errNoNamespaces
	}
	return err
}

// runInit is process 1 of the new namespaces. It runs the test and reaps orphans;
// when it exits, the kernel kills whatever is left.
func runInit() int {
	// Capabilities belong to a thread, so drop them on the one that starts the test.
	runtime.LockOSThread()
	if err := errors.Join(mountProc(), raiseLoopback(), dropCapabilities()); err != nil {
		fmt.Println("rig:", err)
		return exitNoNamespaces
	}
	body := exec.Command(os.Args[0], os.Args[1:]...)
	body.Env = append(body.Environ(), stageVar+"="+stageBody)
	body.Stdout, body.Stderr = os.Stdout, os.Stderr
	if err := body.Start(); err != nil {
		fmt.Println("rig:", err)
		return 1
	}

	result, allGone := make(chan int, 1), make(chan struct{})
	go reap(body.Process.Pid, result, allGone)
	code := <-result
	select {
	case <-allGone:
		return code
	case <-time.After(exitGrace):
		listLeftovers()
		return 1
	}
}

func reap(body int, result chan<- int, allGone chan<- struct{}) {
	defer close(allGone)
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, unix.ECHILD):
			return
		case pid == body && status.Signaled():
			result <- 128 + int(status.Signal())
		case pid == body:
			result <- status.ExitStatus()
		}
	}
}

func listLeftovers() {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if argv, _ := os.ReadFile(file); len(argv) > 0 && file != "/proc/1/cmdline" {
			fmt.Printf("rig: process left behind: %.200s\n", strings.ReplaceAll(string(argv), "\x00", " "))
		}
	}
}

func mountProc() error {
	return os.NewSyscallError("mount /proc",
		unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""))
}

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socket", err)
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return os.NewSyscallError("raise loopback", unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request))
}

func dropCapabilities() error {
	var none [2]unix.CapUserData
	return os.NewSyscallError("capset",
		unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]))
}
