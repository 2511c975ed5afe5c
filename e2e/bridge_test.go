package e2e

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"ralph/e2e/rig"
)

// bridgeAsk has an orchestrator ask, and print the answer after "got".
const bridgeAsk = `ask() { echo "{\"type\": \"INTELLIGENCE_REQUEST\", $1}"; ` +
	`read -r answer; echo "got $answer"; }` + "\n"

func TestBridgeRelaysAnswersErrorsOutputAndTheExitCode(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{})
	if err := os.RemoveAll(p.path(".git")); err != nil { // it needs no repository
		t.Fatal(err)
	}
	bridge := p.start("bridge", "--project", "shop", "--", "sh", "-c", bridgeAsk+`
		echo '{"type": "LOG"}'; echo warning >&2
		ask '"request_id": "../../x", "agent": "planner", "task_id": 7, "prompt": "Plan <it>"'
		ask '"request_id": 2, "prompt": "Again"'
		ask '"request_id": "3"'
		printf '{no end'; exit 7`)

	r := p.request()
	equal(t, "the request",
		strings.Join([]string{r.Type, r.Project, r.Agent, r.Task, r.Prompt, r.Metadata.Workspace}, "|"),
		"INTELLIGENCE_DELEGATION|shop|planner|7|Plan <it>|"+p.dir)
	equal(t, "its file", r.Metadata.RequestFile, "workspaces/shop/.delegation/request_"+r.ID+".json")
	p.write(files{r.Metadata.ResponseFile: "{\"result\": {\n\"steps\": [1, 2]}}"})
	p.ralph(0, "delegate", "answer", p.request().ID, "--error", "No.")

	equal(t, "stdout", bridge.exits(7).stdout.String(), `{"type": "LOG"}
got {"type":"INTELLIGENCE_RESPONSE","request_id":"../../x","result":{"steps":[1,2]}}
got {"type":"INTELLIGENCE_RESPONSE","request_id":2,"error":"No."}
got {"type":"INTELLIGENCE_RESPONSE","request_id":"3","error":"the request has no prompt"}
{no end`)
	bridge.says("warning", "waiting for the operator to answer "+r.Metadata.RequestFile)
	equal(t, "the files", p.sh("ls -A workspaces/shop/.delegation"), ".gitignore")
}

func TestBridgeReportsATimeout(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{})
	bridge := p.ralph(0, "bridge", "--timeout", "20ms",
		"sh", "-c", bridgeAsk+`ask '"request_id": "1", "prompt": "Hello?"'`)
	equal(t, "stdout", bridge.stdout.String(),
		`got {"type":"INTELLIGENCE_RESPONSE","request_id":"1",`+
			`"error":"the operator did not answer: timed out after 0.02s (delegation.timeout)"}`+"\n")
	equal(t, "the files", p.delegationFiles(), ".gitignore")
}

func TestBridgeKeepsItsRequestUntilItsProgramEnds(t *testing.T) {
	t.Parallel()
	p := newDelegating(t, ownFileCheck+scriptedConfig, "- [ ] T1: One\n")
	bridge := p.start("bridge", "--", "sh", "-c",
		prelude+bridgeAsk+`printf 'Working...'; hold start; echo; ask '"prompt": "Hello?"'`)
	p.await("the start of a line", func() bool { return bridge.stdout.String() == "Working..." })
	p.ralph(0, "delegate", "list").says("No request is open yet.")
	p.held("start")
	p.release("start")
	r := p.request()
	p.ralph(0, "build") // which sweeps the same folder
	equal(t, "the request", p.request().ID, r.ID)

	bridge.signal(syscall.SIGTERM)
	bridge.exits(143)
	equal(t, "the files", p.delegationFiles(), ".gitignore")
}

func TestBridgeRunsRalphOverStdio(t *testing.T) {
	t.Parallel()
	p := newDelegating(t, ownFileCheck, "- [ ] T1: One\n- [ ] T2: Two\n")
	bridge := p.start("bridge", "--project", "inner", "--",
		rig.Binary(t), "build", "--agent", "operator-stdio", "--independent", "--headless")
	for _, r := range p.requests(2) {
		p.operate(r)
	}
	equal(t, "tasks done", bridge.exits(0).object().Counts.Done, 2)
}

func TestBridgeRefusesBadUsage(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{})
	p.ralph(2, "bridge", "--project", "shop").says("an argument is missing")
	for _, name := range []string{"..", "../out", "/tmp", "a/b"} {
		p.ralph(2, "bridge", "--project", name, "--", "true").
			says("--project: delegation.project must be the name of one folder")
	}
	equal(t, "a folder was made", p.exists("workspaces"), false)
	p.ralph(2, "bridge", "--", "no-such-program").says("cannot run no-such-program")
}
