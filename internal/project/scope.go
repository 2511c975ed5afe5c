package project

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ralph/internal/core"
	"ralph/internal/git"
	"ralph/internal/journal"
	"ralph/internal/plan"
	"ralph/internal/text"
)

// Scope names the history of one plan, job or the like, as KIND[@CHECKOUT]:NAME.
// Two plans may both have a T1, so refs and logs are kept apart by scope too.
type Scope string

// The kinds of scope, as they are stored. Any other is that of a source that is built as a plan is.
const (
	PlanKind     = "plan"
	LoopKind     = "loop"
	JobKind      = "job"
	IssuesKind   = "issues"   // a build of the issues with a label
	IssueKind    = "issue"    // names an issue's Pull. Earlier versions ran its tasks there too.
	FilesKind    = "errand"   // work on the user's files as they are, such as a planning turn
	ChatKind     = "sitting"  // the REPL's conversation
	PresenceKind = "presence" // is owned for as long as that lasts, and has no events
)

// Histories names and loads the scopes of one checkout. All the checkouts of a repository share its journal.
type Histories struct {
	repo    *git.Repo
	journal *journal.Journal
}

// ScopeOf returns a scope of this checkout.
func (h Histories) ScopeOf(kind, name string) Scope {
	if h.repo.GitDir != h.repo.Common {
		kind += "@" + filepath.Base(h.repo.GitDir)
	}
	return Scope(kind + ":" + name)
}

// KindOf returns a scope's kind, or "" if it belongs to another of the repository's checkouts.
func (h Histories) KindOf(s Scope) string {
	head, name, _ := strings.Cut(string(s), ":")
	if kind, _, _ := strings.Cut(head, "@"); s == h.ScopeOf(kind, name) {
		return kind
	}
	return ""
}

// IsBuild reports whether a scope is one that `ralph build` runs in this checkout.
func (h Histories) IsBuild(s Scope) bool {
	return !slices.Contains([]string{"", JobKind, IssueKind, FilesKind, ChatKind}, h.KindOf(s))
}

// Scopes lists those of all the repository's checkouts, the last to be built first.
func (h Histories) Scopes() (scopes []Scope, err error) {
	names, err := h.journal.Scopes()
	for _, name := range names {
		scopes = append(scopes, Scope(name))
	}
	return scopes, err
}

// Owned reports whether a live process is at work on a scope.
func (h Histories) Owned(s Scope) bool { return h.journal.Owned(string(s)) }

// Load returns a scope's state as the journal has it.
func (h Histories) Load(s Scope) (*core.State, error) {
	state, _, err := h.journal.Load(string(s))
	return state, err
}

// Name tells the user's checkouts apart, and survives a move.
func (h Histories) Name() string { return string(h.ScopeOf("checkout", "")) }

// The tags of one task-master file are separate plans with the same ids, so
// each has a scope and a trailer of its own.
const tagMark = "#tag="

// WithTag returns the name of one tag's plan.
func WithTag(path, tag string) string {
	if tag == "" || tag == plan.DefaultTag {
		return path
	}
	return path + tagMark + tag
}

// Name returns the plan's path, or the job's id.
func (s Scope) Name() string {
	untagged, _, _ := strings.Cut(string(s), tagMark)
	_, name, _ := strings.Cut(untagged, ":")
	return name
}

// Tag returns the plan's tag, or "".
func (s Scope) Tag() string {
	_, tag, _ := strings.Cut(string(s), tagMark)
	return tag
}

var unsafeInName = text.Regexp(`[^A-Za-z0-9_]+`)

// SafeName makes a name fit for a ref, a file or tmux.
func SafeName(name string) string {
	return strings.Trim(unsafeInName().ReplaceAllString(name, "-"), "-")
}

// Slug is a safe name that no other scope has.
func (s Scope) Slug() string {
	name := SafeName(s.Name())
	return strings.TrimLeft(fmt.Sprintf("%s-%.4x", name[max(0, len(name)-40):], sha256.Sum256([]byte(s))), "-")
}

// Refs is the start of the refs that keep the scope's work. A task's id comes next.
func (s Scope) Refs() string { return "refs/ralph/" + s.Slug() + "/" }

// FleetSecretFile holds what names a scope's jobs in the fleet.
func (p *Project) FleetSecretFile(s Scope) string {
	return filepath.Join(p.Repo.StateDir(), "fleet", s.Slug())
}

// DraftsDir holds what a person has typed for a scope's tasks, and not sent.
func (h Histories) DraftsDir(s Scope) string {
	return filepath.Join(h.repo.StateDir(), "drafts", s.Slug())
}

// NewID returns a name for a run or a chat. They sort by time.
func NewID() string { return fmt.Sprintf("%s-%.4s", time.Now().Format("20060102-150405"), rand.Text()) }
