package project_test

import (
	"strings"
	"testing"

	"ralph/internal/work"
	"ralph/internal/worktest"
)

// depend is a script that leaves Cargo.toml with these dependencies.
func depend(names string) string {
	return `{ echo '[dependencies]'; printf '%s = 1\n' ` + names + `; } >Cargo.toml`
}

func dependencies(p *worktest.Project, w *work.Work) string {
	merge := rebase(p, w)
	names := p.Sh("git show " + merge.Tree + `:Cargo.toml | sed -n 's/ = 1//p' | xargs`)
	return strings.Join(append(merge.Conflicts, names), ": ")
}

func TestAManifestIsJoinedUnlessItHasAMergeRule(t *testing.T) {
	for rule, want := range map[string]string{
		"": "a b c", "* merge=text": "Cargo.toml: a c b", "* merge=union": "a c b", "* -merge": "Cargo.toml: a c",
	} {
		t.Run(rule, func(t *testing.T) {
			p := worktest.New(t, "", worktest.Files{".gitattributes": rule})
			own := p.Work(land(p, depend("a")), depend("a b"))
			land(p, depend("a c"))

			worktest.Equal(t, "the result", dependencies(p, own), want)
		})
	}
}

func TestCarriedWorkBringsNoRefusedDependencyAlong(t *testing.T) {
	for name, c := range map[string]struct{ repair, want string }{
		"the repair keeps it":    {"a refused s", "a refused s t"},
		"the repair drops it":    {"a", "Cargo.toml: a t"},
		"the repair replaces it": {"a good", "Cargo.toml: a good t"},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", nil)
			own := p.Work(p.Work(land(p, depend("a")), depend("a refused")).Commit, depend("a refused t"))
			own.Carried = true
			land(p, depend(c.repair)+"; touch repaired")

			worktest.Equal(t, "the result", dependencies(p, own), c.want)
		})
	}
}

func TestAnUndoNeverKeepsItsDependencyUnseen(t *testing.T) {
	p := worktest.New(t, "", nil)
	land(p, depend("a"))
	undo, err := p.Env.Revert("", land(p, depend("a b")))
	worktest.Must(t, err)
	land(p, depend("a b c"))

	worktest.Equal(t, "the result", dependencies(p, undo), "Cargo.toml: a b c")
}
