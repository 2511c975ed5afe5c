package e2e

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"ralph/e2e/rig"
)

// withOrigin gives a project a remote, which is $SIDE/origin.
func (p *project) withOrigin() *project {
	p.t.Helper()
	p.sh(`git clone -q --bare . "$SIDE/origin" && git remote add origin "file://$SIDE/origin" && git fetch -q origin`)
	return p
}

// elsewhere clones the remote for another user. The two share only $SIDE, so
// turns lists those of both.
func (p *project) elsewhere(options ...string) *project {
	p.t.Helper()
	other := &project{t: p.t, env: rig.NewEnv(p.t), dir: filepath.Join(p.t.TempDir(), "clone"), side: p.side}
	other.env["SIDE"], other.env["RALPH_SANDBOX_PATHS"] = p.side, p.side
	p.sh(`git clone -q ` + strings.Join(options, " ") + ` "file://$SIDE/origin" '` + other.dir + `'`)
	return other
}

// pushedWork lists the task of each parcel on the remote.
func (p *project) pushedWork() string {
	p.t.Helper()
	return words(p.sh(`git -C "$SIDE/origin" for-each-ref --format='%(refname)' refs/ralph | cut -d/ -f5`))
}

const (
	gatedSolo   = "- [ ] T1: First\n  - gate: approval\n"
	gatedSecond = "- [ ] T1: First\n- [ ] T2: Second\n  - gate: approval\n- [ ] T3: Third\n"
)

func TestPushedWorkIsApprovedInAnotherClone(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": gatedSecond}.
		configured("verify = ['echo $RALPH_TASK >>$SIDE/notes']")).withOrigin()
	p.agent(writeOwnFile + `; echo "commit: Do $RALPH_TASK" >"$RALPH_OUTBOX"`)
	p.ralph(3, "build", "--push-work").says("pushed to origin with the work that has not landed")
	equal(t, "parcels", p.pushedWork(), "T2")
	checked := p.notes() // T2 starts early, so the two may be checked side by side
	equal(t, "checks here", inOrder(checked), "T1 T2")

	other := p.elsewhere("--depth=1")
	other.sh("echo mine >mine; git add mine; git commit -qm Mine")
	other.ralph(0, "approve", "T2").says("fetched T2's work from origin")
	equal(t, "turns", p.turns(), "T1.1 T2.1")
	equal(t, "checks", p.notes(), checked+" T2")
	equal(t, "commits", other.subjects("main"), "Do T1, Mine, Do T2")
	equal(t, "the work", other.read("T2.txt"), "T2\n")

	// Work that has landed once is spent, though its parcel is still there.
	other.ralph(0, "undo", "T2")
	other.ralph(2, "approve", "T2").says("no work to approve")
}

func TestABuildElsewherePaysForNoPushedTurn(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"PLAN.md": "- [ ] T1: Write\n- [ ] T2: Survey\n  - access: read\n- [ ] T3: Ask\n",
	}).withOrigin()
	p.agent(`case $RALPH_TASK in
T1) ` + writeOwnFile + ` ;;
T2) echo "There are nine." ;;
T3) case $prompt in *Blue*) ` + writeOwnFile + ` ;; *) echo "question: Which colour?" >"$RALPH_OUTBOX" ;; esac ;;
esac`)
	build := p.start("build", "--push-work", "--independent", "--verify", withPrelude("hold check"))
	p.await("all three to be pushed", func() bool { return p.pushedWork() == "T1 T2 T3" })
	build.signal(syscall.SIGKILL)
	build.exits(-1)

	other := p.elsewhere()
	other.ralph(3, "build", "--independent", "--verify", "true").
		says("carries on from the work on origin", "Which colour?")
	equal(t, "turns", sortedWords(p.turns()), "T1.1 T2.1 T3.1")
	equal(t, "standings", other.standings(), "T1=done T2=done T3=blocked/manual/question")
	contains(t, "the log", other.sh("git log"), "There are nine.")

	other.ralph(0, "task", "retry", "T3", "-m", "Blue")
	other.ralph(0, "build", "--push-work", "--verify", "true")
	equal(t, "parcels", p.pushedWork(), "")
	other.ralph(0, "clean")
	equal(t, "refs", other.sh("git for-each-ref refs/ralph"), "")
	equal(t, "the remote", p.sh(`git -C "$SIDE/origin" rev-parse main`), other.sh("git rev-parse main"))
}

