package git

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ralph/internal/text"
)

// These tests hold each answer that ralph works out itself against git's own.

type scratch struct {
	*Repo
	t *testing.T
}

func newScratch(t *testing.T, format, script string) scratch {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CONFIG_HOME", dir)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	s := scratch{&Repo{Checkout: dir}, t}
	s.sh(`git init -qb main --object-format=` + format + `; git config user.name 'Zoë T'; git config user.email t@example.com
		mkdir -p dir/deep; ln -s dir link; for name in a dir.txt dir0 dir/deep/file 'é x'; do echo "$name" >"$name"; done
		git add .; git commit -qm Start; ` + script)
	var err error
	if s.Repo, err = Open(dir); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func (s scratch) sh(script string) string {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), "sh", "-ec", script)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = s.Checkout, undirected(os.Environ()), &stderr
	out, err := cmd.Output()
	if err != nil {
		s.t.Fatal(script, err, stderr.String())
	}
	return strings.TrimSpace(string(out))
}

func TestANameIsFollowedAsGitFollowsIt(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		s := newScratch(t, format, `git update-index --add --cacheinfo 160000,$(git rev-parse HEAD | tr 0-9 a),module; git commit -qm Module; git tag -am Tag tag`)
		ids := strings.Fields(s.sh("git rev-parse HEAD HEAD^{tree} tag HEAD:a"))
		followed := 0
		for _, id := range append(ids, strings.Repeat("1", len(ids[0])), ids[0][:12]) {
			for _, suffix := range []string{
				"", "^", "^{tree}", "^{commit}", "^{tree}^{tree}", ":", ":a", ":dir", ":dir/", ":dir/deep/file", ":dir/none", ":none/x", ":a/x", ":é x",
				":link", ":link/deep", ":module", ":module/a", ":./a", ":dir//deep", ":di", ":a\nb",
			} {
				want, wantErr := s.lookUp("contents", id+suffix)
				gotID, err := s.Resolve(id + suffix)
				if got, _ := s.read(id + suffix); got != want || gotID != want.id || (err == nil) != (wantErr == nil) {
					t.Errorf("%s: %q is %s and %+v (%v), want %+v", format, id+suffix, gotID, got, err, want)
				}
				if _, ok := s.follow(id + suffix); ok {
					followed++
				}
			}
		}
		if followed < 20 {
			t.Errorf("%s: only %d names were followed without git", format, followed)
		}
	}
}

func TestRecentObjectsAreBounded(t *testing.T) {
	var c recent
	for i := range 100 {
		c.put(object{id: fmt.Sprint(i), size: i * recentSize / 100})
		held := 0
		for _, o := range c.objects {
			held += o.size
		}
		if held > recentSize {
			t.Fatalf("%d bytes are held", held)
		}
	}
}

func TestATipIsReadWhereverGitKeepsIt(t *testing.T) {
	s := newScratch(t, "sha1", `git branch packed; git branch both; git pack-refs --all; git commit -qm Two --allow-empty
		git branch -f both; git branch in/folder; git symbolic-ref refs/heads/alias refs/heads/main`)
	for _, branch := range []string{"main", "packed", "both", "in/folder", "alias", "in", "none"} {
		if got, err := s.Tip(branch); err != nil || got != s.sh("git rev-parse -q --verify refs/heads/"+branch+" || :") {
			t.Errorf("%s is at %q (%v)", branch, got, err)
		}
	}
}

