package git

import (
	"os"
	"os/exec"
	"testing"
)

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
