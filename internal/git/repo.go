package git

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// ErrNoRepository means that a folder is not in a git checkout.
var ErrNoRepository = errors.New("not inside a git repository")

// Repo is a repository, as seen from one of the user's checkouts.
type Repo struct {
	Checkout string // its top folder
	GitDir   string // the checkout's own
	Common   string // shared by all worktrees
	Inside   string // the pool's worktree that it was opened from, if any

	shell        shell
	reader       *batch
	recent       recent
	differ       *batch
	lastChanges  atomic.Pointer[comparison]
	saver        *batch
	mover        mover
	storers      map[store]*batch
	storing      sync.Mutex
	signs        func() bool
	precedent    atomic.Pointer[precedent]
	syncsIndex   func() bool // or may: core.fsync is set
	userExcludes func() string
	refusals     sync.Map // a landing's commit → its refusal
}

// Open finds the repository that holds dir. From inside one of ralph's own
// worktrees, it finds the checkout that the worktree serves.
func Open(dir string) (*Repo, error) {
	sh := shell{dir: dir, env: environment()}
	out, err := sh.line("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir")
	paths := strings.Split(out, "\n")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("git is not on the PATH; install git 2.38 or later")
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return nil, fmt.Errorf("%s is %w; run ralph in your project, or make one with: git init", dir, ErrNoRepository)
	case err != nil:
		return nil, err
	case len(paths) != 3:
		return nil, errors.New("this git is too old; install git 2.38 or later")
	}
	if served := servedBy(paths[0]); served != "" {
		r, err := Open(served)
		if err == nil {
			r.Inside = paths[0]
		}
		return r, err
	}
	sh.dir = paths[0]
	r := &Repo{Checkout: paths[0], GitDir: paths[1], Common: paths[2], shell: sh}
	r.reader = sh.batch("cat-file", "--batch-command", "-z")
	r.reader.warm()
	r.differ = sh.batch("diff-tree", "--stdin", "-r", "-z", "--no-renames", "--ignore-submodules=none")
	r.saver = sh.withConfig(durably...).batch("update-ref", "-z", "--stdin")
	r.storers = sh.storers()
	r.userExcludes = sync.OnceValue(r.readUserExcludes)
	r.signs = sync.OnceValue(func() bool {
		value, _ := sh.line("config", "--type=bool", "commit.gpgSign")
		return value == "true"
	})
	r.syncsIndex = sync.OnceValue(func() bool { return sh.run("config", "core.fsync") == nil })
	return r, nil
}

// Close ends the repository's long-lived git processes.
func (r *Repo) Close() {
	var closing sync.WaitGroup
	for _, b := range slices.AppendSeq([]*batch{r.reader, r.differ, r.saver}, maps.Values(r.storers)) {
		closing.Go(b.close)
	}
	r.mover.dismiss()
	closing.Wait()
}

// StateDir is where ralph keeps the journal and its locks.
func (r *Repo) StateDir() string { return filepath.Join(r.Common, "ralph") }

// Version returns git's version, with an error if it is too old.
func (r *Repo) Version() (string, error) {
	out, err := r.shell.line("version")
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

// Branch returns the checkout's branch, or "" on a detached HEAD.
// While the checkout is lent, that is the branch that it goes back to.
func (r *Repo) Branch() string {
	if l := r.loan(); l != nil {
		return l.Branch
	}
	return (&checkout{r.shell, r.GitDir}).branch()
}

// Changing reports whether a git command is writing to the checkout.
func (r *Repo) Changing() bool {
	return exists(filepath.Join(r.GitDir, "index.lock")) || exists(filepath.Join(r.GitDir, "HEAD.lock"))
}

const heads = "refs/heads/"

// Tip returns the commit that a branch is at, or "" if there is no such branch.
func (r *Repo) Tip(branch string) (string, error) {
	// A branch that has moved lately has a file of its own, which outranks packed-refs.
	loose, _ := os.ReadFile(filepath.Join(r.Common, heads, branch))
	if id, rest := cutID(string(loose)); id != "" && rest == "\n" {
		return id, nil
	}
	return r.Resolve(heads + branch)
}

// ValidBranch refuses a name that cannot be a branch's.
func (r *Repo) ValidBranch(name string) error {
	if name == "HEAD" || strings.HasPrefix(name, "-") || r.shell.run("check-ref-format", heads+name) != nil {
		return fmt.Errorf("%q cannot be the name of a branch; see: git help check-ref-format", name)
	}
	return nil
}

// CreateBranch makes a branch that does not exist yet.
func (r *Repo) CreateBranch(name, commit string) error {
	return r.shell.run("update-ref", "-m", "ralph: new branch", heads+name, commit, "")
}

// Contains reports whether commit is in the history of tip.
func (r *Repo) Contains(tip, commit string) bool {
	return tip == commit || r.shell.run("merge-base", "--is-ancestor", commit, tip) == nil
}

// LandedTasks reads the trailers in a branch's history, and returns the latest
// commit of each of a plan's tasks: "" if that has been undone. Tip may be a range.
func (r *Repo) LandedTasks(tip, plan string) (map[string]string, error) {
	commits, err := r.shell.fields("log", "-z", "--no-show-signature", "--fixed-strings", "--grep=Ralph-Plan: "+plan,
		"--format=%H%n%(trailers:key=Ralph-Task,key=Ralph-Undo,unfold)%(trailers:key=Ralph-Plan,valueonly)", tip, "--")
	landed := map[string]string{}
	for _, commit := range commits {
		f := strings.Split(commit, "\n")
		if len(f) < 3 || f[2] != plan {
			continue
		}
		key, task, _ := strings.Cut(f[1], ": ")
		if _, seen := landed[task]; !seen && key == "Ralph-Undo" {
			landed[task] = ""
		} else if !seen {
			landed[task] = f[0]
		}
	}
	return landed, err
}

// Refs returns the full names of the refs below prefix.
func (r *Repo) Refs(prefix string) ([]string, error) {
	out, err := r.shell.line("for-each-ref", "--format=%(refname)", prefix)
	return strings.Fields(out), err
}

// DeleteRefs deletes refs, all or none.
func (r *Repo) DeleteRefs(refs []string) error {
	if len(refs) == 0 {
		return nil
	}
	var script strings.Builder
	for _, ref := range refs {
		script.WriteString("delete " + ref + "\n")
	}
	return r.shell.withStdin([]byte(script.String())).run("update-ref", "--stdin")
}

// Remote returns where a branch is pushed, as git itself would choose.
func (r *Repo) Remote(branch string) (string, error) {
	for _, key := range []string{"branch." + branch + ".pushRemote", "remote.pushDefault", "branch." + branch + ".remote"} {
		if remote, _ := r.shell.line("config", key); remote != "" && remote != "." {
			return remote, nil
		}
	}
	if !r.HasRemote("origin") {
		return "", errors.New("there is no remote to push to; add one with: git remote add origin URL")
	}
	return "origin", nil
}

// HasRemote reports whether a remote is configured.
func (r *Repo) HasRemote(name string) bool { return r.shell.run("remote", "get-url", name) == nil }

// PushCommand returns the command that pushes a branch, and its environment.
// A push runs the user's hooks and can hang, so the caller runs it under a keeper.
func PushCommand(remote, branch string) (argv, env []string) {
	return []string{"git", "push", "--", remote, heads + branch + ":" + heads + branch}, []string{"GIT_TERMINAL_PROMPT=0"}
}
