package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"ralph/e2e/rig"
	"ralph/e2e/rig/model"
)

func TestAFleet(t *testing.T) {
	t.Parallel()
	server := rig.StartTemporal(t)
	for name, test := range map[string]func(*testing.T, *rig.Temporal){
		"builds":        fleetBuildsAPlan,
		"keeps-secrets": fleetKeepsSecrets,
		"starts-early":  fleetStartsEarly,
		"is-steered":    fleetIsSteered,
		"loses-workers": fleetLosesWorkers,
		"fences":        fleetFencesALateResult,
		"has-a-key":     fleetHasTLSAndAKey,
		"loses-a-race":  fleetFindsALostRace,
		"refuses":       fleetRefuses,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, server)
		})
	}
}

func fleetBuildsAPlan(t *testing.T, server *rig.Temporal) {
	f := newFleet(t, server, files{
		"PLAN.md": "- [ ] T1: One\n- [ ] T2: Two\n  - agent: rare\n- [ ] T3: Three\n- [ ] T4: Four\n  - needs: T1, T3\n",
		".ralph/config.toml": `verify = ['echo "check on $WORKER"; test -f made && ! grep -q wrong T*.txt']
setup = ['echo "$WORKER" >>"$SIDE/setups"; : >made']
review = "rare"
` + fleetConfig,
		".ralph/prompts/build-auto.md": strings.Repeat("A prompt that no payload could hold.\n", 1<<17),
		"old.txt":                      "old\n",
	})
	f.env["WORKER"] = "build"
	f.agent(`mkdir "$SIDE/slot.$WORKER" || note "$WORKER is overfull"; trap 'rmdir "$SIDE/slot.$WORKER"' EXIT
[ $RALPH_KIND = review ] && { test -f $RALPH_TASK.txt && echo "VERDICT: PASS"; exit; }
echo "${#prompt}" >"$SIDE/size"
echo "$WORKER" >$RALPH_TASK.txt
case $RALPH_TASK.$RALPH_ATTEMPT in
T1.1) echo "first words"; hold T1; seq -f "line %g" 3000; rm old.txt; git add -A; git commit -qm mine ;;
T3.1) echo wrong >T3.txt; : >kept.txt ;;
T4.1) cat T1.txt T3.txt >/dev/null || exit 1; printf 'commit: Named by the agent\nlesson: Be brief\n' >$RALPH_OUTBOX ;;
esac`)
	f.hire("ann", "--slots", "1", "--agent", "scripted")
	f.hire("bob", "--slots", "1", "--agent", "scripted")
	f.hire("cat", "--slots", "1", "--agent", "scripted,rare")

	build := f.start("build", "--independent")
	f.held("T1")
	on := f.workerOf("T1")
	f.ralph(0, "status").says("on " + on)
	term := f.dashboard("watch")
	term.WaitFor(`T1 .*on ` + on + `(?s:.*)first words`)
	term.Press("q")
	b := f.browse(f.serve().page)
	b.Click(`.row[data-task="T1"]`, "on "+on)
	b.WaitFor(".entry", "first words")
	f.await("doctor to know the workers", func() bool {
		return strings.Contains(words(f.ralph(0, "doctor").output()),
			"ann, bob: 1 turn (scripted) and 1 check at once cat: 1 turn (rare, scripted)")
	})
	follow := f.start("logs", "T1", "-f")
	f.hears(follow, "first words")
	f.hears(build, "first words")
	f.release("T1")
	build.exits(0).says("on Temporal at " + server.Address)

	b.WaitFor(".story", "Landed as")
	b.Type("c")
	b.WaitFor(".following pre", "check on ")
	b.Click(".tabs a", "Diff")
	b.WaitFor(".line ins", on)

	equal(t, "where T1 ran", f.read("T1.txt"), on+"\n")
	equal(t, "where the rare agent ran", f.read("T2.txt"), "cat\n")
	equal(t, "files", words(f.sh("git ls-files '*.txt' made")), "T1.txt T2.txt T3.txt T4.txt kept.txt")
	equal(t, "notes", f.notes(), "")
	equal(t, "T3's attempts", f.task("T3").Attempts, 2)
	equal(t, "the last subject", f.sh("git log -1 --format=%s -- T4.txt"), "Named by the agent")
	contains(t, "the lessons", f.read(".ralph/notes.md"), "Be brief")
	equal(t, "the prompt is whole", f.sh(`test $(cat "$SIDE/size") -gt 4800000 && echo yes`), "yes")
	lacks(t, "where setup ran", f.read(f.side+"/setups"), "build")
	logs := f.sh("cat .ralph/logs/*/*")
	contains(t, "the logs", logs, `line 1\n`, `line 1500`, `line 3000`, "check on ")
	lacks(t, "the logs", logs, "check on build")
	f.hears(follow, "turn ended after")
	equal(t, "refs left on the remote", f.remoteRefs(), "")
	equal(t, "the remote's branch", f.sh(`git -C "$REMOTE" log --format=%s main`), "Start")
}

