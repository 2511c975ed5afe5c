package engine

import (
	"cmp"
	"strings"

	"ralph/internal/core"
	"ralph/internal/plan"
	"ralph/internal/text"
)

// The units that a plan can be built by.
const (
	ByTask    = "task"
	BySection = "section"
)

// Reading says what a plan's tasks are. An empty field leaves that as the last build had it.
type Reading struct {
	By  string `json:"by,omitempty"`
	Tag string `json:"tag,omitempty"`
}

// Options are the plan package's name for the same.
func (r Reading) Options() plan.Options {
	return plan.Options{BySection: r.By == BySection, Tag: r.Tag}
}

func (f Flags) planOptions() plan.Options {
	options := f.Options()
	options.Independent = f.Independent
	return options
}

// The tags of one task-master file are separate plans with the same ids, so
// each has a scope and a trailer of its own.
const tagMark = "#tag="

func withTag(path, tag string) string {
	if tag == "" || tag == plan.DefaultTag {
		return path
	}
	return path + tagMark + tag
}

func (s scope) untagged() scope {
	before, _, _ := strings.Cut(string(s), tagMark)
	return scope(before)
}

func (s scope) tag() string {
	_, tag, _ := strings.Cut(string(s), tagMark)
	return tag
}

// trailer is the value of Ralph-Plan in the plan's commits.
func (f *planFile) trailer() string { return withTag(f.path, f.options.Tag) }

// As returns the board with its plan read in another way than the last build did.
func (b *Board) As(reading Reading) *Board {
	other := *b
	other.by = reading.By
	if reading.Tag != "" && b.hasPlan() {
		other.scope = b.scopeOf(planKind, withTag(b.Path, reading.Tag))
	}
	return &other
}

// flags returns those of the last build, as far as the board does not say otherwise.
func (b *Board) flags(state *core.State) Flags {
	flags := flagsOf(state)
	flags.Tag = b.scope.tag()
	if !state.Live() {
		flags.By = cmp.Or(b.by, flags.By)
	}
	return flags
}

// planFile returns the plan for editing.
func (b *Board) planFile() (*planFile, error) {
	state, _, err := b.journal.Load(string(b.scope))
	if err != nil {
		return nil, err
	}
	return b.openPlan(b.Path, "", b.flags(state)), nil
}

// Convert returns a plan as a native one, with the warnings of its reading. File is absolute.
func (p *Project) Convert(file string, reading Reading) (native string, warnings []string, err error) {
	path, err := p.findPlan(file)
	if err != nil {
		return "", nil, err
	}
	f := p.openPlan(path, p.CheckedOut(), Flags{Reading: reading})
	if _, err := f.read(""); err != nil {
		return "", nil, err
	}
	return plan.Convert(path, f.data, f.options)
}

// firstBuild returns the command that builds a plan as the board reads it.
func (b *Board) firstBuild() string {
	argv := []string{"ralph", "build"}
	if usual, _ := b.findPlan(""); usual != b.Path { // with several, it must be named
		argv = append(argv, b.Path)
	}
	if b.by != "" {
		argv = append(argv, "--by", b.by)
	}
	if tag := b.scope.tag(); tag != "" {
		argv = append(argv, "--tag", tag)
	}
	return text.Quote(argv...)
}
