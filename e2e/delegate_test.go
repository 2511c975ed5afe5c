package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"ralph/e2e/rig"
	"ralph/e2e/rig/model"
)

const (
	operatorConfig = "agent = \"operator\"\n" + ownFileCheck
	ownFileCheck   = "verify = ['test -f \"$RALPH_TASK.txt\"']\n"
	requestFolder  = "workspaces/repo/.delegation"
	nothingRunning = "No request is open, and nothing is running that could make one."
)

// delegation is a request, as its file and `delegate list --json` have it.
type delegation struct {
	Type, Agent, Prompt, Timestamp, Project string
	ID                                      string `json:"request_id"`
	Task                                    string `json:"task_id"`
	Awaited                                 bool
	Metadata                                struct {
		Delegator, Mode, Workspace string
		RequestFile                string `json:"request_file"`
		ResponseFile               string `json:"response_file"`
	}
}

func newDelegating(t *testing.T, config, plan string) *project {
	t.Helper()
	return newProject(t, files{".ralph/config.toml": config, "PLAN.md": plan})
}

func decoded[T any](t *testing.T, data string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(data), &value); err != nil {
		t.Fatalf("%v: %.2000s", err, data)
	}
	return value
}

// requests waits until just so many requests are open.
func (p *project) requests(n int) (open []delegation) {
	p.t.Helper()
	p.await(fmt.Sprint(n, " open requests"), func() bool {
		out := p.env.Run(p.t, p.dir, rig.Binary(p.t), "delegate", "list", "--json")
		open = decoded[struct{ Requests []delegation }](p.t, out).Requests
		return len(open) == n
	})
	return open
}

func (p *project) request() delegation {
	p.t.Helper()
	return p.requests(1)[0]
}

// operate does a request's task as writeOwnFile would, and answers it.
func (p *project) operate(r delegation) {
	p.t.Helper()
	p.write(files{filepath.Join(r.Metadata.Workspace, r.Task+".txt"): r.Task + "\n"})
	p.ralph(0, "delegate", "answer", r.ID, "--result", "Wrote "+r.Task+".txt.")
}

func (p *project) delegationFiles() string { return words(p.sh("ls -A " + requestFolder)) }

// finishes waits until nothing runs, and requires what the operator is then told.
func (p *project) finishes(phrases ...string) {
	p.t.Helper()
	p.ralph(0, "delegate", "list", "--wait").says(nothingRunning).says(phrases...)
}

// stopDetached ends a run that a failed test left in the background.
func (p *project) stopDetached(said string) {
	if match := regexp.MustCompile(`as process (\d+)|"pid":(\d+)`).FindStringSubmatch(said); match != nil {
		p.t.Cleanup(func() {
			if p.t.Failed() {
				_ = syscall.Kill(decoded[int](p.t, match[1]+match[2]), syscall.SIGTERM)
			}
		})
	}
}