func fleetFindsALostRace(t *testing.T, server *rig.Temporal) {
	f := newFleet(t, server, files{"PLAN.md": unorderedPlan(2), "old": "a file that T1 renames and T2 uses\n"})
	f.env["WORKER"] = "build"
	f.agent(`hold "$RALPH_TASK"
if [ "$RALPH_TASK" = T1 ]; then mv old new; elif [ -f old ]; then echo old >uses; else echo new >uses; fi`)
	f.hire("ann", "--slots", "2")

	check := withPrelude(`note "$WORKER"; test ! -f uses || cat "$(cat uses)"`)
	build := f.start("build", "--max-attempts", "1", "--verify", check)
	f.held("T1", "T2")
	f.release("T1")
	f.reaches("T1", "done")
	f.release("T2")
	build.exits(0)

	equal(t, "where T1, T2, T2 on its own base and its repair were checked", f.notes(), "ann ann ann ann")
}

func fleetStartsEarly(t *testing.T, server *rig.Temporal) {
	f := newFleet(t, server, files{"PLAN.md": pairPlan})
	f.agent(`[ $RALPH_TASK = T1 ] || note "$(cat T1.txt)"; ` + writeOwnFile)
	f.hire("ann", "--slots", "2")

	build := f.start("build", "--verify", withPrelude("hold $RALPH_TASK"))
	f.held("T1", "T2")
	equal(t, "what T2's worker was given", f.notes(), "T1")
	equal(t, "commits meanwhile", f.subjects("main"), "Start")
	f.release("T1", "T2")
	build.exits(0)

	equal(t, "commits", f.subjects("main"), "Start, First, Second")
}

