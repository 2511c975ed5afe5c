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
	const script = `echo >>CHANGELOG.md; ` +
		`for f in CHANGELOG.md HISTORY.md code.py NEWS AUTHORS data; do echo "- $side" >>$f; done`

	w := reopen(p, "side=a; "+script, "side=b; "+script)

	worktest.Equal(t, "conflicts", strings.Join(w.Conflicts, " "), "NEWS code.py")
	for file, want := range map[string]string{
		"CHANGELOG.md": "- old\n- a\n- b\n", "HISTORY.md": "- a\n- b\n", "AUTHORS": "old\n- b\n", "data": "old\n- a\n- b\n",
	} {
		worktest.Equal(t, file, p.Read(w.Path+"/"+file), want)
	}
}

func TestChangelogsAreJoinedAsPeopleKeepThem(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{
		"NEWS": "- first\r\n- old", "CHANGES.rst": "Fixes\n~~~~~\n\n- old\n", "CHANGELOG.md": "## Unreleased\n",
	})
	const script = `printf '\r\n- %s' $side >>NEWS; echo "- $side" >>CHANGES.rst
		printf '\n### %s\n\n- %s\n' Added $side Fixed $side >>CHANGELOG.md`

	w := reopen(p, "side=a; "+script, "side=b; "+script)

	for file, want := range map[string]string{
		"NEWS": "- first\r\n- old\r\n- a\r\n- b\r\n", "CHANGES.rst": "Fixes\n~~~~~\n\n- old\n- a\n- b\n",
		"CHANGELOG.md": "## Unreleased\n\n### Added\n\n- a\n- b\n\n### Fixed\n\n- a\n- b\n",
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
	const manifest = `{
"dependencies": {
},
"name": "app",
"version": "1.0.0",
"devDependencies": {
}
}
`
	p := worktest.New(t, "setup = []", worktest.Files{
		"package.json": manifest, "package-lock.json": "{}\n",
		"a/package.json": `{"name":"a","version":"1.0.0"}`, "b/package.json": `{"name":"b","version":"1.0.0"}`,
	})
	t.Setenv("PATH", os.Getenv("PATH")+":"+tools)
	t.Setenv("npm_config_offline", "true")
	add := func(line, name string) string {
		return `awk '{ print } NR == ` + line + ` { print "\"` + name + `\": \"file:` + name + `\"" }' ` +
			`package.json >x; mv x package.json
			echo '{"lockfileVersion":3,"packages":{` +
			`"node_modules/` + name + `":{"resolved":"` + name + `","link":true},` +
			`"` + name + `":{"version":"1.0.0"}}}' >package-lock.json`
	}

	w := reopen(p, add("2", "a"), add("6", "b"))

	worktest.Equal(t, "conflicts", strings.Join(w.Conflicts, " ")+p.Notices(), "")
	worktest.Contains(t, "the lock file", p.Read(w.Path+"/package-lock.json"), `"node_modules/a"`, `"node_modules/b"`)
}

