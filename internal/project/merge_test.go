package project_test

import (
	"strings"
	"testing"

	"ralph/internal/git"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

// old has enough lines for git to follow a rename.
var old = strings.Repeat("- an old entry\n", 20)

// land commits what a script does, and returns the new tip.
func land(p *worktest.Project, script string) string {
	return p.Sh(script + "\ngit add -A; git commit -qm Landed; git rev-parse HEAD")
}

func rebase(p *worktest.Project, w *work.Work) git.Merge {
	p.T.Helper()
	merge, err := p.Env.Rebase(work.Definition{}, w, p.Tip())
	worktest.Must(p.T, err)
	return merge
}

// newLines gives a merged file on one line, without its old entries, and with one sign for each marker.
func newLines(p *worktest.Project, merge git.Merge, file string) string {
	return p.Sh("git show " + merge.Tree + ":" + file +
		` | tr -d '\0' | sed '/an old entry/d; s/^\([<=>]\).*/\1/' | xargs`)
}

func TestARenameBringsNoRefusedLineAlong(t *testing.T) {
	const union, last = "* merge=union", "* merge=last"
	for name, c := range map[string]struct{ rule, repair, own, conflicts, want string }{
		"union, by the repair":    {union, "mv a b", "", "", "good own"},
		"union, by the task":      {union, "", "mv a b", "", "good own"},
		"union, by both":          {union, "mv a b", "mv a b", "", "good own"},
		"a driver, by the repair": {last, "mv a b", "", "b", "< good = own >"},
		"a driver, by the task":   {last, "", "mv a b", "b", "< good = own >"},
		"the default driver":      {"", "git config merge.default union; mv a b", "", "b", "< good = own >"},
		"a driver, of a binary":   {last, `printf '\0' >>a; mv a b`, "", "b", "good"},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", worktest.Files{"a": old, ".gitattributes": c.rule})
			p.Sh("git config merge.last.driver 'cp %B %A'")
			own := p.Work(p.Work(p.Tip(), "echo refused >>a").Commit, "echo own >>a; "+c.own)
			own.Carried = true
			land(p, "echo good >>a; "+c.repair)

			merge := rebase(p, own)

			worktest.Equal(t, "conflicts", strings.Join(merge.Conflicts, " "), c.conflicts)
			worktest.Equal(t, "b", newLines(p, merge, "b"), c.want)
			worktest.Equal(t, "files with the refused line", p.Sh("git grep -l refused "+merge.Tree+" || true"), "")
		})
	}
}

func TestAConflictOfNamesShowsNoRefusedLine(t *testing.T) {
	const other = "echo other >NEWS"
	for name, c := range map[string]struct{ repair, own, file, want string }{
		"two new names":                 {"mv a NEWS", "mv a z", "z", "< good = own >"},
		"two new names of a binary":     {`printf '\0' >>a; mv a NEWS`, "mv a z", "z", "good"},
		"the repair takes a used name":  {"mv a NEWS", other, "NEWS", "< < good = own > = other >"},
		"the task takes a used name":    {other, "mv a NEWS", "NEWS", "< other = < good = own > >"},
		"it takes a replacement's name": {"rm a; " + other, "mv a NEWS", "NEWS", "< other = own >"},
	} {
		for _, rule := range []string{"", "* merge=union"} {
			t.Run(name+" "+rule, func(t *testing.T) {
				p := worktest.New(t, "", worktest.Files{"a": old, ".gitattributes": rule})
				own := p.Work(p.Work(p.Tip(), "echo refused >>a").Commit, "echo own >>a; "+c.own)
				own.Carried = true
				land(p, "echo good >>a; "+c.repair)

				merge := rebase(p, own)

				worktest.Contains(t, "conflicts", strings.Join(merge.Conflicts, " "), c.file)
				worktest.Equal(t, c.file, newLines(p, merge, c.file), c.want)
				worktest.Equal(t, "files with the refused line", p.Sh("git grep -l refused "+merge.Tree+" || true"), "")
			})
		}
	}
}

func TestTwoFilesWithOneNewNameShowNoRefusedLine(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{"a": old, "b": strings.ReplaceAll(old, "-", "*")})
	own := p.Work(p.Work(p.Tip(), "echo refused | tee -a a >>b").Commit, "echo own | tee -a a >>b; mv a z")
	own.Carried = true
	land(p, "echo good | tee -a a >>b; mv b z")

	worktest.Equal(t, "z", newLines(p, rebase(p, own), "z"), "< < good = own > = < good = own > >")
}

