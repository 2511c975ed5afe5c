package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ralph/internal/core"
	"ralph/internal/plan"
	"ralph/internal/planning"
	"ralph/internal/prompt"
	"ralph/internal/text"
)

// The bounds that keep a task's prompt from growing with its plan.
const (
	contextSize = 32 << 10
	noteSize    = 1500
	answerSize  = 16 << 10 // of a read-only task, whose answer is its whole point
	allNotes    = 32 << 10
)

const buildPrompt = "build-auto.md"

// planSource turns a plan's tasks into items.
type planSource struct {
	file       *planFile
	approveAll bool
	given      bool // items have been returned at least once
}

func (s *planSource) watched() []string {
	return []string{filepath.Dir(s.file.Project.path(s.file.path)), s.file.Repo.GitDir}
}

func (s *planSource) items(state *core.State) ([]item, error) { return s.itemsAt(state.Tip) }

func (s *planSource) itemsAt(tip string) ([]item, error) {
	changed, err := s.file.read(tip)
	if s.file.parsed == nil || !changed && s.given {
		return nil, err
	}
	s.given = true
	parsed := s.file.parsed
	items := make([]item, len(parsed.Tasks))
	for i := range parsed.Tasks {
		task := &parsed.Tasks[i]
		items[i] = item{
			Spec: core.Spec{
				ID: task.ID, Title: task.Title, Digest: task.Digest, Mark: core.Mark(task.Mark), Needs: task.Needs, Verify: task.Verify,
				Gate: core.Gate(task.Gate), ReadOnly: task.ReadOnly, MayNotChange: task.Allow.NoChange, Checkpoint: task.Checkpoint,
				MayCutTests: task.Allow.Tests, MayTouchProtected: task.Allow.Protected,
			},
			kind: "build", twin: task.Twin, heading: task.Heading, body: task.Body, agent: task.Agent, model: task.Model, instructions: s.file.promptFile(buildPrompt),
			brief: func(c *prompt.Context, state *core.State) { s.file.briefTask(c, state, parsed, task) },
		}
		if s.approveAll && task.Gate == "" {
			items[i].Gate = core.ApprovalGate
		}
	}
	return items, err
}

// sourcesOf reads what a plan was made from out of the checkout, since a
// workspace has only what is committed.
func (p *Project) sourcesOf(planPath string) planning.Sources {
	return planning.SourcesOf(os.DirFS(filepath.Dir(p.path(planPath))), planPath)
}

func (p *Project) briefTask(c *prompt.Context, state *core.State, parsed *plan.Plan, task *plan.Task) {
	addProtocol(c)
	c.AddCommon("Context, from the plan "+parsed.Path, text.Head(parsed.Context, contextSize))
	p.sourcesOf(parsed.Path).Brief(c, *task)
	for _, name := range parsed.Companions {
		path := filepath.Join(filepath.Dir(parsed.Path), name)
		if data, _ := plan.ReadFile(p.path(path)); len(data) > 0 { // most are optional
			document, _ := text.Decode(data)
			c.AddCommon("A document that goes with the plan ("+path+")", prompt.Fence(text.Head(text.Clean(document), contextSize)))
		}
	}
	c.Add("What your task is one step of", task.Background())

	var notes []string
	for _, id := range task.Needs {
		need := state.Items[id]
		note := fmt.Sprintf("## %s: %s (%s)", id, need.Title, need.Mark)
		if need.Commit != "" && need.Turn != nil {
			size := noteSize
			if need.ReadOnly {
				size = answerSize
			}
			note += "\n\n" + text.Head(text.Clean(need.Turn.Text), size)
		}
		notes = append(notes, strings.TrimSpace(note))
	}
	c.Add("Notes from the tasks that this one builds on", text.Tail(strings.Join(notes, "\n\n"), allNotes))
	c.Add("Your task", task.ID+": "+task.Title, task.Body)
}