func TestCarriedWorkBringsNothingOfWhatWasSentBack(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{
		"CHANGELOG.md": "- old\n", "NEWS": "old\n", "code.py": "old\n", "union": "old\n", "reworded": "old\n",
		"last": "old\n", "first": "old\n",
		".gitattributes": "union merge=union\nreworded merge=union\nlast merge=last\nfirst merge=first\n",
	})
	p.Sh("git config merge.last.driver 'cp %B %A'; git config merge.first.driver true")
	const each = "for f in NEWS code.py union last first "
	refused := p.Work(p.Tip(), each+`reworded added; do echo bad >>$f; done; printf -- '- bad\n- old\n' >CHANGELOG.md
		echo 'bad too' >moved; printf 'bad\0' >binary`)
	own := p.Work(refused.Commit,
		each+`added binary; do echo own >>$f; done; printf -- '- own\n- bad\n- old\n' >CHANGELOG.md
		mv moved renamed; printf 'old\nworse\n' >reworded`)
	own.Carried = true
	p.Sh(each + `reworded; do echo good >>$f; done; printf -- '- good\n- old\n' >CHANGELOG.md; git commit -qam Repaired`)
	a := p.Action(work.StepOpen)
	a.Task.Work = own

	w, err := p.Workspaces.Open(t.Context(), a)

	worktest.Must(t, err)
	worktest.Equal(t, "conflicts", strings.Join(w.Conflicts, " "), "added binary code.py last renamed reworded")
	// Whole words only: a marker's hash can spell it.
	worktest.Equal(t, "files with a refused line", p.ShIn(w.Path, "grep -lw bad * || true"), "")
	for file, want := range map[string]string{
		"CHANGELOG.md": "- own - good - old", "NEWS": "old good own", "union": "old good own", "first": "old good",
		"code.py": "old < good = own >", "last": "old < good = own >",
		"added": "< = own >", "reworded": "old < good = worse >",
	} {
		worktest.Equal(t, file, p.ShIn(w.Path, `sed 's/^\([<=>]\).*/\1/' `+file+" | xargs"), want)
	}
}

func TestOtherToolsWriteTheirLockFiles(t *testing.T) {
	// Each adds the package in the folder $n, at line $at of the manifest, and leaves a lock file that conflicts.
	const insert = `insert() { awk -v s="$2" "{ print } NR == $at { print s }" $1 >x; mv x $1; }; `
	for lock, c := range map[string]struct {
		provide   func(testing.TB, rig.Env)
		files     worktest.Files
		add, want string
	}{
		"pnpm-lock.yaml": {rig.Pnpm, worktest.Files{
			"package.json": `{
"dependencies": {
},
"name": "app",
"private": true,
"devDependencies": {
}
}
`,
			"a/package.json": `{"name":"a","version":"1.0.0"}`, "b/package.json": `{"name":"b","version":"1.0.0"}`,
		}, `insert package.json '"'$n'": "file:'$n'"'; pnpm install --lockfile-only --no-frozen-lockfile >&2`,
			"file:a file:b"},
		"Cargo.lock": {rig.Cargo, worktest.Files{
			"Cargo.toml": "\n[dependencies]\n[package]\nname = 'app'\nversion = '1.0.0'\n[dev-dependencies]\n", "src/lib.rs": "",
			"a/Cargo.toml": "[package]\nname = 'a'\nversion = '1.0.0'\n", "a/src/lib.rs": "",
			"b/Cargo.toml": "[package]\nname = 'b'\nversion = '1.0.0'\n", "b/src/lib.rs": "",
		}, `insert Cargo.toml "$n.path = '$n'"; cargo generate-lockfile`, `"a" "b"`},
		"go.sum": {func(testing.TB, rig.Env) {}, worktest.Files{
			"go.mod": "module app\n\n\ngo 1.21\n\n\n", "app.go": "package app\n",
		}, `insert go.mod "// $n"; echo "example.com/$n v1.0.0/go.mod h1:$n=" >go.sum`, ""},
	} {
		t.Run(lock, func(t *testing.T) {
			env := rig.NewEnv(t)
			c.provide(t, env)
			c.files[lock] = ""
			p := worktest.New(t, "setup = []", c.files)
			for name, value := range env {
				if name == "PATH" || strings.HasPrefix(name, "npm_") {
					t.Setenv(name, value)
				}
			}
			add := insert + "export PATH='" + env["PATH"] + "' " +
				"npm_config_offline=true npm_config_update_notifier=false; " + c.add

			w := reopen(p, "n=a at=2; "+add, "n=b at=6; "+add)

			worktest.Equal(t, "conflicts", strings.Join(w.Conflicts, " ")+p.Notices(), "")
			written := p.Read(w.Path + "/" + lock)
			worktest.Contains(t, "the lock file", written, strings.Fields(c.want)...)
			worktest.Equal(t, "it has markers or unused sums",
				strings.Contains(written, "<<<") || strings.Contains(written, "h1:"), false)
		})
	}
}
