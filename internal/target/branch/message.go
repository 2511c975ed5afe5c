package branch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"ralph/internal/git"
	"ralph/internal/mask"
	"ralph/internal/prompt"
	"ralph/internal/text"
	"ralph/internal/work"
)

// The bounds on a message's body.
const (
	lineWidth   = 72
	accountSize = 2000
	curtSize    = 60 // an account as short as "Done." gives no reason
)

// Message returns the commit message of an action's task, but for its proof. Pattern is like commit_message.
func (b *Target) Message(pattern string, a work.Action) string {
	t := &a.Task
	title := text.Line(mask.Text(t.Title), 1000)
	if a.Def.Remote {
		title = harmless(title)
	}
	ofPlan := ""
	if b.plan != nil {
		ofPlan = "Ralph-Plan: " + b.plan.Trailer() + "\n"
	}
	if t.Undoing() {
		return fmt.Sprintf("Revert \"%s\"\n\nThis reverts commit %s.\n\nRalph-Undo: %s\n%s",
			title, cmp.Or(t.Commit(), "(none: the task was ticked by hand)"), t.ID, ofPlan)
	}
	subject := harmless(t.Subject)
	switch {
	case subject != "":
	case a.Def.Merges != "":
		subject = title
	case pattern == "":
		subject = b.convention(a).subject(title, func() []string { return b.changedBy(t.Work) })
	default:
		subject = strings.NewReplacer("{title}", title, "{lowercase_title}", lowerFirst(title), "{id}", t.OwnID()).
			Replace(pattern)
	}
	paragraphs := []string{subject, b.account(a), "Ralph-Task: " + t.OwnID() + "\n" + ofPlan}
	return strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n")
}

func (b *Target) changedBy(w *work.Work) []string {
	if w == nil {
		return nil
	}
	changes, _ := b.env.Repo.Changes(w.Base, w.Commit) // the merge reports what is wrong with the work
	return git.Paths(changes)
}

// Brief tells the agent how the repository words a subject, if it has a way of its own.
func (b *Target) Brief(c work.Prompt, a work.Action) {
	if b.env.Config.CommitMessage != "" || a.Task.ReadOnly {
		return
	}
	if style := b.convention(a); style.prefix != noPrefix {
		c.AddCommon("The commit's subject", "This project words them as below. Name yours in the same way, by "+
			"appending `commit: SUBJECT` to `.ralph-outbox`.", prompt.Fence(strings.Join(style.examples, "\n")))
	}
}

// account says what the work changes and why: in its agent's words, and in the task's if those say too little.
func (b *Target) account(a work.Action) string {
	t := &a.Task
	turn := cmp.Or(t.Turn, &work.Turn{})
	words := strings.TrimSpace(text.Clean(turn.Text))
	if turn.Workspace != "" { // that folder means nothing to a reader
		words = strings.ReplaceAll(words, turn.Workspace+"/", "")
	}
	asked := strings.TrimPrefix(strings.TrimSpace(text.Clean(a.Def.Body)), t.Title) // a job's starts with its title
	switch {
	case t.ReadOnly && words != "": // the answer is all that the task made
		return "    " + strings.ReplaceAll(harmless(words), "\n", "\n    ")
	case t.DoneByParts():
		words = "It was split, and " + turn.AlreadyDone + "."
	case t.ClaimsDone():
		words = "No change was needed, says the agent: " + turn.AlreadyDone
	case len(words) > accountSize && b.env.OwnAgents().IsPlain(turn.Agent): // that is its log
		words = asked
	case len(words) < curtSize:
		words = asked + "\n\n" + words
	}
	return prose(text.Head(strings.TrimSpace(mask.Output(words)), accountSize), "")
}

var (
	closing = text.Regexp(`(?i)\b((?:clos|fix|resolv|implement|reopen)(?:e|es|ed|s|ing)?\b[:\s]*(?:issues?\s+)?)` +
		`((?:[\w.-]+/)*[\w.-]*[#!]\d+|gh-\d+|https?://\S+)`)
	skipsCI = text.Regexp(`(?i)\[((?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)\]`)
	lineEnd = text.Regexp(`(?m)[ \t]+$`)
	// Git takes such a line for a trailer, a comment or the start of a patch.
	meaningful = text.Regexp(`(?m)^([\w-]+ *:|#|---|diff -|BREAKING CHANGE)`)
)

// harmless is someone else's text, in which a forge finds no issue to close and no order to skip its CI.
func harmless(words string) string {
	words = closing().ReplaceAllString(mask.Output(words), "$1($2)")
	return skipsCI().ReplaceAllString(words, "($1)")
}

// prose is harmless text that is folded, and means nothing to git. A margin is for the lines that go on a list's item.
func prose(words, margin string) string {
	folded := lineEnd().ReplaceAllString(ansi.Wrap(harmless(words), lineWidth-len(margin), ""), "")
	if margin != "" {
		return strings.ReplaceAll(folded, "\n", "\n"+margin)
	}
	return meaningful().ReplaceAllString(folded, " $1")
}

// withProof adds to a message the checks, the doubts and the evidence. Its last paragraph is its trailers.
func withProof(message string, p *work.Proof) string {
	message = strings.TrimRight(message, "\n")
	at := max(0, strings.LastIndex(message, "\n\n"))
	body, trailers := message[:at], strings.Split(strings.TrimLeft(message[at:], "\n"), "\n")
	list := func(heading string, items []string) {
		if len(items) > 0 {
			body += "\n\n" + heading
		}
		for _, item := range items {
			body += "\n- " + prose(text.Line(mask.Output(item), 400), "  ")
		}
	}
	list("Checks that passed:", p.Checks)
	if len(p.Checks) == 0 {
		body += "\n\nNo check was run."
	}
	list("Doubts about it:", p.Doubts())
	ours := len(trailers)
	for ours > 0 && !strings.HasPrefix(trailers[ours-1], "Ralph-") { // a hook may have added its own
		ours--
	}
	trailers = slices.Insert(trailers, ours, "Ralph-Evidence: "+string(p.Evidence))
	return body + "\n\n" + strings.Join(trailers, "\n") + "\n"
}

func lowerFirst(words string) string { return mapFirst(unicode.ToLower, words) }

func mapFirst(to func(rune) rune, words string) string {
	if words == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(words)
	return string(to(first)) + words[size:]
}