func TestAnUndoTakesOutItsOwnLinesOrConflicts(t *testing.T) {
	const conflict = "conflict"
	for name, c := range map[string]struct{ file, rule, later, want string }{
		"a changelog":             {"NEWS", "", "echo three >>NEWS", "one three"},
		"a renamed one":           {"NEWS", "", "echo three >>NEWS; mv NEWS CHANGES", "one three"},
		"a reworded entry":        {"NEWS", "", "sed s/two/second/ NEWS >x; mv x NEWS", conflict},
		"joining is off":          {"NEWS", "text", "echo three >>NEWS", conflict},
		"code":                    {"code", "", "echo three >>code", conflict},
		"union":                   {"data", "union", "echo three >>data", "one three"},
		"union, in a new mode":    {"data", "union", "echo three >>data; chmod +x data", "one three"},
		"union, reworded":         {"data", "union", "sed s/two/second/ data >x; mv x data", conflict},
		"a driver that keeps it":  {"data", "first", "echo three >>data", "one two three"},
		"a driver that undoes it": {"data", "last", "echo three >>data", "one"},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", worktest.Files{c.file: old + "one\n"})
			if c.rule != "" {
				land(p, "echo '* merge="+c.rule+"' >.gitattributes")
			}
			p.Sh("git config merge.last.driver 'cp %B %A'; git config merge.first.driver true")
			undo, err := p.Env.Revert("", land(p, "echo two >>"+c.file))
			worktest.Must(t, err)
			land(p, c.later)

			merge, got := rebase(p, undo), conflict

			if len(merge.Conflicts) == 0 {
				got = newLines(p, merge, p.Sh("git grep -l 'an old entry'"))
			}
			worktest.Equal(t, "the result", got, c.want)
		})
	}
}

func TestChangelogsAreJoinedAsTheirAuthorsMeant(t *testing.T) {
	const bom = "\ufeff"
	for name, c := range map[string]struct{ base, landed, own, want string }{
		"after a BOM": {bom + "- old\n", bom + "- a\n- old\n", bom + "- b\n- old\n", bom + "- b\n- a\n- old\n"},
		"a heading after a BOM": {
			bom + "## 1\n", bom + "## 2\n- a\n## 1\n", bom + "## 2\n- b\n## 1\n", bom + "## 2\n- b\n- a\n## 1\n",
		},
		"one heading on each side of a blank line": {
			"## 2\n\n## 1\n### A\n", "## 2\n\n### A\n\n- a\n\n## 1\n### A\n", "## 2\n### A\n- b\n\n## 1\n### A\n",
			"## 2\n### A\n- b\n- a\n\n## 1\n### A\n",
		},
		"one heading on each side of a section": {
			"### B\n- x\n", "### A\n- a\n### B\n- x\n", "### B\n- x\n### A\n- b\n", "### A\n- a\n- b\n### B\n- x\n",
		},
		"one heading twice, and a footer": {
			"### B\n- x\n\n[1]: url\n", "### A\n- a\n### B\n- x\n\n[1]: url\n", "### B\n- x\n### A\n- b\n\n[1]: url\n",
			"### A\n- a\n### B\n- x\n### A\n- b\n\n[1]: url\n",
		},
		"a heading that was there twice": {
			"## A\n- x\n## A\n", "- a\n## A\n- x\n## A\n", "## A\n- x\n## A\n- b\n", "- a\n## A\n- x\n## A\n- b\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", worktest.Files{"CHANGELOG.md": c.base})
			own := p.Work(p.Tip(), "printf %s '"+c.own+"' >CHANGELOG.md")
			land(p, "printf %s '"+c.landed+"' >CHANGELOG.md")

			merge := rebase(p, own)

			worktest.Equal(t, "conflicts", strings.Join(merge.Conflicts, " "), "")
			worktest.Equal(t, "the changelog", p.Sh("git show "+merge.Tree+":CHANGELOG.md")+"\n", c.want)
		})
	}
}

func TestAMarkerAfterABOMIsSeen(t *testing.T) {
	const bom = "\ufeff"
	p := worktest.New(t, "", worktest.Files{"a": bom + "old\n"})
	own := p.Work(p.Work(p.Tip(), "echo "+bom+"refused >a").Commit, "echo "+bom+"own >a")
	own.Carried = true
	tip := land(p, "echo "+bom+"good >a")
	firstLine := p.Work(tip, "git show "+rebase(p, own).Tree+":a | head -n 1 >a")

	marked, err := p.Env.Repo.Marked(tip, firstLine.Commit, []string{"a"})

	worktest.Must(t, err)
	worktest.Equal(t, "files with markers", strings.Join(marked, " "), "a")
}
