package provision_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ralph/e2e/rig"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

// reopen lays the work of one script on a tip that has the other's.
func reopen(p *worktest.Project, landed, own string) work.Workspace {
	p.T.Helper()
	earlier := p.Work(p.Tip(), own)
	p.Sh(landed + "\ngit add -A; git commit -qm Landed")
	a := p.Action(work.StepOpen)
	a.Task.Work = earlier
	w, err := p.Workspaces.Open(p.T.Context(), a)
	worktest.Must(p.T, err)
	return w
}

func TestEarlierWorkConflictsOnlyWhereNoProgramCanSettleIt(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{
		"CHANGELOG.md": "- old", "code.py": "old\n", "NEWS": "old\n", "AUTHORS": "old\n", "data": "old\n",
		".gitattributes": "NEWS merge=text\nAUTHORS merge=last\ndata merge=union\n",
	})
	p.Sh("git config merge.last.driver 'cp %B %A'")
	const script = `echo >>CHANGELOG.md; for f in CHANGELOG.md HISTORY.md code.py NEWS AUTHORS data; do echo "- $side" >>$f; done`

	w := reopen(p, "side=a; "+script, "side=b; "+script)

	worktest.Equal(t, "conflicts", strings.Join(w.Conflicts, " "), "NEWS code.py")
	for file, want := range map[string]string{
		"CHANGELOG.md": "- old\n- a\n- b\n", "HISTORY.md": "- a\n- b\n", "AUTHORS": "old\n- b\n", "data": "old\n- a\n- b\n",
	} {
		worktest.Equal(t, file, p.Read(w.Path+"/"+file), want)
	}
}

func TestALockFileIsWrittenAgainByItsTool(t *testing.T) {
	const tool = "#!/bin/sh\ncp uv.lock \"$SIDE/notes\"; grep -v '^#' pyproject.toml >uv.lock; touch stray\n"
	const first, last = "{ echo a; cat pyproject.toml; } >x; mv x pyproject.toml; ", "echo b >>pyproject.toml; "
	for name, c := range map[string]struct{ tool, own, conflicts string }{
		"both add a package":     {tool, last, ""},
		"the task only upgrades": {tool, "", "sub dir/uv.lock"},
		"the tool fails":         {"#!/bin/sh\nexit 1\n", last, "sub dir/uv.lock"},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", worktest.Files{"sub dir/pyproject.toml": "#\n#\n", "sub dir/uv.lock": "old\n"})
			p.Write(worktest.Files{p.Side + "/bin/uv": c.tool})
			t.Setenv("PATH", p.Side+"/bin:"+os.Getenv("PATH"))

			w := reopen(p, "(cd sub*; "+first+"echo a >uv.lock)", "(cd sub*; "+c.own+"echo b >uv.lock)")

			worktest.Equal(t, "conflicts", strings.Join(w.Conflicts, " "), c.conflicts)
			if c.conflicts == "" {
				worktest.Equal(t, "what the tool started from", p.Notes(), "a")
				worktest.Equal(t, "the result", p.ShIn(w.Path+"/sub dir", "cat uv.lock; ls"), "a\nb\npyproject.toml\nuv.lock")
			}
		})
	}
}

func TestNpmMergesItsLockFile(t *testing.T) {
	tools := filepath.Dir(rig.Need(t, "npm"))
	const manifest = "{\n\"dependencies\": {\n},\n\"name\": \"app\",\n\"version\": \"1.0.0\",\n\"devDependencies\": {\n}\n}\n"
	p := worktest.New(t, "setup = []", worktest.Files{
		"package.json": manifest, "package-lock.json": "{}\n",
		"a/package.json": `{"name":"a","version":"1.0.0"}`, "b/package.json": `{"name":"b","version":"1.0.0"}`,
	})
	t.Setenv("PATH", os.Getenv("PATH")+":"+tools)
	t.Setenv("npm_config_offline", "true")
	add := func(line, name string) string {
		return `awk '{ print } NR == ` + line + ` { print "\"` + name + `\": \"file:` + name + `\"" }' package.json >x; mv x package.json
			echo '{"lockfileVersion":3,"packages":{"node_modules/` + name + `":{"resolved":"` + name + `","link":true},"` + name +
			`":{"version":"1.0.0"}}}' >package-lock.json`
	}

	w := reopen(p, add("2", "a"), add("6", "b"))

	worktest.Equal(t, "conflicts", strings.Join(w.Conflicts, " ")+p.Notices(), "")
	worktest.Contains(t, "the lock file", p.Read(w.Path+"/package-lock.json"), `"node_modules/a"`, `"node_modules/b"`)
}