func TestAnIndexMakesTheTreeThatGitWould(t *testing.T) {
	names := []string{"a", "a.b", "a0", "a-", "dir", "deep", "é x", "B"}
	for seed, format := range []string{"sha1", "sha256"} {
		s, random, byRalph := newScratch(t, format, ""), rand.New(rand.NewPCG(uint64(seed), 0)), 0
		noGit := s.shell.withEnv("GIT_DIR=/nowhere")
		for round := range 60 {
			var script strings.Builder
			for edit := range 1 + random.IntN(3) {
				var path string
				for range 1 + random.IntN(3) {
					fmt.Fprintf(&script, "[ -d ./%s ] && ! [ -L ./%[1]s ] || rm -f ./%[1]s; mkdir -p ./%[1]s; ", path)
					path = filepath.Join(path, text.Quote(names[random.IntN(len(names))]))
				}
				change := []string{"echo %s >%s", "echo %s >%s; chmod +x %[2]s", "ln -s %s %s", ": %s %s"}[random.IntN(4)]
				fmt.Fprintf(&script, "rm -rf %s; %s\n", path, fmt.Sprintf(change, fmt.Sprint(round, "-", edit), path))
			}
			base := s.sh(script.String() + "git add --all; git rev-parse HEAD")

			got, err := s.writeTree(noGit, filepath.Join(s.GitDir, "index"), base)
			if err == nil {
				byRalph++
				s.sh("git ls-tree -r " + got) // every tree is stored
			}
			if want := s.sh("git commit -qm Next --allow-empty; git rev-parse HEAD^{tree}"); err == nil && got != want {
				t.Fatalf("%s: the tree is %s, want %s, after:\n%s", format, got, want, &script)
			}
		}
		if s.sh("git fsck --strict"); byRalph < 40 {
			t.Errorf("%s: only %d trees were made without git", format, byRalph)
		}
	}
}

func TestNoTreeIsMadeOfAFileThatIsNotStored(t *testing.T) {
	s := newScratch(t, "sha1", `echo new >dir/deep/file; mkdir .git/elsewhere
		GIT_ALTERNATE_OBJECT_DIRECTORIES=$PWD/.git/objects GIT_OBJECT_DIRECTORY=$PWD/.git/elsewhere git add .`)
	if tree, err := s.writeTree(s.shell, filepath.Join(s.GitDir, "index"), s.sh("git rev-parse HEAD")); err == nil {
		t.Errorf("the tree %s was made", tree)
	}
}

func TestACommitIsTheOneThatGitWouldMake(t *testing.T) {
	for name, c := range map[string]struct {
		script, variable, message string
		needsGit                  bool
	}{
		"as usual":                {message: "Añadir ✓\n\nauthor me\n# kept\n\nRalph-Task: T1\n"},
		"with no last line break": {message: "  Add"},
		"by two people":           {variable: "GIT_AUTHOR_NAME=Other", script: "git config committer.email c@example.com"},
		"in another encoding":     {script: "git config i18n.commitEncoding ISO-8859-1"},
		"with a fixed date":       {variable: "GIT_AUTHOR_DATE=2001-01-01T00:00:00"},
		"in an odd zone":          {variable: "TZ=ABC-3:17"},
		"with bytes to mend":      {message: "caf\xe9", needsGit: true},
		"with a noncharacter":     {message: "\uffff", needsGit: true},
	} {
		t.Run(name, func(t *testing.T) {
			if key, value, ok := strings.Cut(c.variable, "="); ok {
				t.Setenv(key, value)
			}
			s := newScratch(t, "sha1", c.script)
			tree, parent := s.sh("git rev-parse HEAD^{tree}"), s.sh("git rev-parse HEAD")
			var first, got string
			var firstErr, err error
			for second := int64(0); second != time.Now().Unix(); { // until all fall in one
				second = time.Now().Unix()
				s.precedent.Store(nil)
				first, firstErr = s.Commit(tree, "First\n\nauthor none\n", parent)
				got, err = s.Commit(tree, c.message, first)
			}

			if err := errors.Join(firstErr, err); err != nil || (s.precedent.Load().id == got) != c.needsGit {
				t.Fatalf("git made it: %v, want %v (%v)", !c.needsGit, c.needsGit, err)
			}
			dates := s.sh(`git show -s --format='GIT_AUTHOR_DATE="%ad" GIT_COMMITTER_DATE="%cd"' --date=raw ` + first)
			if want := s.sh("printf %s " + text.Quote(c.message) + " | " + dates + " git commit-tree -p " + first + " " + tree); got != want {
				t.Errorf("the commit is\n%s\nwant\n%s", s.sh("git cat-file -p "+got), s.sh("git cat-file -p "+want))
			}
		})
	}
}

