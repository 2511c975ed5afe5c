package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

type jobReport struct {
	task
	Text, Answer, Next         string
	Running, Cancelled, Undone bool
}

// newJobProject has a check that fails on a file named bad. Its jobs end with the test.
func newJobProject(t *testing.T, keys string) *project {
	p := newProject(t, files{}.configured(`verify = ["! test -e bad"]`+"\n"+keys))
	t.Cleanup(func() {
		for _, job := range p.jobList() {
			_ = p.command("jobs", "cancel", job.ID).Run() // it refuses one that has landed, once its process is gone
		}
	})
	return p
}

func (p *project) jobList() (jobs []jobReport) {
	p.t.Helper()
	out, err := p.command("jobs", "--json").Output()
	if err == nil {
		err = json.Unmarshal(out, &jobs)
	}
	if err != nil {
		p.t.Fatal(err)
	}
	return jobs
}

// jobsRest waits until no job is at work, and requires their standings.
func (p *project) jobsRest(want string) {
	p.t.Helper()
	var standings []string
	p.await("the jobs to rest", func() bool {
		standings = nil
		for _, job := range p.jobList() {
			if standings = append(standings, job.standing()); job.Running {
				return false
			}
		}
		return true
	})
	equal(p.t, "the jobs", strings.Join(standings, " "), want)
}

func TestAJobLandsAsOneCheckedCommit(t *testing.T) {
	t.Parallel()
	p := newJobProject(t, "")
	p.agent(`rm -f bad; [ $RALPH_ATTEMPT = 2 ] || : >bad; echo hi >greeting; echo "All done."`)
	cmd := p.command("do", "--headless", "-")
	cmd.Stdin = strings.NewReader("Greet\n\nSay $(hi) and 100%s.\n")

	done := p.startCommand(cmd).exits(0).object()

	equal(t, "the object", fmt.Sprintln(done.OK, done.Session, strings.TrimSpace(done.Result), done.Tasks[0].State),
		"true job-1 All done. done\n")
	equal(t, "the commit", p.sh("git log -1 --format=%B"),
		"Greet\n\nSay $(hi) and 100%s.\n\nAll done.\n\nChecks that passed:\n- ! test -e bad\n\n"+
			"Ralph-Task: job-1\nRalph-Evidence: unproven\n")
	equal(t, "turns", p.turns(), "job-1.1 job-1.2")
	equal(t, "the checkout", p.sh("git status --porcelain; cat greeting"), "hi")
	contains(t, "the prompt", p.prompt("job-1.1"), "Greet\n\nSay $(hi) and 100%s.")
	p.ralph(0, "jobs").says("job-1 done Greet", "2 attempts")
	p.ralph(0, "jobs", "show", "job-1").says("Say $(hi) and 100%s.", "Answer All done.")
	p.ralph(0, "logs", "job-1").says("job-1: turn", "landed as")
	p.ralph(0, "diff", "job-1").says("+hi")
	p.ralph(2, "jobs", "cancel", "job-1").says("job-1 has already landed")
	p.ralph(0, "undo", "job-1").says("job-1 undone Greet")
	equal(t, "the last commit", p.sh("git log -1 --format='%s %(trailers)'; ls"), "Revert \"Greet\" Ralph-Undo: job-1\n")
}

func TestAJobThatCannotStartSaysWhyAndTakesNoNumber(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)

	p.ralph(2, "do", " ").says("empty")
	p.ralph(2, "do", "Greet").says("no checks are set")
	p.ralph(2, "do", "Greet", "--verify", "true", "--no-verify").says("contradict")
	contains(t, "the error",
		p.ralph(2, "do", "Greet", "--no-verify", "--agent", "claude", "--detach", "--headless").object().Error, "claude")
	p.ralph(2, "logs", "job-1").says(`there is no job "job-1"; list them with: ralph jobs`)
	equal(t, "the list", p.ralph(0, "jobs", "--json").output(), "[]\n")

	p.ralph(0, "do", "Greet", "--no-verify", "--branch", "side").says("job-1 done")
	equal(t, "commits", p.subjects("main")+"; "+p.subjects("side"), "Start; Start, Greet")
}