func fleetKeepsSecrets(t *testing.T, server *rig.Temporal) {
	const keyBody = "MIIEowIBAAKCAQEAmadeupmadeupmadeupmadeupmadeupmadeupmadeupmadeup"
	f := newFleet(t, server, files{"PLAN.md": "- [ ] T1: One\n- [ ] T2: Two\n"})
	f.write(files{f.side + "/pem": "-----BEGIN RSA PRIVATE KEY-----\n" + keyBody + "\n-----END RSA PRIVATE KEY-----\n"})
	f.agent(`case $RALPH_TASK in
T1) while :; do echo "my key is $MODEL_API_KEY at $WORKER$TEMPORAL_ADDRESS"; sleep 2; done &
    cat "$SIDE/pem"; ln -s "$PWD" "$MODEL_API_KEY.link" # which is left out of the work, and named in the report
    echo made-by-the-agent >.env; cp "$SIDE/pem" deploy.txt; echo T1 >T1.txt; hold T1 ;;
T2) ls -A >T2.txt ;;
esac`)
	ann := f.hire("ann")

	build := f.start("build", "--verify", `echo "$MODEL_API_KEY"; echo "$RALPH_TASK@$WORKER" >>"$SIDE/notes"`)
	f.snapshotHas("T1.txt")
	f.hears(build, "my key is [$MODEL_API_KEY] at ann")
	ref := strings.Fields(f.remoteRefs())[0]
	var history string
	f.await("live events in a heartbeat", func() bool {
		history = f.history(ref)
		return strings.Contains(history, `"live":`)
	})
	f.release("T1")
	build.exits(3).says(".env: looks like a secret", "deploy.txt: looks like a secret", "stays on the worker ann")

	history += f.history(ref)
	contains(t, "Temporal's history", history, `"worker":"ann"`, `"done":true`)
	lacks(t, "Temporal's history", history, rig.Key, "my key is", ann.env["HOME"], "T1: One")
	lacks(t, "what the agent may know", build.output(), "ann"+server.Address)
	equal(t, "T1", f.task("T1").standing(), "blocked/approval/guard")
	_, place, _ := strings.Cut(f.task("T1").Reason, " under ")
	kept, _, _ := strings.Cut(place, " ")
	equal(t, "the secret on the worker", ann.env.Run(t, ann.clone, "git", "show", kept+":.env"), "made-by-the-agent\n")

	// The user's own commit stays here. So does a secret in one that has landed.
	f.ralph(0, "approve", "T1")
	f.sh("echo committed-by-the-user >.env.local && git add .env.local && git commit -qm Mine")
	f.ralph(2, "build", "--verify", "true").says("would publish 1 commit of yours")
	f.sh("git reset -q $(git commit-tree -p HEAD^ -m Landed -m 'Ralph-Task: J1' HEAD^{tree})")
	f.ralph(0, "build", "--verify", `echo "$RALPH_TASK@$WORKER" >>"$SIDE/notes"`).
		says("Workers get neither it", "T2 is checked on this machine")

	equal(t, "what the agent saw", words(f.read("T2.txt")), ".git .ralph PLAN.md T1.txt T2.txt")
	equal(t, "what landed", words(f.sh("git ls-files")), ".env.local .ralph/config.toml PLAN.md T1.txt T2.txt")
	equal(t, "where the checks ran", f.notes(), "T1@ann T1@ann T2@")
	pushed := f.everPushed()
	contains(t, "what was pushed", pushed, "my key is", "[$MODEL_API_KEY].link")
	lacks(t, "what was pushed", pushed, rig.Key, keyBody, "made-by-the-agent", "committed-by-the-user")
}

func fleetIsSteered(t *testing.T, server *rig.Temporal) {
	f := newFleet(t, server, files{"PLAN.md": "- [ ] T1: One\n  - agent: streaming\n"})
	build := f.start("build", "--no-verify")
	f.hears(build, "no free worker has the agent streaming")
	build.says("workers none yet")
	f.await("the journal to have that", func() bool { return strings.Contains(f.task("T1").Reason, "no free worker") })
	f.ralph(0, "status").says("waits, since no free worker has the agent streaming", "ralph-fleet worker")
	term := f.dashboard("watch")
	term.WaitFor(`running · no worker`)
	term.Press("q")
	f.ralph(0, "run", "stop")
	build.exits(3) // its run ends before it has let go of the plan
	equal(t, "running", f.status().Running, false)

	f.agent(`case $(wc -l <"$SIDE/turns") in
*1) ` + refusedWith(401) + ` ;;
*2) ` + refusedWith(429) + ` ;;
*3) echo $$ >"$SIDE/pid"; echo half >half.txt; hold forever ;;
*4) echo "question: Which colour?" >$RALPH_OUTBOX ;;
*5) cp half.txt whole.txt ;;
esac
` + claudeResult)
	ann := f.hire("ann")
	f.ralph(1, "build", "--no-verify").says("on the worker ann")

	build = f.start("build", "--no-verify")
	f.held("forever")
	build.signal(syscall.SIGTERM)
	build.exits(143).says("streaming is paused until")
	f.hears(ann.process, "T1: ended, since the build cancelled it")
	equal(t, "the agent is dead", f.sh(`kill -0 $(cat "$SIDE/pid") 2>/dev/null || echo yes`), "yes")
	equal(t, "the saved work", f.sh("git show "+f.task("T1").Ref+":half.txt"), "half")

	f.ralph(3, "build", "--no-verify").says("Which colour?")
	f.ralph(0, "turn", "send", "T1", "Make it blue")
	contains(t, "the prompt", f.prompt("T1.1"), "Make it blue")
	f.ralph(0, "build", "--no-verify")

	equal(t, "turns", f.turns(), "T1.1 T1.1 T1.1 T1.1 T1.1")
	equal(t, "whole.txt", f.read("whole.txt"), "half\n")
	equal(t, "refs left on the remote", f.remoteRefs(), "")
}

