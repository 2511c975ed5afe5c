package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ralph/e2e/rig"
	"ralph/e2e/rig/model"
)

const operatedPlan = "- [ ] T1: One\n- [ ] T2: Two\n  - needs: none\n- [ ] T3: Three\n  - needs: T1, T2\n"

// operatedByClaude has the real Claude Code operate a build, and returns what the
// model was asked. The config names no agent, and claude is installed, so a ralph
// that failed to delegate would show as a second conversation.
func operatedByClaude(t *testing.T, script model.Script, prepare func(*project)) []model.Request {
	t.Helper()
	p, server := newDelegating(t, ownFileCheck, operatedPlan), model.Start(t, script)
	claude := rig.Agent(t, p.env, "claude", server, p.dir)
	p.sh("ln -s " + rig.Binary(t) + " $PATH/ralph")
	prepare(p)

	cmd := p.env.Command(p.dir, claude, "-p", "--dangerously-skip-permissions", "Build the plan with ralph.")
	said := p.startCommand(cmd).exits(0).stdout.String()
	for _, r := range server.Requests() {
		t.Logf("step %d: %.300s", r.Step, r.ToolOutput)
		contains(t, "a conversation", r.Conversation, "Build the plan with ralph.")
	}
	equal(t, "claude's last words", said, "All three landed.\n")
	equal(t, "standings", p.standings(), "T1=done T2=done T3=done")
	equal(t, "T2's attempts", p.task("T2").Attempts, 2)
	equal(t, "the landed files", words(p.sh("git ls-files '*.txt'")), "T1.txt T2.txt T3.txt")
	equal(t, "the files", p.delegationFiles(), ".gitignore")
	return server.Requests()
}

// operatorsWork is the command that does a task. It gets T2 wrong at first.
func operatorsWork(workspace, task, prompt string) string {
	if task == "T2" && !strings.Contains(prompt, "did not land") {
		return fmt.Sprintf("cd %s && touch wrong.txt", workspace)
	}
	return fmt.Sprintf("cd %s && rm -f wrong.txt && touch %s.txt", workspace, task)
}

func TestRealClaudeOperatesABuildThroughItsShellAndTheFiles(t *testing.T) {
	if !isolated(t) {
		return
	}
	requestFile := regexp.MustCompile(`file +(/\S+)/` + requestFolder + `/(\S+)`)
	top := ""
	operatedByClaude(t, func(r model.Request) model.Reply {
		var request delegation
		switch listed := requestFile.FindStringSubmatch(r.ToolOutput); {
		case r.Step == 0:
			return model.Shell("ralph build")
		case r.Step > 30:
			return model.Say("Lost.")
		case strings.Contains(r.ToolOutput, "3 of 3 tasks done"):
			return model.Say("All three landed.")
		case listed != nil:
			top = listed[1]
			return model.Shell("cat " + top + "/" + requestFolder + "/" + listed[2])
		case json.NewDecoder(strings.NewReader(r.ToolOutput)).Decode(&request) != nil:
			return model.Shell("ralph delegate list --wait")
		case request.Task == "T1":
			return model.Shell(operatorsWork(request.Metadata.Workspace, "T1", "") +
				` && echo '{"result": "Done."}' >` + top + "/" + request.Metadata.ResponseFile)
		}
		return model.Shell(operatorsWork(request.Metadata.Workspace, request.Task, request.Prompt) +
			" && ralph delegate answer " + request.ID + " --result Done.")
	}, func(*project) {})
}

func TestRealClaudeOperatesABuildThroughMCP(t *testing.T) {
	if !isolated(t) {
		return
	}
	started, working := false, ""
	requests := operatedByClaude(t, func(r model.Request) model.Reply {
		var next nextRequest
		_ = json.NewDecoder(strings.NewReader(r.ToolOutput)).Decode(&next) // other tools' results leave it empty
		switch id := working; {
		case r.Step > 30:
			return model.Say("Lost.")
		case !slices.Contains(r.Tools, "mcp__ralph__start_build"): // claude loads them on demand
			return model.Call("ToolSearch", toolArgs{"query": "+ralph", "max_results": 20})
		case !started:
			started = true
			return model.Call("mcp__ralph__start_build", toolArgs{})
		case next.Status.Counts.Done == 3:
			return model.Say("All three landed.")
		case next.Request != nil:
			working = next.Request["request_id"]
			return model.Shell(operatorsWork(next.Request["workspace"], next.Request["task_id"], next.Request["prompt"]))
		case id != "":
			working = ""
			return model.Call("mcp__ralph__answer_request", toolArgs{"request_id": id, "result": "Done."})
		}
		return model.Call("mcp__ralph__next_request", toolArgs{})
	}, func(p *project) { p.ralph(0, "init", "--mcp") })
	offered := slices.DeleteFunc(requests[len(requests)-1].Tools, func(tool string) bool {
		return !strings.HasPrefix(tool, "mcp__ralph__")
	})
	equal(t, "the tools that claude loaded", len(offered), 8)
}
