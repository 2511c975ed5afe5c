package plan

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// TestMain lets the test binary stand in for a "ralph task add".
func TestMain(m *testing.M) {
	file := os.Getenv("PLAN_TEST_ADD_TO")
	if file == "" {
		os.Exit(m.Run())
	}
	err := Edit(file, file+".lock", func(data []byte) ([]byte, error) {
		out, _, err := Add(file, data, Options{}, Draft{Title: "One more"})
		return out, err
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func content(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	must(t, err)
	return string(data)
}

func exclaim(data []byte) ([]byte, error) { return append(data, '!'), nil }

func TestTwentyProcessesLoseNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "PLAN.md")
	self, err := os.Executable()
	must(t, err)
	var adders []*exec.Cmd
	for range 20 {
		cmd := exec.CommandContext(t.Context(), self)
		cmd.Env, cmd.Stderr = []string{"PLAN_TEST_ADD_TO=" + file}, os.Stderr
		must(t, cmd.Start())
		adders = append(adders, cmd)
	}
	for _, cmd := range adders {
		must(t, cmd.Wait())
	}
	if p := parse(t, content(t, file), Options{}); len(p.Tasks) != 20 {
		t.Errorf("the plan holds %s", shape(p))
	}
}

func TestEditKeepsLinkAndMode(t *testing.T) {
	dir, lock := t.TempDir(), filepath.Join(t.TempDir(), "new", "lock")
	link, target := filepath.Join(dir, "PLAN.md"), filepath.Join(dir, "docs", "real.md")
	must(t, os.Symlink("docs/real.md", link))
	must(t, Edit(link, lock, exclaim))
	must(t, os.Chmod(target, 0o640))
	must(t, os.WriteFile(filepath.Join(dir, "docs", ".real.md.ralph-tmp"), []byte("left by a crash"), 0o600))
	must(t, Edit(link, lock, exclaim))

	info, err := os.Stat(target)
	must(t, err)
	files, err := os.ReadDir(filepath.Dir(target))
	must(t, err)
	if got := content(t, target); got != "!!" || info.Mode() != 0o640 || len(files) != 1 {
		t.Errorf("the target holds %q with mode %v, among %v", got, info.Mode(), files)
	}
}

func TestEditWritesOnlyAChange(t *testing.T) {
	file := filepath.Join(t.TempDir(), "PLAN.md")
	must(t, os.WriteFile(file, []byte("a"), 0o600))
	before, err := os.Stat(file)
	must(t, err)
	must(t, Edit(file, file+".lock", func(data []byte) ([]byte, error) { return data, nil }))
	refuse := func([]byte) ([]byte, error) { return nil, ErrNoTask }
	if err := Edit(file, file+".lock", refuse); !errors.Is(err, ErrNoTask) {
		t.Errorf("got %v", err)
	}
	if after, err := os.Stat(file); err != nil || !os.SameFile(before, after) {
		t.Errorf("the file was replaced: %v", err)
	}
}

func TestEditStartsOverAfterAnEditorSaves(t *testing.T) {
	file := filepath.Join(t.TempDir(), "PLAN.md")
	must(t, Edit(file, file+".lock", func(data []byte) ([]byte, error) {
		if data == nil {
			must(t, os.WriteFile(file, []byte("saved"), 0o600))
		}
		return exclaim(data)
	}))
	if got := content(t, file); got != "saved!" {
		t.Errorf("got %q", got)
	}
}