// One turn goes through three workers: the first is killed, and the second is
// frozen until it has been given up on.
func fleetLosesWorkers(t *testing.T, server *rig.Temporal) {
	f := newFleet(t, server, planOf("T1: One"))
	f.env["RALPH_FLEET_LEASE"] = shortLease.String()
	f.agent(`n=$(ls step* 2>/dev/null | wc -l | tr -d ' ')
echo $$ >"$SIDE/pid$n"; echo "took step $n"; echo "$WORKER" >step$n
hold step$n
if [ $n = 1 ]; then : >late.txt; hold forever; fi`)
	for _, name := range []string{"ann", "bob", "cat"} {
		f.hire(name, "--slots", "1", "--check-slots", "0")
	}
	build := f.start("build", "--no-verify", "--max-attempts", "1")
	holder := func(step string) *worker {
		f.snapshotHas(step)
		return f.workers[f.sh(`cd "$REMOTE" &&
			git show $(git for-each-ref --format='%(refname)' refs/ralph | grep -v order | tail -1):files/`+step)]
	}
	alive := func(step string) bool {
		return f.sh(`kill -0 $(cat "$SIDE/pid`+step+`") 2>/dev/null && echo yes || true`) != ""
	}

	killed := holder("step0")
	killed.signal(syscall.SIGKILL)
	frozen := holder("step1")
	equal(t, "the first agent is alive", alive("0"), false)
	frozen.signal(syscall.SIGSTOP)
	t.Cleanup(func() { frozen.signal(syscall.SIGCONT) })
	f.release("step1")
	f.held("forever")
	leaving := holder("step2")
	refs := f.sh(`git -C "$REMOTE" for-each-ref refs/ralph`)
	frozen.signal(syscall.SIGCONT)
	f.hears(frozen.process, "ended, since its lease is lost")
	equal(t, "the second agent is alive", alive("1"), false)
	equal(t, "the third agent is alive", alive("2"), true)
	equal(t, "the remote's refs", f.sh(`git -C "$REMOTE" for-each-ref refs/ralph`), refs)
	contains(t, "what the second worker kept",
		frozen.env.Run(t, frozen.clone, "git", "log", "--all", "--name-only"), "late.txt")

	// A worker that is told to go hands its turn back at once.
	f.release("step3")
	leaving.signal(syscall.SIGTERM)
	leaving.exits(0)
	build.exits(0)

	equal(t, "turns", f.turns(), "T1.1 T1.1 T1.1 T1.1")
	equal(t, "what landed", words(f.sh("git ls-files 'step*' late.txt")), "step0 step1 step2 step3")
	f.ralph(0, "logs", "T1").says("took step 0", "took step 1", "took step 2", "took step 3")
	equal(t, "refs left on the remote", f.remoteRefs(), "")
	f.hire(killed.env["WORKER"]).says("saving what was left in")
}

