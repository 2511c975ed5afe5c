package git

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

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
					script.WriteString(fmt.Sprintf("[ -d ./%s ] && ! [ -L ./%[1]s ] || rm -f ./%[1]s; mkdir -p ./%[1]s; ", path))
					path = filepath.Join(path, text.Quote(names[random.IntN(len(names))]))
				}
				change := []string{"echo %s >%s", "echo %s >%s; chmod +x %[2]s", "ln -s %s %s", ": %s %s"}[random.IntN(4)]
				script.WriteString(fmt.Sprintf("rm -rf %s; ", path) + fmt.Sprintf(change, fmt.Sprint(round, "-", edit), path) + "\n")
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
		plain                     bool
	}{
		"as usual":                 {message: "Añadir ✓\n\n# kept\n\nRalph-Task: T1\n", plain: true},
		"with no last line break":  {message: "  Add", plain: true},
		"by two people":            {variable: "GIT_AUTHOR_NAME=Other", script: "git config committer.email c@example.com", plain: true},
		"in another encoding":      {script: "git config i18n.commitEncoding ISO-8859-1"},
		"with a fixed author date": {variable: "GIT_AUTHOR_DATE=2001-01-01T00:00:00"},
		"with a fixed commit date": {variable: "GIT_COMMITTER_DATE=2001-01-01T00:00:00"},
		"in a zone unknown to Go":  {variable: "TZ=ABC-3:17"},
		"with bytes to mend":       {message: "caf\xe9", plain: true},
		"with a noncharacter":      {message: "\uffff", plain: true},
	} {
		t.Run(name, func(t *testing.T) {
			if key, value, ok := strings.Cut(c.variable, "="); ok {
				t.Setenv(key, value)
			}
			s := newScratch(t, "sha1", c.script)
			if _, err := s.Identity(); err != nil || (s.user.Load() != nil) != c.plain {
				t.Fatalf("it commits without git: %v, want %v (%v)", !c.plain, c.plain, err)
			}
			tree, parent := s.sh("git rev-parse HEAD^{tree}"), s.sh("git rev-parse HEAD")

			got, err := s.Commit(tree, c.message, parent)

			if err != nil {
				t.Fatal(err)
			}
			dates := s.sh(`git show -s --format='GIT_AUTHOR_DATE="%ad" GIT_COMMITTER_DATE="%cd"' --date=raw ` + got)
			if want := s.sh("printf %s " + text.Quote(c.message) + " | " + dates + " git commit-tree -p HEAD " + tree); got != want {
				t.Errorf("the commit is\n%s\nwant\n%s", s.sh("git cat-file -p "+got), s.sh("git cat-file -p "+want))
			}
		})
	}
}
