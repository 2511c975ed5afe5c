package secret_test

import (
	"strings"
	"testing"

	"ralph/e2e/rig"
	"ralph/internal/git"
	"ralph/internal/mask"
	"ralph/internal/remote"
	"ralph/internal/secret"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

func TestIs(t *testing.T) {
	const header = "-----BEGIN RSA PRIVATE" + " KEY-----"
	for _, c := range []struct {
		path, contents string
		want           bool
	}{
		{".env", "", true},
		{"app/.env.production", "", true},
		{"keys/id_ed25519", "", true},
		{"store.p12", "", true},
		{"notes.txt", header + "\nAAAABBBBCCCCDDDD", true},
		{"key.json", header + `\nAAAABBBBCCCCDDDD`, true},
		{".env.example", "", false},
		{"keys/id_ed25519.pub", "", false},
		{"app.env.go", "", false},
		{"parse.go", `const start = "` + header + `"`, false},
	} {
		worktest.Equal(t, c.path, secret.Is(c.path, c.contents), c.want)
	}
}

func TestOnlyASecretThatWorkAddsIsWithheld(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{"edited/.env": "A=1\n", "old/.env": "B=2\n"})
	w := p.Work(p.Tip(), "echo C=3 >.env; echo D=4 >>edited/.env; mv old moved; echo one >one")

	tree, withheld, err := secret.Withhold(p.Env, w.Base, p.Sh("git rev-parse "+w.Commit+"^{tree}"))

	worktest.Must(t, err)
	worktest.Equal(t, "withheld", strings.Join(withheld, " "), ".env")
	worktest.Equal(t, "what the tree lacks", p.Sh("git diff --name-only "+tree+" "+w.Commit), ".env")
}

func TestLargeFilesAndThoseInLFSAreSearched(t *testing.T) {
	rig.Need(t, "git-lfs")
	const token = "ghp" + "_m4deUpQ8zR2xK7vB1nT5wY9cL3hJ6fD0sG4a"
	p := worktest.New(t, "", nil)
	p.Sh(`git lfs install --local --skip-repo && git lfs track '*.csv' && yes | head -c 10600000 >big.txt &&
		echo ` + token + ` >had.csv && git add -A && git commit -qm Before`)
	p.Sh(`echo ` + token + ` | tee -a big.txt >new.csv; echo more >>had.csv; git add -A && git commit -qm After`)

	_, withheld, err := secret.Withhold(p.Env, p.Sh("git rev-parse HEAD~"), p.Sh("git rev-parse HEAD^{tree}"))

	worktest.Must(t, err)
	worktest.Equal(t, "withheld", strings.Join(withheld, " "), "big.txt new.csv")
}

func TestASecretInANameIsNeverPushed(t *testing.T) {
	mask.Learn([]string{"NAMED_KEY=made-up-51c8e2"})
	const token = "npm" + "_m4deupq8zr2xk7vb1nt5wy9cl3hj6fd0sg4a" // its rule wants a word's end after it
	const had = "ghp" + "_m4deUpQ8zR2xK7vB1nT5wY9cL3hJ6fD0sG4a"
	p := worktest.New(t, "", worktest.Files{had + "/old": "old\n"})
	p.Sh("git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main")
	origin, _ := remote.Named(p.Env.Repo, "origin")
	strip := func(w *work.Work) (withheld, pushed string) {
		fit, err := secret.NewFilter(p.Env, origin).Strip(w.Base, p.Sh("git rev-parse "+w.Commit+"^{tree}"))
		worktest.Must(t, err)
		pushed = p.Sh("git log -p " + fit.Base + "; git diff main " + fit.Files)
		return strings.Join(fit.Withheld, " ") + fit.InHistory, pushed
	}
	for script, want := range map[string]string{
		"touch made-up-51c8e2.txt":                        "[$NAMED_KEY].txt",
		"touch " + token + ".png":                         "[npm-access-token].png",
		"mkdir " + token + "; cp README " + token + "/a":  "[npm-access-token]/a",
		"mv README " + token:                              "[npm-access-token]",
		"ln -s ../" + token + "/a link":                   "link",
		"echo new >" + had + "/new; mv " + had + " moved": "",
		"echo new >" + had + "/new":                       "",
	} {
		w := p.Work(p.Tip(), script)
		for where, w := range map[string]*work.Work{"the work": w, "its history": p.Work(w.Commit, "touch more")} {
			withheld, pushed := strip(w)
			worktest.Equal(t, script+", in "+where, withheld, want)
			if strings.Contains(pushed, token) || strings.Contains(pushed, "made-up") {
				t.Errorf("%s, in %s, is pushed:\n%s", script, where, pushed)
			}
		}
	}
}

func TestGitIsAskedOnceAboutASecretInManyNames(t *testing.T) {
	mask.Learn([]string{"DB_PASSWORD=made_up_shop"})
	p := worktest.New(t, "", worktest.Files{"compose.yml": "password: made_up_shop\n"})
	w := p.Work(p.Tip(), "mkdir made_up_shop; cd made_up_shop; touch a b c")
	repo := *p.Env.Repo
	repo.Cmd = repo.Cmd.WithEnv("GIT_TRACE=" + p.Side + "/trace")
	changes, err := repo.Changes(w.Base, w.Commit)
	worktest.Must(t, err)

	secrets, err := secret.Among(&repo, w.Base, changes)

	worktest.Must(t, err)
	worktest.Equal(t, "secrets", len(secrets), 0)
	worktest.Equal(t, "commands", strings.Count(p.Read(p.Side+"/trace"), "built-in: git"), 2)
}

func TestASecretThatOnlyTheFetchSideHasIsUnpublished(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{".env": "A=1\n"})
	p.Sh("git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main; " +
		"git remote set-url --push origin ../public")
	origin, _ := remote.Named(p.Env.Repo, "origin")

	secrets, err := secret.NewFilter(p.Env, origin).Unpublished(p.Tip())

	worktest.Must(t, err)
	worktest.Equal(t, "secrets", strings.Join(git.Paths(secrets), " "), ".env")
}
