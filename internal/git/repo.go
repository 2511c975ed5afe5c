package git

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"ralph/internal/text"
)

// ErrNoRepository means that a folder is not in a git checkout.
var ErrNoRepository = errors.New("not inside a git repository")

// Repo is a repository, as seen from one of the user's checkouts.
type Repo struct {
	*Objects
	Checkout string // its top folder
	Cmd      Cmd    // runs in Checkout
	Internals
	// Config returns git's settings as they were when it was first called.
	Config func() Config

	objectFormat                 string
	refLister, refs, durableRefs *Batch
}

var noRepository = text.Regexp(`(?m)^fatal: not a git repository`)

// Open finds the repository that holds dir.
func Open(dir string) (*Repo, error) {
	cmd := newCmd(dir)
	internals, more, err := locate(cmd, "--show-object-format")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("git is not on the PATH; install git 2.38 or later")
	case Says(err, noRepository):
		return nil, fmt.Errorf("%s is %w; run ralph in your project, or make one with: git init", dir, ErrNoRepository)
	case err != nil:
		return nil, err
	}
	cmd = cmd.In(more[0])
	config := sync.OnceValue(func() Config { return cmd.ReadConfig() })
	return &Repo{
		Objects: newObjects(cmd, internals.Packs, config), Checkout: more[0], Cmd: cmd, Internals: internals, Config: config,

		objectFormat: more[1],
		refLister:    newRefLister(cmd),
		refs:         NewBatch(cmd, "update-ref", "--no-deref", "-z", "--stdin"),
		durableRefs:  NewBatch(cmd.Durably(), "update-ref", "-z", "--stdin"),
	}, nil
}

// Close ends the repository's long-lived git processes.
func (r *Repo) Close() {
	var closing sync.WaitGroup
	for _, b := range []*Batch{r.reader, r.differ, r.blobs, r.trees, r.commits, r.refLister, r.refs, r.durableRefs} {
		closing.Go(b.Close)
	}
	closing.Wait()
}

// shortestLimit leaves git's own work time enough on a busy machine.
const shortestLimit = 10 * time.Second

// Limit sets how long one command may take.
func (r *Repo) Limit(d time.Duration) { r.Cmd.limit.Store(int64(max(d, shortestLimit))) }

// StateDir is where ralph keeps the journal and its locks.
func (r *Repo) StateDir() string { return filepath.Join(r.Common, "ralph") }

// Version returns git's version, with an error if it is too old.
func (r *Repo) Version() (string, error) {
	out, err := r.Cmd.Line("version")
	if err != nil {
		return "", err
	}
	version := strings.TrimPrefix(out, "git version ")
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || major < 2 || major == 2 && minor < 38 {
		return version, fmt.Errorf("git %s is too old to merge without a checkout; install git 2.38 or later", version)
	}
	return version, nil
}

// Ignores reports whether git would ignore a file at path, existing or not.
func (r *Repo) Ignores(path string) (bool, error) {
	// check-ignore takes no patterns, and refuses to be told so.
	err := r.Cmd.WithEnv("GIT_LITERAL_PATHSPECS=0").Run("check-ignore", "--quiet", "--", "./"+path)
	if ExitCode(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

// Exists reports whether anything is at path, a broken link included.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Within reports whether path is other, or is below it if other ends in a
// slash. That is how git lists a whole folder.
func Within(path, other string) bool {
	return path == other || strings.HasSuffix(other, "/") && strings.HasPrefix(path, other)
}

// AtOrBelow reports whether a path is another, or is in the folder of that name.
func AtOrBelow(path, other string) bool { return path == other || strings.HasPrefix(path, other+"/") }

// CommitFirst makes dir a repository, if it is none, and commits what is in it, less
// dependency folders and .env files, as the user.
func CommitFirst(dir, message string) error {
	cmd := newCmd(dir)
	if cmd.Run("rev-parse", "--git-dir") != nil {
		branch, _ := cmd.Line("config", "init.defaultBranch")
		if err := cmd.Run("init", "--quiet", "--initial-branch="+cmp.Or(branch, "main")); err != nil {
			return err
		}
	}
	r, err := Open(dir)
	if err != nil {
		return err
	}
	defer r.Close()
	if _, err := r.Identity(); err != nil {
		return err
	}
	files, err := r.Cmd.Fields("ls-files", "-z", "--others", "--exclude-standard",
		"-x", "node_modules/", "-x", ".venv/", "-x", "/target/", "-x", "__pycache__/", "-x", ".env*")
	if err == nil && len(files) > 0 {
		err = r.Cmd.WithFields(files).Run("add", "--pathspec-from-file=-", "--pathspec-file-nul")
	}
	if err != nil {
		return err
	}
	return r.Cmd.Run("commit", "--quiet", "--allow-empty", "--message", message)
}

// Init makes dir a repository with everything in it as its first commit, made
// by a local identity that owes nothing to the user's configuration.
func Init(dir, name, email, message string) error {
	cmd := newCmd(dir)
	for _, args := range [][]string{
		{"init", "--quiet", "--initial-branch=main"},
		{"config", "user.name", name},
		{"config", "user.email", email},
		{"config", "commit.gpgSign", "false"},
		{"config", "core.autocrlf", "false"},
		{"config", "core.excludesFile", os.DevNull},
		{"config", "core.hooksPath", os.DevNull},
		{"add", "--all", "--force"},
		{"commit", "--quiet", "--message", message},
	} {
		if err := cmd.Run(args...); err != nil {
			return err
		}
	}
	return nil
}
