package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ralph/e2e/rig"
)

// ciJob is a clone as a CI service makes it: shallow, with a detached HEAD and no
// git identity. ralph and the examples are on its PATH, for any user to run.
func (p *project) ciJob() *project {
	p.t.Helper()
	job := p.elsewhere("--depth=1")
	job.sh(`git checkout -q --detach; git branch -qD main; rm "$HOME/.gitconfig"`)
	job.env.Run(p.t, rig.Root(p.t), "cp", rig.Binary(p.t),
		"examples/ci/build.sh", "examples/ci/as-user.sh", job.env["PATH"])
	return job
}

func (p *project) script(code int, name string, args ...string) *process {
	p.t.Helper()
	return p.startCommand(p.env.Command(p.dir, name, args...)).exits(code)
}

func TestCIJobsCarryOnFromShallowClonesWithADetachedHead(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": gatedSecond}.configured("verify = ['test -e T1.txt']"))
	p.sh("git commit -q --allow-empty -m Later")
	p.withOrigin()

	first := p.ciJob()
	equal(t, "shallow", first.sh("git rev-parse --is-shallow-repository"), "true")
	equal(t, "done", first.script(3, "build.sh", "ralph/PLAN").object().Counts.Done, 1)
	first.ralph(0, "report").says("T2")
	equal(t, "the checkout", first.sh("git status --porcelain --branch"), "## HEAD (no branch)")

	equal(t, "done", p.ciJob().script(3, "build.sh", "ralph/PLAN").object().Counts.Done, 1)

	p.sh("git fetch -q; git switch -q ralph/PLAN")
	p.ralph(0, "approve", "T2")
	p.sh("git push -q")

	equal(t, "ok", p.ciJob().script(0, "build.sh", "ralph/PLAN").object().OK, true)
	p.sh("git pull -q")
	equal(t, "commits", p.subjects("ralph/PLAN"), "Start, Later, First, Second, Third")
	equal(t, "turns", p.turns(), "T1.1 T2.1 T3.1")
	equal(t, "parcels", p.pushedWork(), "")
}

func TestACIRunnerThatKeepsItsCloneCatchesUp(t *testing.T) {
	t.Parallel()
	for name, checkout := range map[string]string{"detached": "true", "on the branch": "git switch -q ralph/PLAN"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, files{"PLAN.md": gatedSecond}.configured("verify = []")).withOrigin()
			job := p.ciJob()
			job.script(3, "build.sh", "ralph/PLAN")
			p.sh("git fetch -q; git switch -q ralph/PLAN")
			p.ralph(0, "approve", "T2")
			p.sh("git push -q")

			job.sh(checkout)
			job.script(0, "build.sh", "ralph/PLAN")
			p.sh("git pull -q")
			equal(t, "commits", p.subjects("ralph/PLAN"), "Start, First, Second, Third")
			equal(t, "turns", p.turns(), "T1.1 T2.1 T3.1")
		})
	}
}

func TestACIJobRunsAsAUserOtherThanRoot(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan}).withOrigin()
	p.agent(`id -u >user`)
	job := p.ciJob()
	if os.Geteuid() == 0 {
		job.sh("ln -s " + rig.Need(t, "setpriv") + " " + rig.Need(t, "chown") + ` "$PATH"`)
		job.sh(`chmod 755 "$PATH" ` + filepath.Dir(filepath.Dir(job.dir)) + `; chmod 1777 "$TMPDIR"; chown -R nobody "$SIDE"`)
	}
	job.script(0, "as-user.sh", "build.sh", "ralph/PLAN", "--no-verify")

	user := p.sh(`git --git-dir="$SIDE/origin" show ralph/PLAN:user`)
	if strings.Trim(user, "0") == "" {
		t.Errorf("the agent ran as user %q", user)
	}
}