// A worker freezes as it pushes its result, which reaches the remote only when
// another has the turn. The next task's job is one that Temporal loses.
func fleetFencesALateResult(t *testing.T, server *rig.Temporal) {
	f := newFleet(t, server, planOf("T1: One"))
	f.env["RALPH_FLEET_LEASE"], f.env["RALPH_FLEET_SNAPSHOT_EVERY"] = shortLease.String(), "1h"
	f.agent(`echo "$WORKER" >>T1.txt; [ $WORKER = ann ] || hold bob`)
	ann := f.machine("ann")
	ann.env.Run(t, ann.clone, "git", "config", "remote.origin.receivepack",
		`. "$SIDE/prelude.sh"; hold push; git receive-pack`)
	f.hire("ann")
	build := f.start("build", "--no-verify", "--max-attempts", "1")
	f.held("push")
	ann.signal(syscall.SIGSTOP)
	t.Cleanup(func() { ann.signal(syscall.SIGCONT) })
	f.hire("bob")
	f.held("bob")

	f.release("push")
	f.await("the late result", func() bool { return strings.Contains(f.remoteRefs(), "-T1/1") })
	ann.signal(syscall.SIGCONT)
	ann.signal(syscall.SIGINT) // so it exits once it has offered that to Temporal
	ann.exits(0)
	f.release("bob")
	build.exits(0)

	equal(t, "what landed", f.read("T1.txt"), "bob\n")
	equal(t, "turns", f.turns(), "T1.1 T1.1")

	f.env["RALPH_FLEET_SNAPSHOT_EVERY"] = "200ms"
	f.agent(`[ -f half.txt ] && cp half.txt whole.txt && exit; echo half >half.txt; hold forever`)
	f.write(files{"PLAN.md": f.read("PLAN.md") + "- [ ] T2: Two\n"})
	build = f.start("build", "--no-verify", "--max-attempts", "1")
	f.snapshotHas("half.txt")
	server.Ask(t, "workflow", "terminate", "-w", jobOf(strings.Fields(f.remoteRefs())[0]))
	build.exits(0)
	equal(t, "what came of the snapshot", f.read("whole.txt"), "half\n")
}

func fleetHasTLSAndAKey(t *testing.T, server *rig.Temporal) {
	f := newFleet(t, server, planOf("T1: One"))
	const key = "made-up-key-for-temporal"
	address, authority := server.Gate(t, key)
	for _, env := range []rig.Env{f.env, f.machine("ann").env} {
		maps.Copy(env, rig.Env{
			"TEMPORAL_ADDRESS": address, "TEMPORAL_TLS_SERVER_CA_CERT_DATA": authority, "TEMPORAL_API_KEY": key,
		})
	}
	f.hire("ann")
	f.agent(`echo "key: $TEMPORAL_API_KEY" >T1.txt`)

	f.ralph(0, "build", "--no-verify")
	equal(t, "what the agent knew", f.read("T1.txt"), "key: \n")
	f.env["TEMPORAL_API_KEY"] = "another"
	f.ralph(2, "build", "--no-verify").says("wrong key", "TEMPORAL_API_KEY")
}

