package control_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ralph/internal/control"
	"ralph/internal/proc"
	"ralph/internal/status"
)

func TestMain(m *testing.M) {
	proc.Main() // the test binary is the keeper of its own turns
	state, err := os.MkdirTemp("", "ralph-state-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(state) }()
	// The PATH has only these, so that no real agent can be found.
	for tool := range strings.FieldsSeq("sh git cat chmod echo find ln ls mkdir mv rm xargs") {
		path, err := exec.LookPath(tool)
		if err = cmp.Or(err, os.Symlink(path, filepath.Join(state, tool))); err != nil {
			panic(err)
		}
	}
	temp := os.TempDir()
	os.Clearenv()
	for name, value := range map[string]string{
		"PATH": state, "HOME": state, "TMPDIR": temp,
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "XDG_CONFIG_HOME": state, "XDG_STATE_HOME": state,
		"GIT_AUTHOR_NAME": "Test", "GIT_AUTHOR_EMAIL": "test@example.com",
		"GIT_COMMITTER_NAME": "Test", "GIT_COMMITTER_EMAIL": "test@example.com",
	} {
		_ = os.Setenv(name, value)
	}
	// Repeatable and quick, unless the command line asks for another run.
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "12")
	m.Run()
}

// A reversal is control.Undo or control.Redo.
type reversal func(context.Context, *status.Reader) (string, error)

// userRepo is a user's repository, for a plain test or a property.
type userRepo struct {
	*status.Reader
	t        rapid.TB
	top, dir string
}

func newCheckout(t rapid.TB, top, script string) *userRepo {
	c := &userRepo{t: t, top: top, dir: filepath.Join(top, "repo")}
	c.must(os.Mkdir(c.dir, 0o755))
	c.sh("git init -q -b main; " + script + "; git add -A; git commit -q --allow-empty -m Start")
	c.restart()
	return c
}

func (c *userRepo) restart() {
	var err error
	if c.Reader != nil {
		c.must(c.Close())
	}
	c.Reader, err = status.Open(c.dir)
	c.must(err)
}

func (c *userRepo) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *userRepo) sh(script string) string {
	c.t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Stderr = c.dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		c.t.Fatalf("%s: %v\n%s", script, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// propose has an agent change a copy of the user's files, and returns its work.
func (c *userRepo) propose(change func(dir string)) (base, work string) {
	base, err := c.Checkout.Uncommitted()
	c.must(err)
	workspace, err := os.MkdirTemp(c.top, "workspace")
	c.must(err)
	there := fmt.Sprintf(`export GIT_DIR="$PWD/.git" GIT_WORK_TREE=%q GIT_INDEX_FILE=%[1]q.index; cd %[1]q; `, workspace)
	c.sh(there + "git read-tree -u --reset " + base)
	change(workspace)
	work, err = c.Repo.ScratchCommit(c.sh(there+"git add -A; git write-tree"), base, "Work")
	c.must(err)
	return base, work
}

func (c *userRepo) apply(title, script string) {
	c.t.Helper()
	base, work := c.propose(func(dir string) { c.sh(fmt.Sprintf("cd %q; %s", dir, script)) })
	c.must(control.Apply(c.Project, title, base, work))
}

// files describes every byte and permission in the checkout, and the index.
func (c *userRepo) files() string {
	var all strings.Builder
	c.must(filepath.WalkDir(c.dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		} else if d.Name() == ".git" {
			return fs.SkipDir
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		data, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			raw, _ := os.ReadFile(path)
			data = string(raw)
		}
		fmt.Fprintf(&all, "%q %v %q\n", strings.TrimPrefix(path, c.dir), info.Mode(), data)
		return nil
	}))
	index, _ := os.ReadFile(filepath.Join(c.dir, ".git", "index"))
	return fmt.Sprintf("%sindex %x", &all, index)
}

func (c *userRepo) holds(when, want string) {
	c.t.Helper()
	if got := c.files(); got != want {
		c.t.Fatalf("%s the files are:\n%s\nwant:\n%s", when, got, want)
	}
}

var (
	somePath = rapid.SampledFrom([]string{
		"a", "a/x", "a/b", "a/b/c.txt", "d.txt", "e.log", "a/f.log", "run.sh", "-odd \"é\"\n", "g/h/i",
	})
	someContent = rapid.SampledFrom([]string{
		"", "one\n", "one\r\ntwo\r\n", "mixed\r\nends\n", "\x00\xff\r\n", "no end", "$Id$\n",
	})
	someRules = rapid.SampledFrom([][2]string{
		{".gitignore", "*.log\n"}, {".gitignore", "/a/\n"}, {".gitignore", "d.txt\ng\n"}, {".gitignore", ""},
		{".gitattributes", "*.txt text eol=crlf\n"}, {".gitattributes", "* text=auto ident\n"},
	})
)

// meddle makes a few changes of any kind in a folder. Those that find nothing
// to change are let fail.
func meddle(t *rapid.T, dir string, most int) {
	cleared := func() string {
		path := filepath.Join(dir, somePath.Draw(t, "path"))
		for at := dir; at != filepath.Dir(path); {
			name, _, _ := strings.Cut(path[len(at)+1:], "/")
			at = filepath.Join(at, name)
			if info, err := os.Lstat(at); err != nil || !info.IsDir() {
				_, _ = os.Remove(at), os.Mkdir(at, rapid.SampledFrom([]fs.FileMode{0o755, 0o700}).Draw(t, "folder"))
			}
		}
		_ = os.RemoveAll(path)
		return path
	}
	for range rapid.IntRange(1, most).Draw(t, "changes") {
		changes := []string{"write", "write", "write", "remove", "folder", "link", "rename", "rules"}
		switch rapid.SampledFrom(changes).Draw(t, "change") {
		case "write":
			mode := rapid.SampledFrom([]fs.FileMode{0o644, 0o755, 0o600, 0o444}).Draw(t, "mode")
			_ = os.WriteFile(cleared(), []byte(someContent.Draw(t, "content")), mode)
		case "remove":
			cleared()
		case "folder":
			_ = os.Mkdir(cleared(), 0o750)
		case "link":
			_ = os.Symlink(rapid.SampledFrom([]string{"g", "d.txt", "nowhere"}).Draw(t, "target"), cleared())
		case "rename":
			_ = os.Rename(filepath.Join(dir, somePath.Draw(t, "from")), cleared())
		case "rules":
			rules := someRules.Draw(t, "rules")
			_ = os.WriteFile(filepath.Join(dir, rules[0]), []byte(rules[1]), 0o644)
		}
	}
}
