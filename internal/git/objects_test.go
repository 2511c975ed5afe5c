package git

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// openAfter runs a script in a new repository, and returns that and what the script printed.
func openAfter(t *testing.T, script string) (*Repo, string) {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	cmd := exec.Command("sh", "-ec", "git init -q; git config user.name A; git config user.email a@example.com; "+script)
	cmd.Dir = t.TempDir()
	out, err := cmd.Output()
	repo, openErr := Open(cmd.Dir)
	if err := errors.Join(err, openErr); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(repo.Close)
	return repo, strings.TrimSpace(string(out))
}

func TestAnObjectIsStoredAgainOnceItsPackIsGone(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	git := func(script string) error {
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir = dir
		return cmd.Run()
	}
	if err := git("git init -q; git tag kept $(echo data | git hash-object -w --stdin); git gc -q"); err != nil {
		t.Fatal(err)
	}
	repo, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()

	for _, before := range []string{"true", "git tag -d kept; git gc -q --prune=now"} {
		if err := git(before); err != nil {
			t.Fatal(err)
		}
		if id, err := repo.WriteBlob([]byte("data\n")); err != nil || git("git cat-file -e "+id) != nil {
			t.Errorf("after %q, the blob %s is not stored: %v", before, id, err)
		}
	}
}

func TestEachCommitHasItsOwnFoldersInTheOrderOfTheirNames(t *testing.T) {
	repo, out := openAfter(t, `mkdir -p a/b a/same; touch a/b/old a/b.txt a/same/f; git add -A; git write-tree
git mv a/b/old a/b/new; git write-tree`)

	for i, name := range []string{"old", "new", "old"} {
		files, found := repo.Files(strings.Fields(out)[i%2]), ""
		for _, folder := range []string{"a", "a/b", "a/same"} {
			entries, _ := fs.ReadDir(files, folder)
			for _, entry := range entries {
				found += " " + entry.Name()
			}
		}
		if want := " b b.txt same " + name + " f"; found != want {
			t.Errorf("got%s, want%s", found, want)
		}
		if _, err := fs.ReadDir(files, "a/missing/x"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a missing folder gives %v", err)
		}
	}
}

func TestTreesAndChangesAreTheSameWhenRemembered(t *testing.T) {
	repo, want := openAfter(t,
		`for f in a b; do touch $f; git add $f; git commit -qm $f; done; git tag -am Tag v1; git rev-parse HEAD^{tree}`)

	for _, rev := range []string{"HEAD", "HEAD", "v1", want} {
		if tree, err := repo.TreeOf(rev); tree != want {
			t.Errorf("the tree of %s is %q, want %s: %v", rev, tree, want, err)
		}
		changes, err := repo.Changes("HEAD^", rev)
		if len(changes) != 1 || changes[0].Path != "b" {
			t.Fatalf("the changes up to %s are %v: %v", rev, changes, err)
		}
		changes[0].Path = "overwritten by the caller"
	}
	for _, rev := range []string{"", "missing", "HEAD:a"} {
		if tree, err := repo.TreeOf(rev); err == nil {
			t.Errorf("%q has the tree %q", rev, tree)
		}
	}
}

func TestAnObjectIsGoneOnceItsPackIs(t *testing.T) {
	repo, id := openAfter(t, "git tag kept $(echo data | git hash-object -w --stdin); git gc -q; git rev-parse kept")
	before := repo.Has(id)

	if err := errors.Join(repo.Cmd.Run("tag", "-d", "kept"), repo.Cmd.Run("gc", "--prune=now")); err != nil {
		t.Fatal(err)
	}

	if after := repo.Has(id); !before || after || repo.Has("") {
		t.Errorf("before gc: %v, and after it: %v", before, after)
	}
}