func TestAnObjectIsStoredAgainOnceItsPackIsGone(t *testing.T) {
	s := newScratch(t, "sha1", "git switch -qc side; echo gone >a; git commit -qam Side; git switch -q main; git gc -q")
	_, keptErr := s.writeObject(blobStore, []byte("a\n"))
	s.sh("git branch -qD side; git reflog expire --expire=now --all; git gc -q --prune=now")

	id, err := s.writeObject(blobStore, []byte("gone\n"))

	if err := errors.Join(keptErr, err); err != nil || s.sh("git cat-file -p "+id) != "gone" {
		t.Errorf("%s is not stored (%v)", id, err)
	}
}

func TestATickLeavesTheIndexThatGitWould(t *testing.T) {
	for script, plain := range map[string]bool{
		"":                                 true,
		"echo 2 >dir0; git add dir0":       true,
		"echo 2 >dir/new; git add dir/new": true,
		"mkdir di; touch di/f; git add di; git commit -qm Two":    true,
		"rm .git/index; git add .":                                true, // with no cache of trees
		"git update-index --force-untracked-cache; git status":    false,
		"git -c index.threads=2 update-index --force-write-index": false,
		"git update-index --index-version 4":                      false,
	} {
		for _, format := range []string{"sha1", "sha256"} {
			s := newScratch(t, format, "chmod +x a; git commit -qam Mode; "+script)
			for _, path := range []string{"a", "é x", "dir/deep/file"} {
				c := &checkout{s.shell, s.GitDir}
				e := Entry{s.sh("git ls-files --format='%(objectmode)' " + text.Quote(path)), s.sh("echo ticked | git hash-object -w --stdin")}
				const facts = "stat -c '%a %y' "
				before := s.sh("chmod 640 .git/index; cp -p .git/index .git/before; cp -p .git/index .git/wanted; ln -f .git/index " + c.draft() + "; " + facts + ".git/index")
				if err := s.shell.withEnv("GIT_INDEX_FILE=" + filepath.Join(s.GitDir, "wanted")).setEntries([]string{e.at(path)}); err != nil {
					t.Fatal(err)
				}

				done, want := c.editDraft(path, e.ID), map[bool]string{true: "wanted", false: "before"}[plain]

				differences := s.sh("exec 2>&1; cmp .git/" + want + " " + c.draft() + " && cmp .git/before .git/index || :")
				if after := s.sh(facts + c.draft()); done != plain || differences != "" || after != before {
					t.Errorf("%s, %s, after %q: done is %v; mode and time are %s, were %s; %s", format, path, script, done, after, before, differences)
				}
			}
		}
	}
}

func TestAWorktreeWithAnythingToCleanIsKnown(t *testing.T) {
	for script, want := range map[string]bool{
		"":                     true,
		"touch new":            false,
		"touch dir/deep/.new":  false,
		"mkdir dir/empty":      false,
		"ln -s nowhere di":     false,
		"git init -q dir/deep": false,
		"rm a; mkdir a":        false,
		"rm -r dir; touch dir": false,
	} {
		s := newScratch(t, "sha1", "git worktree add -q .git/tree; cd .git/tree; "+script)
		index := readPlainIndex(filepath.Join(s.GitDir, "worktrees/tree/index"), s.sh("git rev-parse HEAD"))
		if got := index.listsAll(filepath.Join(s.GitDir, "tree"), ""); got != want {
			t.Errorf("after %q, the index lists all: %v", script, got)
		}
	}
}