func TestAnInterruptedTurnIsPushedAndCarriedOn(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan}).withOrigin()
	p.agent(`[ -e half ] && echo done >rest || { echo half >half; hold turn; }`)
	build := p.start("build", "--push-work", "--no-verify")
	p.held("turn")
	build.signal(syscall.SIGTERM)
	build.exits(143)

	other := p.elsewhere()
	other.ralph(0, "build", "--verify", "test -e half -a -e rest")
	contains(t, "the prompt", p.prompt("T1.1"), "Work so far")
}

func TestAFailedTasksPushedWorkGetsNewAttempts(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": "- [ ] T1: First\n  - verify: cat work; grep -q 2 work\n"}).withOrigin()
	p.agent(`echo "attempt $RALPH_ATTEMPT" >>work`)
	p.ralph(1, "build", "--push-work", "--max-attempts", "1")

	other := p.elsewhere()
	other.ralph(0, "build", "--max-attempts", "1").says("carries on from the work on origin")
	contains(t, "the prompt", p.prompt("T1.2"), "Why the last attempt did not land", "attempt 1")
	equal(t, "the work", other.read("work"), "attempt 1\nattempt 2\n")
}

func TestNewerPushedWorkReplacesOnlyWhatWasPushed(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": gatedSolo}.configured("push_work = true\nverify = []")).withOrigin()
	p.agent(`echo "turn $RALPH_ATTEMPT" >>work`)
	p.ralph(3, "build")
	other := p.elsewhere()
	other.ralph(0, "reject", "T1", "-m", "Once more")
	other.ralph(3, "build")
	contains(t, "the prompt", p.prompt("T1.2"), "Once more")
	equal(t, "parcels", p.pushedWork(), "T1")

	edit := filepath.Join(p.task("T1").Workspace, "by-hand")
	p.write(files{edit: "mine"})
	lacks(t, "the diff", p.ralph(0, "diff", "T1").says("+mine").output(), "turn 2")
	p.sh("rm " + edit)
	p.ralph(0, "diff", "T1").says("+turn 2")

	// An approval is for what was shown, whatever has been pushed since.
	other.ralph(0, "turn", "send", "T1", "And again")
	p.ralph(0, "approve", "T1")
	equal(t, "the work", p.read("work"), "turn 1\nturn 2\n")
	equal(t, "parcels", p.pushedWork(), "")
}

func TestPushedWorkLeavesSecretsBehind(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan}).withOrigin()
	p.env["SHOP_TOKEN"] = "made-up-token"
	const token = "npm" + "_m4deupq8zr2xk7vb1nt5wy9cl3hj6fd0sg4a"
	p.agent(writeOwnFile + `; echo PASSWORD=made-up-password >.env; touch ` + token + `.txt; echo "I used $SHOP_TOKEN"`)
	p.ralph(3, "build", "--push-work", "--no-verify").says("pushed without what looks like a secret: .env")
	everything := p.sh(`git -C "$SIDE/origin" cat-file --batch-all-objects --batch`)
	contains(t, "the remote", everything, "I used [$SHOP_TOKEN]")
	lacks(t, "the remote", everything, "made-up-")
	lacks(t, "the remote", everything, token)

	other := p.elsewhere()
	other.ralph(3, "build", "--no-verify").
		says(".env: looks like a secret or holds uncommitted text, so it is not in the work")
	other.ralph(0, "approve", "T1")
	equal(t, "files", other.filesIn("main"), "T1.txt")
}

func TestPushedWorkIsLeftAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": gatedSolo}.configured("verify = []")).withOrigin()
	p.ralph(3, "build", "--push-work")

	other := p.elsewhere()
	other.env["RALPH_FETCH_WORK"] = "false"
	other.ralph(2, "approve", "T1").says("no work to approve")

	delete(other.env, "RALPH_FETCH_WORK")
	other.write(files{"PLAN.md": "- [ ] T1: Another feature\n"})
	other.ralph(0, "build", "--push-work")
	equal(t, "turns", p.turns(), "T1.1 T1.1")
	equal(t, "parcels", p.pushedWork(), "T1")
}

func TestARemoteThatFailsPushedWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": gatedSecond}.configured("verify = []"))
	p.ralph(2, "build", "--push-work").says("there is no remote")
	p.withOrigin().sh(`mv "$SIDE/origin" "$SIDE/away"`)
	p.ralph(2, "build", "--push-work").says("origin, which cannot be read")
	equal(t, "turns", p.turns(), "")
	p.ralph(3, "build")

	p.sh(`mv "$SIDE/away" "$SIDE/origin"; git -C "$SIDE/origin" config receive.hideRefs refs/ralph`)
	p.ralph(1, "build", "--push-work").says("pushing T2's work to origin", "hidden ref")
	p.sh(`git -C "$SIDE/origin" config --unset receive.hideRefs`)
	p.ralph(3, "build", "--push-work")
	equal(t, "parcels", p.pushedWork(), "T2")
	equal(t, "turns", p.turns(), "T1.1 T2.1")
}

func TestASignalWhileTheRemoteIsAskedBlamesNoRemote(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: First")).withOrigin()
	p.sh(`git config remote.origin.uploadpack '. "$SIDE/prelude.sh"; hold remote; git upload-pack'`)

	build := p.start("build", "--no-verify", "--push-work")
	p.held("remote")
	build.signal(syscall.SIGTERM)

	lacks(t, "the output", build.exits(143).says("interrupted before any work began").output(), "cannot be read")
}

func TestPushedWorkThatIsTakenBackStaysGone(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": gatedSolo}.configured("verify = []\nmax_attempts = 1")).withOrigin()
	p.agent(`case $RALPH_ATTEMPT in 1) echo bad >bad ;; 2) rm -f bad ;; *) echo good >good ;; esac`)
	p.ralph(3, "build", "--push-work")
	p.ralph(0, "reject", "T1", "-m", "Take it out")
	p.ralph(1, "build").says("the agent changed nothing")
	p.ralph(2, "approve", "T1").says("no work to approve")
	equal(t, "standings", p.standings(), "T1=failed")

	p.ralph(1, "build", "--push-work")
	equal(t, "parcels", p.pushedWork(), "T1")
	other := p.elsewhere()
	other.ralph(2, "approve", "T1").says("no work to approve")
	other.ralph(3, "build")
	contains(t, "the prompt", p.prompt("T1.3"), "Take it out")
	other.ralph(0, "approve", "T1")
	equal(t, "files", other.filesIn("main"), "good")
}

func TestATurnThatMadeNothingHidesNoPushedWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": gatedSolo}.configured("verify = []\nmax_attempts = 1")).withOrigin()
	p.ralph(3, "build", "--push-work")

	idle := p.elsewhere()
	idle.env["RALPH_FETCH_WORK"] = "false"
	p.agent("true")
	idle.ralph(1, "build", "--push-work").says("the agent changed nothing")
	p.elsewhere().ralph(0, "diff", "T1").says("+T1")
}

func TestLandedWorkIsPushedThoughItsBranchIsRefused(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": "- [ ] T1: First\n- [ ] T2: Second\n"}).withOrigin()
	p.write(files{p.side + "/receive.sh": prelude + `hold push; exec git receive-pack "$@"`})
	p.sh(`git config remote.origin.receivepack "sh $SIDE/receive.sh"
		git -C "$SIDE/origin" config receive.hideRefs refs/heads`)
	build := p.start("build", "--push-work", "--no-verify")
	p.reaches("T2", "done")
	p.release("push")
	build.exits(1).says("origin refuses pushes to main")
	equal(t, "parcels", p.pushedWork(), "T1 T2")

	p.elsewhere().ralph(0, "build", "--no-verify")
	equal(t, "turns", p.turns(), "T1.1 T2.1")
}

func TestPushedWorkThatCannotBeFetchedIsNotDoneAgain(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": gatedSecond}.configured("verify = []\npush_work = true")).withOrigin()
	p.ralph(3, "build")

	other := p.elsewhere()
	other.sh("git config --global uploadpack.packObjectsHook false") // refs can still be listed
	other.ralph(1, "build").says("T2's work in refs/ralph/work/", "could not be fetched")
	other.sh("git config --global --unset uploadpack.packObjectsHook")
	other.ralph(3, "build").says("carries on from the work on origin")
	equal(t, "turns", p.turns(), "T1.1 T2.1")
}
