package provision_test

import (
	"cmp"
	"os"
	"path"
	"testing"

	"ralph/internal/workspace"
	"ralph/internal/worktest"
)

func TestWhatAPlainInstallListsIsNoInput(t *testing.T) {
	const npm = "#!/bin/sh\necho ran >>\"$SIDE/notes\"; ls -R a; cat a/package.json a/src/cli.js a/*/*.graphql >made\n"
	for name, c := range map[string]struct{ setup, scripts, make, changed, runs string }{
		"a new file":                   {changed: "a/src/new.js", runs: "ran"},
		"a new folder":                 {changed: "a/new/new.js", runs: "ran"},
		"a new manifest":               {changed: "a/new/package.json", runs: "ran ran"},
		"a new link":                   {make: "ln -s ../schema ", changed: "a/src/package", runs: "ran ran"},
		"a program":                    {changed: "a/src/cli.js", runs: "ran ran"},
		"a program that was missing":   {changed: "a/src/later.js", runs: "ran ran"},
		"a file of a type that's read": {changed: "a/src/new.graphql", runs: "ran ran"},
		"with an install script":       {scripts: `"postinstall": "x"`, changed: "a/src/new.md", runs: "ran ran"},
		"after a command that lists":   {setup: "'ls a/src', ", changed: "a/src/new.md", runs: "ran ran"},
		"after one that does not":      {setup: "'true', ", changed: "a/src/new.md", runs: "ran"},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "setup = ["+c.setup+"'npm ci']", worktest.Files{
				"a/package.json": `{"bin": {"a": "src/cli.js", "b": "src/later.js"}, "scripts": {` + c.scripts + `}}`,
				"a/src/cli.js":   "", "a/schema/old.graphql": "", "package-lock.json": `{"packages": {"": {}}}`,
			})
			p.Write(worktest.Files{p.Side + "/bin/npm": npm})
			t.Setenv("PATH", p.Side+"/bin:"+os.Getenv("PATH"))
			lease := prepared(p, p.Tip())
			next := p.Work(p.Tip(), "mkdir -p "+path.Dir(c.changed)+"; "+cmp.Or(c.make, "echo >>")+c.changed)

			_, err := lease.Prepare(t.Context(), workspace.Layout{Commit: next.Commit})

			worktest.Must(t, err)
			worktest.Equal(t, "runs of setup", p.Notes(), c.runs)
		})
	}
}