func fleetRefuses(t *testing.T, server *rig.Temporal) {
	f := newFleet(t, server, planOf("T1: One"))
	with := func(name, value string) *process {
		cmd := f.command("build", "--no-verify")
		cmd.Env = append(cmd.Env, name+"="+value)
		return f.startCommand(cmd).exits(2)
	}
	with("TEMPORAL_ADDRESS", rig.FreeAddress(t)).says("cannot reach Temporal at 127.0.0.1:", "TEMPORAL_ADDRESS")
	with("TEMPORAL_NAMESPACE", "nowhere").says("cannot use Temporal's namespace nowhere")
	with("RALPH_FLEET_LEASE", "1s").says(`at least "6s"`)
	with("RALPH_FLEET_REMOTE", "far").says("there is none named far")
	with("RALPH_WORKSPACE", "shared").says("workers cannot reach your checkout")

	f.env["RALPH_VERIFY"] = "a-tool-that-only-workers-have"
	f.ralph(0, "doctor").says("the fleet's workers start it", "refuses on Temporal at "+server.Address)

	alone := filepath.Join(f.side, "bin", "ralph")
	f.write(files{filepath.Dir(alone) + "/.keep": ""})
	if err := os.Link(rig.Binary(t), alone); err != nil {
		t.Fatal(err)
	}
	f.startCommand(f.env.Command(f.dir, alone, "build", "--no-verify")).
		exits(2).says("ralph-fleet, which is neither beside ralph nor on the PATH")
	f.write(files{f.env["PATH"] + "/ralph-fleet": "#!/bin/sh\necho '{\"protocol\": 99}'; cat\n"})
	f.startCommand(f.env.Command(f.dir, alone, "build", "--no-verify")).exits(2).says("speaks protocol 99")

	w := f.machine("ann")
	f.startCommand(w.env.Command(w.clone, rig.FleetBinary(t), "worker", "--agent", "claude")).
		exits(2).says("claude is not on PATH")

	f.hire("bob", "--agent", "rare", "--check-slots", "0")
	f.env["RALPH_REVIEW"] = "streaming"
	f.await("doctor to know the worker", func() bool { return strings.Contains(f.ralph(0, "doctor").output(), "bob: ") })
	f.ralph(0, "doctor").says("none has the agent scripted yet none has the agent streaming yet none runs checks yet")
	delete(f.env, "RALPH_REVIEW")

	// A worker's setup fails, and what it printed is not for Temporal to read.
	f.hire("ann")
	f.env["RALPH_SETUP"] = `git -C "$SIDE/refuses.git" for-each-ref --format='%(refname)' refs/ralph >"$SIDE/ref"; ` +
		`echo no-such | tr a-z A-Z; exit 9`
	f.ralph(1, "build", "--no-verify").says("the worker ann could not do it: setup failed", "NO-SUCH")
	history := f.history(words(f.read(f.side + "/ref")))
	contains(t, "Temporal's history", history, "setup failed")
	lacks(t, "Temporal's history", history, "NO-SUCH")
	equal(t, "turns", f.turns(), "")

	// So it does in an outage that begins after the turn, and no attempt is spent on that.
	f.env["RALPH_SETUP"] = `test ! -e "$SIDE/outage" || { ` + f.env["RALPH_SETUP"] + "; }"
	f.agent(`: >"$SIDE/outage"; ` + writeOwnFile)
	f.ralph(1, "build", "--verify", "true").says("without the task's work too", "NO-SUCH", "could not be judged")
	history = f.history(f.sh(`tail -1 "$SIDE/ref"`))
	contains(t, "Temporal's history", history, "fails without the task")
	lacks(t, "Temporal's history", history, "NO-SUCH")
	equal(t, "turns", len(strings.Fields(f.turns())), 1)
}

func TestAFleetOutlastsAServerThatForgetsItsJobs(t *testing.T) {
	t.Parallel()
	server := rig.StartTemporal(t)
	f := newFleet(t, server, planOf("T1: One", "T2: Two"))
	f.agent(`[ -e half.$RALPH_TASK ] || { echo half >half.$RALPH_TASK; hold $RALPH_TASK; }; ` + writeOwnFile)
	ann := f.hire("ann", "--slots", "2")
	build := f.start("build", "--independent", "--no-verify")
	f.snapshotHas("half.T1")
	f.snapshotHas("half.T2")

	// T1 ends while there is no server, and T2 runs on.
	server.Kill()
	f.release("T1")
	f.hears(ann.process, "T1: done")
	server.Forget()
	f.hears(ann.process, "T2: ended, since its lease is lost")
	build.exits(0)
	equal(t, "turns", sortedWords(f.turns()), "T1.1 T2.1 T2.1")
	equal(t, "files", words(f.sh("git ls-files '*T[12]*'")), "T1.txt T2.txt half.T1 half.T2")

	ann.signal(syscall.SIGINT) // it would wait for a job that it still held
	lacks(t, "the worker's output", ann.exits(0).output(), "trying the remote again")
}

