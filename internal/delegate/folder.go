package delegate

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"ralph/internal/mask"
	"ralph/internal/private"
	"ralph/internal/text"
)

const (
	projectsDir = "workspaces"
	folderName  = ".delegation"
)

// Folder holds one project's requests and answers.
//
// Whoever waits for an answer holds an flock on the request, so the kernel knows
// which requests are live, after a crash too.
type Folder struct {
	Top     string // the checkout
	Project string // one element of a path
}

// Dir is its path from the top of the checkout.
func (f Folder) Dir() string { return filepath.Join(projectsDir, f.Project, folderName) }

func (f Folder) requestFile(id string) string  { return filepath.Join(f.Dir(), "request_"+id+".json") }
func (f Folder) responseFile(id string) string { return filepath.Join(f.Dir(), "response_"+id+".json") }
func (f Folder) abs(name string) string        { return filepath.Join(f.Top, name) }

// folders returns the folder of each project that has one.
func folders(top string) (all []Folder) {
	projects, _ := os.ReadDir(filepath.Join(top, projectsDir)) // most checkouts have none
	for _, project := range projects {
		if f := (Folder{top, project.Name()}); f.exists() {
			all = append(all, f)
		}
	}
	return all
}

// exists, like create, follows no link that leads out of the checkout.
func (f Folder) exists() bool {
	top, err := os.OpenRoot(f.Top)
	if err != nil {
		return false
	}
	defer top.Close()
	info, err := top.Stat(f.Dir())
	return err == nil && info.IsDir()
}

// create makes the folder, which ignores itself.
func (f Folder) create() error {
	top, err := os.OpenRoot(f.Top)
	if err != nil {
		return err
	}
	defer top.Close()
	ignore := filepath.Join(f.Dir(), ".gitignore")
	if err = top.MkdirAll(filepath.Dir(f.Dir()), 0o777); err == nil {
		err = top.MkdirAll(f.Dir(), 0o700)
	}
	if err == nil {
		if !f.isShared() {
			private.Tree(f.abs(f.Dir()))
		}
		if data, _ := top.ReadFile(ignore); len(data) == 0 {
			err = top.WriteFile(ignore, []byte("*\n"), 0o600)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot make the folder %s for requests: %w; move what is in its way", f.Dir(), err)
	}
	return nil
}

// isShared reports whether the user has opened the folder to a group, for an operator who is another user.
// It goes by the setgid bit, which no umask gives.
func (f Folder) isShared() bool {
	const shared = fs.ModeSetgid | 0o070
	info, err := os.Stat(f.abs(f.Dir()))
	return err == nil && info.Mode()&shared == shared
}

// publish makes a file appear whole, and returns it locked.
func (f Folder) publish(name string, data []byte) (*os.File, error) {
	file, err := os.CreateTemp(f.abs(f.Dir()), "."+filepath.Base(name)+".*")
	if err != nil {
		return nil, err
	}
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_EX) // where there are no locks, every file counts as held
	if _, err = file.Write(mask.JSON(data)); err == nil {
		if f.isShared() {
			_ = file.Chmod(0o640) // some file systems have no modes
		}
		err = os.Rename(file.Name(), f.abs(name))
	}
	if err != nil {
		return nil, errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	return file, nil
}

// open does not follow a link, or wait at a FIFO, that someone has left here.
func (f Folder) open(name string) (*os.File, error) {
	return os.OpenFile(f.abs(name), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
}

func (f Folder) read(name string) ([]byte, error) {
	file, err := f.open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readMessage(file)
}

// answer returns a request's answer, and the content of its file.
func (f Folder) answer(id string) (answer Answer, data []byte, err error) {
	if data, err = f.read(f.responseFile(id)); err == nil {
		answer, err = parseAnswer(data)
	}
	return answer, data, err
}

func (f Folder) has(name string) bool {
	_, err := os.Lstat(f.abs(name))
	return !errors.Is(err, fs.ErrNotExist)
}

// locked reports whether a live process holds a lock that excludes this kind.
func (f Folder) locked(name string, kind int) bool {
	file, err := f.open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	return syscall.Flock(int(file.Fd()), kind|syscall.LOCK_NB) != nil
}

func (f Folder) awaited(id string) bool { return f.locked(f.requestFile(id), syscall.LOCK_SH) }

// Attend tells those who wait for requests that this process may make some,
// until it closes the result or dies.
func (f Folder) Attend() (io.Closer, error) {
	if err := f.create(); err != nil {
		return nil, err
	}
	dir, err := os.Open(f.abs(f.Dir()))
	if err == nil {
		_ = syscall.Flock(int(dir.Fd()), syscall.LOCK_SH)
	}
	return dir, err
}

// Attended reports whether any process attends a folder of the checkout.
func Attended(top string) bool {
	return slices.ContainsFunc(folders(top), func(f Folder) bool { return f.locked(f.Dir(), syscall.LOCK_EX) })
}

// fileName matches a request, an answer, or the draft of one.
var fileName = text.Regexp(`^\.?(?:request|response)_([\w-]+)\.json(?:\.\d+)?$`)

// files returns the folder's files by their request's id.
func (f Folder) files() map[string][]string {
	byID := map[string][]string{}
	entries, _ := os.ReadDir(f.abs(f.Dir()))
	for _, entry := range entries {
		if match := fileName().FindStringSubmatch(entry.Name()); match != nil {
			byID[match[1]] = append(byID[match[1]], filepath.Join(f.Dir(), entry.Name()))
		}
	}
	return byID
}

// Sweep removes the files that no process waits on, apart from those of the
// requests that wanted says a later run will pick up.
func (f Folder) Sweep(wanted func(id string) bool) {
	if !f.exists() {
		return
	}
	held := func(name string) bool { return f.locked(name, syscall.LOCK_SH) }
	for id, names := range f.files() {
		if !slices.ContainsFunc(names, held) && !f.awaited(id) && !wanted(id) {
			for _, name := range names {
				_ = os.Remove(f.abs(name)) // what stays is tried again by the next run
			}
		}
	}
}
