package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// indexAfter commits files whose names need every length of padding, runs a
// script, and returns the index's path with git's own listing of it.
func indexAfter(t *testing.T, format, script string) (file string, listed map[string]Entry) {
	t.Helper()
	dir := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `{
		git init --object-format=$0; git config user.name T; git config user.email t@example.com
		mkdir -p dir/deep; ln -s a link
		for name in a ab abc abcd abcde abcdef abcdefg abcdefgh dir.txt dir0 dir/deep/file 'é x'; do echo "$name" >"$name"; done
		chmod +x ab; git add .; git commit -m Start
		`+script+`
		} >&2; git ls-files -sz`, format)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err, stderr.String())
	}
	listed = map[string]Entry{}
	for row := range strings.SplitSeq(strings.TrimSuffix(string(out), "\x00"), "\x00") {
		meta, path, _ := strings.Cut(row, "\t")
		listed[path] = Entry{strings.Fields(meta)[0], strings.Fields(meta)[1]}
	}
	return filepath.Join(dir, ".git", "index"), listed
}

func TestAPlainIndexReadsAsGitReadsIt(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		file, listed := indexAfter(t, format, "git update-index --force-untracked-cache; git status")
		index := readPlainIndex(file, listed["a"].ID)
		if index == nil || len(index.entries) != len(listed) {
			t.Fatalf("%s: read %v, want %d entries", format, index, len(listed))
		}
		for path, want := range listed {
			if got := index.entry(path); got != want {
				t.Errorf("%s: %q is %v, want %v", format, path, got, want)
			}
		}
		for path, want := range map[string]bool{"dir": true, "dir/deep": true, "a/below": true, "dir/new": false, "di": false} {
			if got := index.clashes(path); got != want || !index.entry(path).Absent() {
				t.Errorf("%s: %q clashes: %v, want %v", format, path, got, want)
			}
		}
	}
}

func TestAnyOtherIndexIsLeftToGit(t *testing.T) {
	for _, script := range []string{
		"git update-index --index-version 4",
		"git update-index --split-index",
		"git update-index --assume-unchanged abc",
		"git update-index --skip-worktree abc",
		"touch new; git add --intent-to-add new",
		"git sparse-checkout set --sparse-index elsewhere",
		"echo 1 >a; git stash; echo 2 >a; git commit -am Two; ! git stash pop",
	} {
		if file, listed := indexAfter(t, "sha1", script); readPlainIndex(file, listed["ab"].ID) != nil {
			t.Errorf("the index passed for plain after: %s", script)
		}
	}
}

func TestATornIndexIsNeverReadInPart(t *testing.T) {
	file, listed := indexAfter(t, "sha1", "")
	whole, err := os.ReadFile(file)
	for size := 0; size < len(whole) && err == nil; size++ {
		err = os.WriteFile(file, whole[:size], 0o600)
		if index := readPlainIndex(file, listed["a"].ID); index != nil && len(index.entries) != len(listed) {
			t.Errorf("%d entries were read from %d bytes", len(index.entries), size)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
}
