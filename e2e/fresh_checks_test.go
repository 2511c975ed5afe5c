package e2e

import (
	"testing"

	"ralph/e2e/rig"
)

func TestChecksGetOnlyWhatSetupMade(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One").and(".gitignore", "warm/\n").configured(`cache = ["warm/"]
setup = ['mkdir -p node_modules/dep; echo fail >node_modules/dep/index.js; `+
		`ln "$SIDE/store" node_modules/dep/linked.js']`))
	p.write(files{p.side + "/store": "fail\n"})
	p.agent(`echo $RALPH_ATTEMPT >T1.txt; echo pass >node_modules/dep/index.js`)

	p.ralph(1, "build", "--max-attempts", "2", "--verify", "grep pass node_modules/dep/index.js").says("check failed")

	equal(t, "commits", p.subjects("main"), "Start")
}

func TestGoTestIsNotAnsweredFromItsCache(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two").and("go.mod", "module m\ngo 1.22\n").
		and("tool.sh", "exit 0\n").and("m_test.go", `package m
import ("os/exec"; "testing")
func TestTool(t *testing.T) { if exec.Command("sh", "tool.sh").Run() != nil { t.Fail() } }`))
	p.agent(writeOwnFile + "; [ $RALPH_TASK = T1 ] || echo 'exit 1' >tool.sh")

	p.ralph(1, "build", "--max-attempts", "1")

	equal(t, "standings", p.standings(), "T1=done T2=failed")
}

func TestChecksSeeTheBytesAndModesThatLand(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan, "old.txt": "a\nb\n"})
	p.sh("git config core.autocrlf true; git config core.fileMode false; git config core.safecrlf true")
	p.agent(`printf 'c\r\nd\n' >new.txt; echo 'exit 0' >run; chmod +x run`)

	p.ralph(0, "build",
		"--verify", `test "$CI" = true && for f in old.txt new.txt; do git cat-file blob :$f | cmp - $f || exit; done &&
		git ls-files --format='%(objectmode)' run >"$SIDE/notes" && ./run`)

	equal(t, "the mode that was checked", p.notes(), p.sh("git ls-tree --format='%(objectmode)' main run"))
	equal(t, "the file", p.sh("git cat-file blob main:new.txt"), "c\nd")
}

// withSubmodule adds lib, at the first of its two versions.
func (p *project) withSubmodule() {
	p.t.Helper()
	p.sh(`git config --global protocol.file.allow always; git init -q "$SIDE/lib"
		(cd "$SIDE/lib"; for v in v1 v2; do echo $v >version; git add .; git commit -qm $v; git tag $v; done)
		git submodule -q add "$SIDE/lib" lib; git -C lib checkout -q v1; git commit -qam Vendor`)
}

func TestChecksSeeSubmodulesAtTheCommitThatLands(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": pairPlan})
	p.withSubmodule()
	p.agent(writeOwnFile + "; [ $RALPH_TASK = T1 ] || git -C lib checkout -q v2")

	p.ralph(0, "build", "--verify", `echo "$RALPH_TASK:$(cat lib/version)" >>"$SIDE/notes"`)

	equal(t, "what the checks saw", inOrder(p.notes()), "T1:v1 T2:v2")
	equal(t, "the landed submodule", p.sh("git rev-parse main:lib"), p.sh("git -C lib rev-parse v2"))
}

func TestACheckThatPassesAgainstAnothersServerIsRunAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": unorderedPlan(2)})
	p.agent(heldTurn + writeOwnFile)
	const check = `. "$SIDE/prelude.sh"; exec 8>"$SIDE/port"
		flock -n 8 || { echo bind: address already in use; note clash; exit 0; }; hold $RALPH_TASK; ! test -e T2.txt`
	build := p.start("build", "--max-attempts", "1", "--verify", check)

	p.queued("T1")
	p.release("turn.T2")
	p.await("a clash", func() bool { return p.notes() != "" })
	p.release("T1", "T2")
	build.exits(1)

	equal(t, "standings", p.standings(), "T1=done T2=failed")
}

func TestChecksThatFailEachOtherRunOneAtATime(t *testing.T) {
	t.Parallel()
	rig.Need(t, "flock")
	p := newProject(t, files{"PLAN.md": unorderedPlan(4)})
	// The first to take the port keeps it until another has failed to.
	const check = `. "$SIDE/prelude.sh"; exec 8>"$SIDE/port"; flock -n 8 || { note clash; exit 1; }; hold port`

	build := p.start("build", "-j", "4", "--max-attempts", "1", "--verify", check)
	p.await("a clash", func() bool { return p.notes() != "" })
	p.release("port")
	build.exits(0)

	equal(t, "turns", sortedWords(p.turns()), "T1.1 T2.1 T3.1 T4.1")
}
