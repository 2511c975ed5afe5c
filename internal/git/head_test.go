package git

import (
	"os/exec"
	"testing"
)

// Git before 2.45 has no reftable, and ignores the variable.
func TestTheBranchFollowsTheCheckout(t *testing.T) {
	for name, start := range map[string]string{
		"plain":             "git init -q",
		"SHA-256":           "git init -q --object-format=sha256",
		"a reftable":        "GIT_DEFAULT_REF_FORMAT=reftable git init -q",
		"hidden refs":       "git init -q; git config transfer.hideRefs HEAD; git config lsrefs.unborn ignore",
		"a linked worktree": "git -C .. commit -q --allow-empty -m Top; git -C .. worktree add -q own",
	} {
		t.Run(name, func(t *testing.T) {
			outer, _ := openAfter(t, "mkdir own; cd own; "+start)
			repo, err := Open(outer.Checkout + "/own")
			if err != nil {
				t.Fatal(err)
			}
			defer repo.Close()

			for _, step := range [][2]string{
				{"git switch -q --orphan unborn", "unborn"},
				{"git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m One", "unborn"},
				{"git switch -qc é/HEAD; git tag é/HEAD", "é/HEAD"},
				{"git pack-refs --all; git branch -m moved", "moved"},
				{"git switch -q --detach", ""},
				{"git switch -q unborn", "unborn"},
			} {
				cmd := exec.Command("sh", "-ec", step[0])
				cmd.Dir = repo.Checkout
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%s: %s", step[0], out)
				}
				if got := repo.Branch(); got != step[1] {
					t.Errorf("after %s: got %q, want %q", step[0], got, step[1])
				}
			}
		})
	}
}

func TestTheBranchIsKnownInAnotherUsersCheckout(t *testing.T) {
	outer, _ := openAfter(t, `git switch -qc mine; git config -f .git/global safe.directory "$(pwd -P)"`)
	t.Setenv("GIT_CONFIG_GLOBAL", outer.GitDir+"/global")
	t.Setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
	repo, err := Open(outer.Checkout)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()

	if got := repo.Branch(); got != "mine" {
		t.Errorf("got %q", got)
	}
}