func TestJobsRunTogetherAndBesideABuild(t *testing.T) {
	t.Parallel()
	p := newJobProject(t, "")
	p.write(planOf("T1: Planned"))
	p.agent(`hold "$RALPH_TASK"; ` + writeOwnFile)
	build := p.start("build")
	starts := []*process{
		p.start("do", "--detach", "Job"), p.start("do", "--detach", "Job"), p.start("do", "--detach", "Job"),
	}
	for _, start := range starts {
		start.exits(0).says("goes on in the background")
	}
	all := []string{"T1", "job-1", "job-2", "job-3"}
	p.held(all...)
	equal(t, "the plan", p.standings(), "T1=running")

	p.release(all...)

	build.exits(0)
	p.jobsRest("done done done")
	equal(t, "files", words(p.sh("git ls-files '*.txt'")), "T1.txt job-1.txt job-2.txt job-3.txt")
	equal(t, "turns", inOrder(p.turns()), "T1.1 job-1.1 job-2.1 job-3.1")
}

func TestACancelledOrKilledJobKeepsItsWorkAndCarriesOn(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*project, *process){
		"cancelled": func(p *project, job *process) {
			p.ralph(0, "jobs", "cancel", "job-1").says("Cancelled job-1")
			p.noneSurvive()
			job.exits(1)
			p.ralph(0, "jobs").says("job-1 cancelled")
			p.ralph(2, "approve", "job-1").says("job-1 was cancelled")
		},
		"killed": func(p *project, job *process) {
			job.killed()
			p.ralph(0, "jobs").says("job-1 interrupted", "Next: ralph task retry job-1")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newJobProject(t, "")
			p.agent(`echo step >>work; note $$; hold turn`)
			job := p.start("do", "Work")
			p.held("turn")

			end(p, job)

			p.ralph(0, "diff", "job-1").says("+step")
			p.release("turn")
			p.ralph(0, "task", "retry", "job-1")
			p.jobsRest("done")
			equal(t, "the work", p.read("work"), "step\nstep\n")
			equal(t, "cancelled", p.jobList()[0].Cancelled, false)
		})
	}
}

func TestAJobKilledAsItLandsLandsOnce(t *testing.T) {
	t.Parallel()
	p := newJobProject(t, "")
	p.killAtGit("after", "read-tree -m")
	p.agent(writeOwnFile + `; : >"$SIDE/armed"`)
	p.ralph(-1, "do", "Work")

	p.ralph(0, "task", "retry", "job-1")

	p.jobsRest("done")
	equal(t, "commits and turns", p.subjects("main")+"; "+p.turns(), "Start, Work; job-1.1")
}

func TestAJobThatWaitsForAPersonCanBeFinished(t *testing.T) {
	t.Parallel()
	const asks = `case $prompt in *Blue*) echo blue >colour;; *) echo "question: Which colour?" >"$RALPH_OUTBOX";; esac`
	for name, c := range map[string]struct {
		keys, agent, standing string
		finish                func(*project)
	}{
		"an answer": {"", asks, "blocked/manual/question", func(p *project) {
			p.ralph(0, "task", "retry", "job-1", "-m", "Blue")
		}},
		"a turn": {"", asks, "blocked/manual/question", func(p *project) { p.ralph(0, "turn", "send", "job-1", "Blue") }},
		"a review": {`approval = "always"`, `case $prompt in *Blue*) echo blue;; *) echo red;; esac >colour`,
			"blocked/approval/gate", func(p *project) {
				p.ralph(0, "reject", "job-1", "-m", "Blue")
				p.jobsRest("blocked/approval/gate")
				p.ralph(0, "approve", "job-1")
			}},
		"a file in the way": {"", `echo blue >colour; echo mine >"$SIDE/../repo/colour"`,
			"blocked/manual/checkout", func(p *project) {
				p.sh("rm colour")
				p.ralph(0, "approve", "job-1")
			}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newJobProject(t, c.keys)
			if strings.Contains(c.agent, "../repo") {
				p.unconfined()
			}
			p.agent(c.agent)
			p.ralph(3, "do", "Paint").says("Next: ralph")
			p.jobsRest(c.standing)

			c.finish(p)

			p.jobsRest("done")
			equal(t, "what landed", p.sh("git show main:colour"), "blue")
		})
	}
}
