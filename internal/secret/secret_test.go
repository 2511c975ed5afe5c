package secret_test

import (
	"strings"
	"testing"

	"ralph/e2e/rig"
	"ralph/internal/secret"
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
