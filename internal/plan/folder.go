package plan

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"

	"ralph/internal/plan/textfile"
)

// The last folder to be read from each place. A build reads its plan a dozen times for each task.
var onDisk, inGit textfile.Folder

// ReadFolder returns the bytes that stand for a plan with a file for each task.
func ReadFolder(files fs.FS, dir string) ([]byte, error) { return inGit.Join(files, dir) }

func isFolder(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.IsDir()
}

// Files returns the contents of a plan's files by their paths: its own, unless it is a folder.
func Files(path string, data []byte) map[string][]byte {
	parts, ok := textfile.SplitFolder(data)
	if !ok {
		return map[string][]byte{path: data}
	}
	files := make(map[string][]byte, len(parts))
	for _, part := range parts {
		files[filepath.Join(path, part.Name)] = part.Data
	}
	return files
}

// Changed is Files for those that two versions of a plan both have, and in which they differ.
func Changed(path string, before, after []byte) map[string][]byte {
	old, files := Files(path, before), Files(path, after)
	for name, data := range files {
		if was, had := old[name]; !had || bytes.Equal(was, data) {
			delete(files, name)
		}
	}
	return files
}
