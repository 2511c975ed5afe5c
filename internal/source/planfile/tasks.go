package planfile

import (
	"cmp"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"ralph/internal/plan"
	"ralph/internal/planning"
	"ralph/internal/project"
	"ralph/internal/prompt"
	"ralph/internal/text"
	"ralph/internal/work"
)

// The bounds that keep a task's prompt from growing with its plan.
const (
	contextSize = 32 << 10
	noteSize    = 1500
	allNotes    = 32 << 10
)

// Kind is a plan's.
func (f *File) Kind() string { return project.PlanKind }

// Watched has the plan's folder, and the one that shows a change of branch.
func (f *File) Watched() []string {
	folder := f.p.Path(f.Path)
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		folder = filepath.Dir(folder)
	}
	return []string{folder, f.p.Repo.GitDir}
}

// Tasks reads the plan. After a tick it keeps the definitions, or each landing would make them all again.
func (f *File) Tasks(h work.History) ([]work.Definition, bool, error) {
	changed, err := f.Read(h.Tip)
	switch parsed := f.Parsed; {
	case parsed == nil || f.defined != nil && parsed == f.defined.Load():
	case f.defined != nil && parsed.SameTasks(f.defined.Load()):
		f.defined.Store(parsed)
		for i := range f.defs {
			f.defs[i].Mark, f.defs[i].Needs = work.Mark(parsed.Tasks[i].Mark), parsed.Tasks[i].Needs
		}
	default:
		f.defineAll(parsed)
	}
	return f.defs, changed, err
}

func (f *File) defineAll(parsed *plan.Plan) {
	latest := &atomic.Pointer[plan.Plan]{} // of their own, since a step in flight keeps its task through an edit
	latest.Store(parsed)
	f.defs, f.defined = make([]work.Definition, len(parsed.Tasks)), latest
	for i := range f.defs {
		f.defs[i] = f.define(&parsed.Tasks[i])
		f.defs[i].Brief = func(c work.Prompt, needs []work.Task) {
			now := latest.Load()
			f.brief(c, now, &now.Tasks[i], needs)
		}
	}
}

func (f *File) define(t *plan.Task) work.Definition {
	def := work.Definition{
		Spec: work.Spec{
			ID: t.ID, Title: t.Title, Digest: t.Digest, Mark: work.Mark(t.Mark), Needs: t.Needs, Verify: t.Verify,
			Gate: work.Gate(t.Gate), ReadOnly: t.ReadOnly, MayNotChange: t.Allow.NoChange, Checkpoint: t.Checkpoint,
			Agent: t.Agent, Model: t.Model, BestOf: t.BestOf, Priority: t.Priority,
			Names:   namedFiles(t.Title + "\n" + t.Body),
			Allowed: work.Allowed{MayCutTests: t.Allow.Tests, MayTouchProtected: t.Allow.Protected},
		},
		Heading: t.Heading, Body: t.Body, Twin: t.Twin, Where: fmt.Sprint(cmp.Or(t.File, f.Path), ":", t.Line),
		Kind: work.BuildKind, Instructions: f.p.Instructions(prompt.Build),
	}
	if f.ApproveAll {
		def.Gate = cmp.Or(def.Gate, work.ApprovalGate)
	}
	return def
}

// SourcesOf reads what a plan was made from out of the checkout, since a workspace has only what is committed.
func SourcesOf(p *project.Project, path string) planning.Sources {
	return planning.SourcesOf(os.DirFS(filepath.Dir(p.Path(path))), path)
}

// documents yields the path and the text of each file that matches, once.
func (f *File) documents(globs []string) iter.Seq2[string, string] {
	const most = 20
	return func(yield func(path, document string) bool) {
		var paths []string
		for _, glob := range globs {
			dir := filepath.Dir(f.Path)
			if fromTop, ok := strings.CutPrefix(glob, "/"); ok {
				dir, glob = ".", fromTop
			}
			names := []string{glob}
			if strings.Contains(glob, "*") {
				names, _ = fs.Glob(os.DirFS(f.p.Path(dir)), glob) // a bad pattern matches nothing
			}
			for _, name := range names {
				path := filepath.Join(dir, name)
				data, _ := plan.ReadFile(f.p.Path(path)) // most are optional
				if len(data) == 0 || slices.Contains(paths, path) {
					continue
				}
				document, _ := text.Decode(data)
				paths = append(paths, path)
				if len(paths) > most || !yield(path, prompt.Fence(text.Head(text.Clean(document), contextSize))) {
					return
				}
			}
		}
	}
}

func (f *File) brief(c work.Prompt, parsed *plan.Plan, t *plan.Task, needs []work.Task) {
	prompt.AddProtocol(c)
	c.AddCommon("Context, from the plan "+parsed.Path, text.Head(parsed.Context, contextSize))
	SourcesOf(f.p, parsed.Path).Brief(c, *t)
	for path, document := range f.documents(parsed.Companions) {
		c.AddCommon("A document that goes with the plan ("+path+")", document)
	}
	for path, document := range f.documents(t.Documents) {
		c.Add("A document that goes with your task ("+path+")", document)
	}
	c.Add("What your task is one step of", t.Background())
	f.briefOnParts(c, parsed, t)

	var notes []string
	for _, need := range needs {
		standing := string(need.Mark)
		if need.Candidate != nil {
			standing = "its work is in this folder, and is still being checked"
		}
		note, size := fmt.Sprintf("## %s: %s (%s)", need.ID, need.Title, standing), noteSize
		if need.ReadOnly { // its answer is its whole point
			size = prompt.AnswerSize
		}
		if (need.Commit() != "" || need.Candidate != nil) && need.Turn != nil {
			note += "\n\n" + text.Head(text.Clean(need.Turn.Text), size)
		}
		notes = append(notes, strings.TrimSpace(note))
	}
	c.Add("Notes from the tasks that this one builds on", text.Tail(strings.Join(notes, "\n\n"), allNotes))
	c.Add("Your task", t.ID+": "+t.Title, t.Body)
}

// briefOnParts says what a task is a part of, what its own parts were, or that it may have some.
func (f *File) briefOnParts(c work.Prompt, parsed *plan.Plan, t *plan.Task) {
	listParts := func(whole *plan.Task) (list string) {
		for _, part := range parsed.Parts(whole) {
			list += fmt.Sprintf("- %s: %s (%s)\n", part.ID, part.Title, part.Mark)
		}
		return list
	}
	for _, whole := range slices.Backward(parsed.Wholes(t)) {
		c.Add("Your task is a part of "+whole.ID, whole.Title, text.Head(whole.Body, contextSize),
			"Do only your own part. The whole is checked once all of these have landed:", listParts(whole))
	}
	if parts := listParts(t); parts != "" {
		c.Add("Your task was split into parts", parts, "Do whatever they have left undone.")
	}
	if parsed.Unsplittable(t) == nil {
		c.Add("If the task is too big for one turn", fmt.Sprintf("Change nothing, append 2 to %d lines `split: TITLE` "+
			"to `.ralph-outbox`, and stop. Each becomes a task, in that order, and must pass the checks by itself.",
			plan.MostParts))
	}
}

// Source reads a run's plan. It takes any file for one.
func Source(env *project.Env, path string) (work.Source, error) {
	f := Open(env.Project, path, env.Branch, env.Flags)
	f.ApproveAll = env.Config.ApprovesAll()
	return f, nil
}