func TestAFleetsTurnsOutlastTheBuildAndTheServer(t *testing.T) {
	t.Parallel()
	server := rig.StartTemporal(t)
	f := newFleet(t, server, planOf("T1: One", "T2: Two", "T3: Three", "T4: Four"))
	const lease = 2 * slowStep // a worker has half of it to get back to a server that is still starting
	f.env["RALPH_FLEET_LEASE"] = lease.String()
	f.agent(`hold $RALPH_TASK; ` + writeOwnFile)
	for _, name := range []string{"ann", "bob", "cat"} {
		f.hire(name, "--slots", "1")
	}
	args := []string{"build", "--independent", "--verify", "true"}
	build := f.start(args...)
	f.held("T1", "T2", "T3")
	first, second := f.workers[f.workerOf("T1")], f.workers[f.workerOf("T2")]

	// Another build is told to end while there is no server to pass that on.
	other := newFleet(t, server, planOf("T1: One"))
	other.env["RALPH_FLEET_QUEUE"], other.machine("dan").env["RALPH_FLEET_QUEUE"] = "other", "other"
	other.agent(`hold T1; ` + writeOwnFile)
	other.hire("dan")
	stranded := other.start("build", "--no-verify")
	other.held("T1")

	// T1 ends while there is no build.
	build.signal(syscall.SIGKILL)
	build.exits(-1)
	f.release("T1")
	f.hears(first.process, "T1: done")
	contains(t, "the reason", f.task("T2").Reason, "its turn went on in the fleet")
	build = f.start(args...)
	f.reaches("T1", "done")
	f.held("T4")

	// T2 ends while there is no server, and T3 and T4 run on. It is down for longer than a lease.
	server.Kill()
	outage := time.After(lease + time.Second)
	stranded.signal(syscall.SIGTERM)
	f.release("T2")
	f.hears(second.process, "T2: done")
	f.hears(build, "does not answer")
	stranded.exits(143).says("does not answer", "its work is kept")
	<-outage
	server.Start()
	other.release("T1")
	other.ralph(0, "build", "--no-verify")
	equal(t, "the other build's turns", other.turns(), "T1.1")
	f.reaches("T2", "done")
	f.release("T3", "T4")
	build.exits(0)

	equal(t, "turns", words(f.sh(`sort "$SIDE/turns"`)), "T1.1 T2.1 T3.1 T4.1")
	equal(t, "standings", f.standings(), "T1=done T2=done T3=done T4=done")
	equal(t, "refs left on the remote", f.remoteRefs(), "")
}

func TestRealClaudeResumesItsConversationOnAWorker(t *testing.T) {
	if !isolatedWithAFleet(t) {
		return
	}
	f := newFleet(t, rig.StartTemporal(t), planOf("T1: Greet"))
	provider := model.Start(t, func(r model.Request) model.Reply {
		if isRepair(r) {
			return model.Steps(model.Shell("echo hello >hello.txt"))(r)
		}
		return model.Steps(model.Write("hello.txt", "hullo\n").Saying("Writing it."))(r)
	})
	ann := f.machine("ann")
	rig.Agent(t, ann.env, "claude", provider, ann.clone)
	f.hire("ann").says("claude")

	f.ralph(0, "build", "--agent", "claude", "--verify", "grep hello hello.txt").says("Writing it.", "tokens in")

	equal(t, "what landed", f.read("hello.txt"), "hello\n")
	requests := provider.Requests()
	equal(t, "prompts in the last conversation", strings.Count(requests[len(requests)-1].Conversation, "T1: Greet"), 2)
}
