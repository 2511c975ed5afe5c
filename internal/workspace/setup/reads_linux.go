package setup

import (
	"bytes"
	"encoding/binary"
	"os"
	"path"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// watchReads notes which files in the folders are opened, and which of the
// folders are listed, until stop is called. A folder's name ends in a slash.
func watchReads(top string, folders []string) (stop func() (read map[string]bool, complete bool)) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return func() (map[string]bool, bool) { return nil, false }
	}
	events, watched, complete := os.NewFile(uintptr(fd), "inotify"), map[int]string{}, true
	for _, folder := range folders {
		id, err := unix.InotifyAddWatch(fd, filepath.Join(top, folder), unix.IN_OPEN|unix.IN_ONLYDIR)
		watched[id], complete = folder, complete && (err == nil || err == unix.ENOENT)
	}
	read, buffer, done := map[string]bool{}, make([]byte, 1<<20), make(chan struct{})
	take := func(data []byte) {
		for len(data) > 0 {
			var e unix.InotifyEvent
			size, _ := binary.Decode(data, binary.NativeEndian, &e)
			name := string(bytes.TrimRight(data[size:size+int(e.Len)], "\x00"))
			if data = data[size+int(e.Len):]; e.Mask&unix.IN_Q_OVERFLOW != 0 {
				complete = false
			} else if e.Mask&unix.IN_ISDIR == 0 {
				read[path.Join(watched[int(e.Wd)], name)] = true
			} else if name == "" {
				read[watched[int(e.Wd)]+"/"] = true
			}
		}
	}
	go func() {
		defer close(done)
		for n, err := events.Read(buffer); err == nil; n, err = events.Read(buffer) {
			take(buffer[:n])
		}
		for n, err := unix.Read(fd, buffer); err == nil; n, err = unix.Read(fd, buffer) {
			take(buffer[:n])
		}
	}()
	return func() (map[string]bool, bool) {
		defer events.Close()
		_ = events.SetReadDeadline(time.Now())
		<-done
		return read, complete
	}
}