func TestOperatorBuildsThroughFilesAndNoModelIsCalled(t *testing.T) {
	t.Parallel()
	p := newDelegating(t, operatorConfig, "- [ ] T1: One\n- [ ] T2: Two\n  - needs: T1\n")
	server := model.Start(t, model.Steps())
	for _, provider := range []string{"ANTHROPIC", "OPENAI", "GOOGLE_GEMINI", "GEMINI"} {
		p.env[provider+"_BASE_URL"], p.env[provider+"_API_KEY"] = server.URL, rig.Key
	}
	build := p.start("build", "--headless")

	r := decoded[delegation](t, p.read(p.request().Metadata.RequestFile))
	equal(t, "the request",
		words(fmt.Sprint(r.Type, " ", r.Agent, " ", r.Task, " ", r.Metadata.Delegator, " ", r.Metadata.Mode)),
		"INTELLIGENCE_DELEGATION build T1 ralph file_based_delegation")
	equal(t, "its file", r.Metadata.RequestFile, requestFolder+"/request_"+r.ID+".json")
	equal(t, "the answer's", r.Metadata.ResponseFile, requestFolder+"/response_"+r.ID+".json")
	equal(t, "the id is a UUID", regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`).MatchString(r.ID), true)
	if _, err := time.Parse(time.RFC3339, r.Timestamp); err != nil {
		t.Error(err)
	}
	contains(t, "the prompt", r.Prompt, r.Metadata.Workspace, "T1: One", r.ID)
	equal(t, "git status", p.sh("git status --porcelain"), "")
	equal(t, "T1", p.task("T1").Reason, "waits for the operator's answer")

	// The answer proves nothing: the work fails its check, and comes back.
	p.write(files{r.Metadata.Workspace + "/wrong.txt": ""})
	p.write(files{r.Metadata.ResponseFile: `{"result": "Done!"}`})
	again := p.request()
	contains(t, "the second prompt", again.Prompt, "Why the last attempt did not land", `test -f "$RALPH_TASK.txt"`)
	equal(t, "the files", p.delegationFiles(), ".gitignore request_"+again.ID+".json")
	p.write(files{again.Metadata.Workspace + "/T1.txt": ""})
	p.write(files{again.Metadata.ResponseFile: `{"result": {"made": "T1.txt"}}`})

	last := p.request()
	contains(t, "T2's prompt", last.Prompt, `{"made": "T1.txt"}`)
	p.operate(last)
	build.exits(0).says("T1 is waiting for the operator to answer " + r.Metadata.RequestFile)
	equal(t, "the cost is unknown", build.object().Cost, nil)
	equal(t, "commits", p.subjects("main"), "Start, One, Two")
	equal(t, "the files at the end", p.delegationFiles(), ".gitignore")
	equal(t, "requests to the model", len(server.Requests()), 0)
	p.ralph(0, "logs", "T2", "--prompts").says("Where to work", "Wrote T2.txt.", "turn ended")
}

func TestParallelTasksHaveARequestEach(t *testing.T) {
	t.Parallel()
	p := newDelegating(t, operatorConfig+"[delegation]\nproject = 'shop'\n",
		"- [ ] T1: One\n- [ ] T2: Two\n- [ ] T3: Three\n")
	build := p.start("build", "--independent")
	workspaces := map[string]bool{}
	for _, r := range p.requests(3) {
		equal(t, "the project", r.Project, "shop")
		workspaces[r.Metadata.Workspace] = true
		p.write(files{r.Metadata.Workspace + "/" + r.Task + ".txt": ""})
		// Unlike an agent in a turn, the operator may use ralph from there.
		p.env.Run(t, r.Metadata.Workspace, "sh", "-ec",
			`"$0" status; "$0" delegate list; echo '{"result": null}' | "$0" delegate answer `+r.ID, rig.Binary(t))
	}
	build.exits(0)
	equal(t, "workspaces", len(workspaces), 3)
	equal(t, "standings", p.standings(), "T1=done T2=done T3=done")
}

func TestOperatorTakesOneTaskOfAnotherAgentsPlan(t *testing.T) {
	t.Parallel()
	p := newDelegating(t, ownFileCheck+scriptedConfig, "- [ ] T1: One\n- [ ] T2: Two\n  - agent: operator\n")
	build := p.start("build")
	p.operate(p.request())
	build.exits(0)
	equal(t, "the agent's turns", p.turns(), "T1.1")
}

func TestOperatorWorksInASharedCheckout(t *testing.T) {
	t.Parallel()
	p := newDelegating(t, operatorConfig+"workspace = 'shared'\n", "- [ ] T1: One\n- [ ] T2: Two\n")
	p.ralph(0, "trust")
	build := p.start("build")
	for range 2 {
		r := p.request()
		equal(t, "the workspace", r.Metadata.Workspace, p.dir)
		p.operate(r)
	}
	build.exits(0)
	equal(t, "the landed files", words(p.sh("git ls-files")), ".ralph/config.toml PLAN.md T1.txt T2.txt")
}

func TestOperatorsErrorCostsAnAttempt(t *testing.T) {
	t.Parallel()
	p := newDelegating(t, operatorConfig, "- [ ] T1: One\n")
	build := p.start("build", "--max-attempts", "2")
	p.write(files{p.side + "/answer.json": `{"error": "no schema"}`})
	p.ralph(0, "delegate", "answer", p.request().ID, "--file", p.side+"/answer.json")
	again := p.request()
	contains(t, "the second prompt", again.Prompt, "no schema")
	p.ralph(0, "delegate", "answer", again.ID, "--error", "still none")
	build.exits(1)
	equal(t, "the reason", p.task("T1").Reason, "the agent failed: still none")
	equal(t, "the files", p.delegationFiles(), ".gitignore")
}

func TestTimeoutKeepsTheWorkForTheNextBuild(t *testing.T) {
	t.Parallel()
	p := newDelegating(t, operatorConfig, "- [ ] T1: One\n")
	first := p.start("build")
	r := p.request()
	p.write(files{r.Metadata.Workspace + "/half.txt": "half\n"})
	first.signal(syscall.SIGKILL)
	first.exits(-1)

	p.env["RALPH_DELEGATION_TIMEOUT"] = "50ms"
	p.ralph(3, "build").says("timed out after 0.05s (delegation.timeout)", "Next: ralph build")
	held := p.task("T1")
	equal(t, "the standing", held.standing(), "blocked/manual/operator")
	equal(t, "attempts", held.Attempts, 0)
	equal(t, "the workspace", held.Workspace, r.Metadata.Workspace)
	equal(t, "the kept work", p.sh("git show "+held.Ref+":half.txt"), "half")
	equal(t, "the files", p.delegationFiles(), ".gitignore")
	p.ralph(2, "delegate", "answer", r.ID, "--result", "Late.").says("timed out or withdrawn")

	delete(p.env, "RALPH_DELEGATION_TIMEOUT")
	build := p.startCommand(p.env.Command(held.Workspace, rig.Binary(t), "build"))
	p.operate(p.request())
	build.exits(0)
	equal(t, "the landed work", p.sh("git show main:half.txt"), "half")
	equal(t, "attempts at the end", p.task("T1").Attempts, 1)
}

func TestAnswersThatCameDuringACrashAreUsed(t *testing.T) {
	t.Parallel()
	p := newDelegating(t, operatorConfig, "- [ ] T1: One\n- [ ] T2: Two\n- [ ] T3: Three\n")
	crashed := p.start("build", "--independent")
	before := p.requests(3)
	crashed.signal(syscall.SIGKILL)
	crashed.exits(-1)
	answered, open, lost := before[0], before[1], before[2]
	equal(t, "awaited", p.requests(3)[0].Awaited, false)
	p.operate(answered)
	p.sh("rm " + lost.Metadata.RequestFile)
	p.write(files{
		requestFolder + "/request_stale.json":  "{",
		requestFolder + "/response_stale.json": "{}",
		requestFolder + "/notes.txt":           "mine",
	})

	// Another run sweeps, and leaves what the build will pick up.
	job := p.start("do", "Something else")
	p.await("the sweep", func() bool {
		return !p.exists(requestFolder+"/request_stale.json") && !p.exists(requestFolder+"/response_stale.json")
	})
	p.requests(2)

	build := p.start("build", "--independent")
	p.reaches(answered.Task, "done")
	for _, r := range p.requests(3) {
		equal(t, r.Task+" has its old request", r.ID == open.ID, r.Task == open.Task)
		p.operate(r)
	}
	build.exits(0)
	job.exits(0)
	for _, task := range p.status().Tasks {
		equal(t, task.ID+"'s attempts", task.Attempts, 1)
	}
	equal(t, "the files", p.delegationFiles(), ".gitignore notes.txt")
}

func TestAnotherAgentTakesOverFromADeadRunsOperator(t *testing.T) {
	t.Parallel()
	p := newDelegating(t, ownFileCheck+scriptedConfig, "- [ ] T1: One\n")
	crashed := p.start("build", "--agent", "operator")
	p.request()
	crashed.signal(syscall.SIGKILL)
	crashed.exits(-1)
	p.ralph(0, "build")
	equal(t, "the agent's turns", p.turns(), "T1.1")
	equal(t, "the files", p.delegationFiles(), ".gitignore")
}

func TestARequestOutlastsGitCleanAndNotASignal(t *testing.T) {
	t.Parallel()
	p := newDelegating(t, operatorConfig, "- [ ] T1: One\n")
	build := p.start("build")
	r := p.request()
	p.sh("mv workspaces $SIDE/cleaned")
	equal(t, "the request that came back", p.request().ID, r.ID)
	build.signal(syscall.SIGTERM)
	build.exits(143)
	equal(t, "the files", p.delegationFiles(), ".gitignore")
	equal(t, "attempts", p.task("T1").Attempts, 0)
}

func TestBadAnswersAndNamesAreRefused(t *testing.T) {
	t.Parallel()
	p := newDelegating(t, operatorConfig, "- [ ] T1: One\n")
	p.env["RALPH_DELEGATION_PROJECT"] = "../out"
	p.ralph(2, "build").
		says(`RALPH_DELEGATION_PROJECT: delegation.project must be the name of one folder, such as "shop", not "../out"`)
	delete(p.env, "RALPH_DELEGATION_PROJECT")

	p.sh("mkdir $SIDE/out && ln -s $SIDE/out workspaces")
	p.ralph(1, "build").says("cannot make the folder " + requestFolder)
	equal(t, "files outside", p.sh("rm workspaces && ls -A $SIDE/out"), "")

	build := p.start("build")
	r := p.request()
	for stdin, cause := range map[string]string{
		"": "it is empty", "Done.": "it is not valid JSON", `{"reslt": 1}`: "it has neither a result nor an error",
	} {
		answer := p.command("delegate", "answer", r.ID)
		answer.Stdin = strings.NewReader(stdin)
		p.startCommand(answer).exits(2).says(cause, "The request is still open")
	}
	p.ralph(2, "delegate", "answer", "x/../../../../PLAN", "--result", "").says(`no request "x/../../../../PLAN" is open`)
	p.ralph(2, "delegate", "answer", "T1", "--result", "").says("the id of its request is " + r.ID)
	equal(t, "the files", p.delegationFiles(), ".gitignore request_"+r.ID+".json")

	// A half-written answer is waited for.
	p.write(files{r.Metadata.Workspace + "/T1.txt": "", r.Metadata.ResponseFile: `{"result": "Do`})
	equal(t, "the open request", p.request().ID, r.ID)
	p.sh(`echo 'ne."}' >>` + r.Metadata.ResponseFile)
	build.exits(0)
	equal(t, "attempts", p.task("T1").Attempts, 1)
}

func TestOperatorStdio(t *testing.T) {
	t.Parallel()
	p := newDelegating(t, ownFileCheck, "- [ ] T1: One\n- [ ] T2: Two\n")
	p.ralph(2, "build", "--agent", "operator-stdio", "--detach").says("only for an unattended command in the foreground")
	unheard := p.ralph(3, "build", "--agent", "operator-stdio").says("the operator did not answer: stdin is closed")
	equal(t, "stdout, in auto mode", decoded[delegation](t, unheard.stdout.String()).Type, "INTELLIGENCE_REQUEST")

	stdin, answers, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer stdin.Close()
	defer answers.Close()
	cmd := p.command("build", "--agent", "operator-stdio", "--independent", "--headless")
	cmd.Stdin = stdin
	build := p.startCommand(cmd)
	p.await("two requests", func() bool { return strings.Count(build.stdout.String(), "\n") == 2 })
	var id string
	for line := range strings.Lines(build.stdout.String()) {
		r := decoded[map[string]string](t, line)
		equal(t, "the request", fmt.Sprint(len(r), " ", r["type"], " ", r["agent"]), "6 INTELLIGENCE_REQUEST build")
		p.write(files{r["workspace"] + "/" + r["task_id"] + ".txt": ""})
		id = r["request_id"]
	}
	const anonymous = `{"type": "INTELLIGENCE_RESPONSE", "result": "Done."}`
	fmt.Fprintf(answers, "hello\n%s\n{\"type\": \"INTELLIGENCE_RESPONSE\", \"request_id\": %q, \"result\": 1}\n%[1]s\n",
		anonymous, id)
	build.exits(0).
		says("it is not a JSON object of type INTELLIGENCE_RESPONSE: hello", "it has no request_id and 2 requests are open")
	lines := strings.Split(strings.TrimSpace(build.stdout.String()), "\n")
	equal(t, "lines", len(lines), 3)
	equal(t, "tasks done", decoded[report](t, lines[2]).Counts.Done, 2)
	equal(t, "there are files", p.exists("workspaces"), false)
}
