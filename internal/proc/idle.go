package proc

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"
)

// idleLimit is how long a keeper with nothing to keep waits for another program.
// Starting one costs more than any git command, and steps come in quick succession.
const idleLimit = 250 * time.Millisecond

// A keeper is the starter's handle on one.
type keeper struct {
	cmd     *exec.Cmd
	control *os.File // takes each program's files; its end stops the keeper
	expiry  *time.Timer
}

var standby struct {
	sync.Mutex
	idle    []*keeper
	leaving sync.WaitGroup
}

// sendToKeeper hands a program's files to an idle keeper, or else to a new one.
func sendToKeeper(files []*os.File) (k *keeper, err error) {
	for k = takeIdle(nil); k != nil; k = takeIdle(nil) {
		if k.send(files) == nil {
			return k, nil
		}
		k.stop() // someone killed it
	}
	if k, err = startKeeper(); err == nil {
		if err = k.send(files); err != nil {
			k.stop()
		}
	}
	return k, err
}

// takeIdle returns the given keeper if it is still idle, or with nil the latest to be.
func takeIdle(k *keeper) *keeper {
	standby.Lock()
	defer standby.Unlock()
	at := len(standby.idle) - 1
	if k != nil {
		at = slices.Index(standby.idle, k)
	}
	if at < 0 {
		return nil
	}
	k = standby.idle[at]
	standby.idle = slices.Delete(standby.idle, at, at+1)
	if k.expiry.Stop() {
		standby.leaving.Done()
	}
	return k
}

func (k *keeper) keepIdle() {
	standby.Lock()
	defer standby.Unlock()
	standby.idle = append(standby.idle, k)
	standby.leaving.Add(1)
	k.expiry = time.AfterFunc(idleLimit, func() {
		defer standby.leaving.Done()
		if takeIdle(k) != nil {
			k.stop()
		}
	})
}

// Dismiss returns once the idle keepers are gone. Call it before exiting.
func Dismiss() {
	var leaving sync.WaitGroup
	for k := takeIdle(nil); k != nil; k = takeIdle(nil) {
		leaving.Go(k.stop)
	}
	leaving.Wait()
	standby.leaving.Wait()
}

func (k *keeper) stop() {
	_ = k.control.Close()
	_ = k.cmd.Wait() // its ProcessState tells how it ended
}

func startKeeper() (*keeper, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	syscall.ForkLock.RLock() // macOS cannot make a socket that is closed on exec in one call
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	theirs := os.NewFile(uintptr(pair[1]), "control")
	defer theirs.Close()
	k := &keeper{control: os.NewFile(uintptr(pair[0]), "control"), cmd: &exec.Cmd{
		Path: self, Args: []string{keeperName}, ExtraFiles: []*os.File{theirs},
		// Out of reach of the terminal's Ctrl-C and of a kill of our group.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}}
	if err := k.cmd.Start(); err != nil {
		return nil, errors.Join(err, k.control.Close())
	}
	return k, nil
}

// send passes open files, with a byte for each place that says if it has one.
func (k *keeper) send(files []*os.File) error {
	defer runtime.KeepAlive(files)
	present, fds := make([]byte, len(files)), []int{}
	for i, f := range files {
		if f != nil {
			present[i], fds = 1, append(fds, int(f.Fd()))
		}
	}
	return syscall.Sendmsg(int(k.control.Fd()), present, syscall.UnixRights(fds...), nil, 0)
}

// receive is the other end of send. It returns nil once the keeper is told to stop.
func receive() []*os.File {
	present, rights := make([]byte, fileCount), make([]byte, syscall.CmsgSpace(4*fileCount))
	n, size, err := 0, 0, error(syscall.EINTR)
	for errors.Is(err, syscall.EINTR) {
		n, size, _, _, err = syscall.Recvmsg(controlFD, present, rights, 0)
	}
	if err != nil || n != fileCount {
		return nil
	}
	messages, err := syscall.ParseSocketControlMessage(rights[:size])
	if err != nil || len(messages) != 1 {
		return nil
	}
	fds, _ := syscall.ParseUnixRights(&messages[0])
	files := make([]*os.File, fileCount)
	for i := range files {
		if present[i] == 1 && len(fds) > 0 {
			syscall.CloseOnExec(fds[0])
			files[i], fds = os.NewFile(uintptr(fds[0]), "inherited"), fds[1:]
		}
	}
	return files
}
