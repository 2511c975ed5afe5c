package e2e

import (
	"testing"

	"ralph/e2e/rig"
)

func TestTasksThatEachInstallAPackageTakeOneTurn(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"PLAN.md": unorderedPlan(2), ".gitignore": "node_modules\n", "package.json": "{\n  \"name\": \"app\"\n}\n",
		"T1/package.json": `{"name": "one", "version": "1.0.0"}`, "T2/package.json": `{"name": "two", "version": "1.0.0"}`,
	})
	rig.Npm(t, p.env)
	p.sh("npm install && git add -A && git commit -qm Lock")
	p.agent(`hold $RALPH_TASK; npm install ./$RALPH_TASK`)

	build := p.start("build", "--verify", "npm ls")
	p.held("T1", "T2")
	p.release("T1", "T2")
	build.exits(0)

	equal(t, "turns", sortedWords(p.turns()), "T1.1 T2.1")
	contains(t, "the manifest", words(p.read("package.json")), `{ "one": "file:T1", "two": "file:T2" }`)
	equal(t, "what npm would change", p.sh("npm install ./T1 ./T2 >&2; git status --porcelain"), "")
}
