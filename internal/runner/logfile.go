package runner

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// maxLog is about the most that a log holds. Of more, it keeps the start and the end.
const maxLog = 8 << 20

// A logFile ignores every error: work never fails for want of a log.
type logFile struct {
	file *os.File // nil if there is none
	size int64
}

func openLog(path string) (l logFile) {
	if path == "" {
		return l
	}
	dir := filepath.Dir(path)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) && os.MkdirAll(dir, 0o700) == nil {
		// The folder is in the user's checkout, where git clean may have taken it.
		_ = os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
	}
	l.file, _ = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if info, err := l.file.Stat(); err == nil {
		l.size = info.Size()
	}
	return l
}

func (l *logFile) write(data []byte) {
	l.size += int64(len(data))
	_, _ = l.file.Write(data)
}
