package git

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// WriteBlob stores a file's contents as they are, and returns their id.
func (o *Objects) WriteBlob(data []byte) (string, error) { return o.write(o.blobs, data) }

// write gives hash-object, which takes only names of files, the same nameless one again and again.
func (o *Objects) write(b *Batch, data []byte) (id string, err error) {
	o.writing.Lock()
	defer o.writing.Unlock()
	if b.file == nil {
		if b.file, err = os.CreateTemp("", "ralph-object-"); err != nil {
			return "", err
		}
		_ = os.Remove(b.file.Name())
	}
	if id, err = b.store(data); err == nil && !o.isLoose(id) {
		// Git has found it in a pack. An old process trusts a pack that gc has deleted.
		b.Restart()
		id, err = b.store(data)
	}
	return id, err
}

func (b *Batch) store(data []byte) (id string, err error) {
	_, writeErr := b.file.WriteAt(data, 0)
	_, seekErr := b.file.Seek(0, io.SeekStart) // on macOS, git shares the offset
	if err := errors.Join(writeErr, seekErr, b.file.Truncate(int64(len(data)))); err != nil {
		return "", err
	}
	err = b.Ask("/dev/fd/3\n", func(out *bufio.Reader) (err error) {
		id, err = out.ReadString('\n')
		return err
	})
	return strings.TrimSpace(id), err
}

func (o *Objects) isLoose(id string) bool {
	return len(id) > 2 && Exists(filepath.Join(o.dir, id[:2], id[2:]))
}

// Has looks afresh, since a long-lived git still sees a pack that gc has deleted.
func (o *Objects) Has(id string) bool {
	return id != "" && (o.isLoose(id) || ExitCode(o.cmd.Run("cat-file", "-e", id)) != 1)
}
