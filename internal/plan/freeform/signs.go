package freeform

import (
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// The signs that ralph writes. At the end of a name, they overrule all else.
const (
	doneSign = "✅"
	openSign = "⬜"
	// Where the tasks that the author has signed decide how the file is read, ralph's own sign differs.
	otherDoneSign = "✔"
)

const (
	doneEmoji = `(?:[✅✔✓☑☒]\x{FE0F}?|:(?:white|heavy)_check_mark:)`
	anySign   = `(` + doneEmoji + `|[⬜☐🔲◻□⏳🚧🔄❌🔜⏸⭕]\x{FE0F}?|\[(?:[ xX~/?!>✓✔✅⬜-]\x{FE0F}?)?\])`
	doneWords = `(?:done|completed?|finished|fixed|implemented|shipped|merged|resolved|已完成|完成|完了)`
)

var (
	// A slot is where a name keeps a sign whether or not it is done.
	firstSlot = text.Regexp("^[*_`]*(?:(?:[A-Z]+-?)?\\d[\\d.]*[.):]?[*_]*\\s+[*_`]*)?" + anySign + `(?:$|[^(])`)
	laterSlot = text.Regexp(":\\s*`?(\\[[ xX]\\])|\\s`?(\\[[ xX]\\])`?$")
	isTicked  = text.Regexp(doneEmoji + `|\[[xX]\]`)

	// A heading may say anywhere that it is done.
	headingDone = text.Regexp(`\s*(?:[-–—:|]\s*)?(?:` + doneEmoji + `(?:\s*\**(?i:done|completed?)\**\s*$)?|` +
		`[(\[](?i:[✅✔✓ ]*` + doneWords + `)(?:[ ,:][^)\]]*)?[)\]]|\b(?:DONE|COMPLETED?|SHIPPED)\**\s*$)|` +
		`\s+[-–—]\s+\**` +
		`(?i:done|completed?|shipped|faite?|terminée?|hecho|completad[oa]|conclu[ií]d[oa]|erledigt)\**` +
		`(?:\s*\([^)]*\))?\s*$|~~`)
	// An item does so only at either end or before its details, since a sentence may mention a sign.
	itemDone = text.Regexp(`^\**(?:[(\[](?i:` + doneWords + `)[)\]]|(?i:done|fixed):|DONE\b)[*:]*[\s–—-]*|` +
		`\s*(?:` + doneEmoji + `(?:\s*[*(]*(?i:` + doneWords + `)\b.*)?|` +
		`\**[(\[](?i:` + doneWords + `)(?:[ ,:][^)\]]*)?[)\]]\**|` +
		`\s[-–—:=>]+\s+\**(?i:` + doneWords + `)[.!*]*|\**\bDONE[.!*]*)$`)
	midDone    = text.Regexp(`(\*\*:?)\s*` + doneEmoji + `|\s` + doneEmoji + `(\*\*|\s+[(–—-])`)
	struck     = text.Regexp(`^(\**)~~(.+?)~~`)
	saysPartly = text.Regexp(`(?i)\b(partial|partly|mostly|not (yet )?(done|complete)|in.progress)`)
)

// A signed is a name as it is written, with any signs of progress.
type signed struct {
	text      string
	isHeading bool
}

// slot returns where the sign is, or nil.
func (s signed) slot() []int {
	if m := firstSlot().FindStringSubmatchIndex(s.text); m != nil {
		return m[2:4]
	}
	if m := laterSlot().FindStringSubmatchIndex(s.text); m != nil && s.isHeading {
		return []int{max(m[2], m[4]), max(m[3], m[5])}
	}
	return nil
}

func (s signed) endsIn(sign string) bool { return strings.HasSuffix(s.text, " "+sign) }

func (s signed) withoutDone(rest string) string {
	if s.isHeading {
		return headingDone().ReplaceAllString(rest, "")
	}
	rest = midDone().ReplaceAllString(itemDone().ReplaceAllString(rest, ""), "$1$2")
	return struck().ReplaceAllString(rest, "$1$2")
}

// mark returns what the signs say, if anything.
func (s signed) mark() graph.Mark {
	switch at := s.slot(); {
	case s.endsIn(openSign):
		return graph.Open
	case s.endsIn(doneSign), s.endsIn(otherDoneSign):
		return graph.Done
	case s.isHeading && saysPartly().MatchString(s.text):
		return graph.Open
	case at != nil && isTicked().MatchString(s.text[at[0]:at[1]]), s.withoutDone(s.text) != s.text:
		return graph.Done
	case at != nil:
		return graph.Open
	}
	return ""
}

// isDoneByAuthor reports whether a name is done by a sign that ralph does not write where signs decide the reading.
func (s signed) isDoneByAuthor() bool {
	return s.mark() == graph.Done && !strings.Contains(s.text, otherDoneSign) && !strings.Contains(s.text, "[x]")
}

// unsigned returns the name alone.
func (s signed) unsigned() string {
	for range 10 { // one sign may hide another
		before := s.text
		for _, sign := range []string{openSign, doneSign, otherDoneSign} {
			s.text = strings.TrimSuffix(s.text, " "+sign)
		}
		if at := s.slot(); at != nil {
			s.text = strings.Replace(s.text[:at[0]]+strings.TrimLeft(s.text[at[1]:], " "), "``", "", 1)
		}
		if s.text = strings.TrimSpace(s.withoutDone(s.text)); s.text == before {
			break
		}
	}
	return s.text
}

// filled returns the name with another sign in its slot. A bracket never becomes a box, which would be the file's only
// task.
func (s signed) filled(sign, box string) signed {
	at := s.slot()
	if at == nil || isTicked().MatchString(s.text[at[0]:at[1]]) == (box == "[x]") {
		return s
	}
	switch old := strings.ToLower(s.text[at[0]:at[1]]); {
	case old == "[ ]", old == "[x]":
		sign = box
	case old[0] == '[':
		sign = "[" + sign + "]"
	}
	s.text = s.text[:at[0]] + sign + s.text[at[1]:]
	return s
}

// ticked returns the name with no sign that it is open.
func (s signed) ticked(sign string) signed {
	for s.endsIn(openSign) {
		s.text = strings.TrimSuffix(s.text, " "+openSign)
	}
	return s.filled(sign, "[x]")
}

// reopened returns the name without the signs that it is done, as far as it can lose them and stay the same name.
func (s signed) reopened() signed {
	s = s.filled(openSign, "[ ]")
	rest := signed{strings.TrimSpace(s.withoutDone(s.text)), s.isHeading}
	if rest.unsigned() != s.unsigned() || (rest.slot() == nil) != (s.slot() == nil) {
		return s
	}
	return rest
}

var (
	// StatusLine matches a line such as "**Status**: Not Started", with the status as its group.
	StatusLine = text.Regexp(`(?i)^(?:[\s#>*_+-]*|[^|].*\s[|·]\s+[*_]*)(?:status|estado|statut|статус|状态|` +
		`状態)[*_]*\s*[:：]` +
		`[*_]*[ \t]*(\S.*?)(?:\s+[|·]\s.*|\s*)$`)
	saysDone = text.Regexp(`(?i)^[^\pL]*([✅✔✓☑]|100%|(x\]|x$|done|completed?|finished|implemented|shipped|merged|` +
		`fixed|resolved|closed|yes|hecho|completad[oa]|conclu[ií]d[oa]|terminé|готово|:white_check_mark)($|[^\pL|/])|` +
		`已?完[成了]|已[实實][现現])`)
	saysOpen = text.Regexp(`(?i)\b(not (yet )?\w+|pending|to.?do|planned|idea|proposed|new|backlog|open|next|blocked|` +
		`wip|partial\w*|partly|mostly|` +
		`in.progress|ready|approved|draft)\b|\[ \]|[⬜☐🔲⏳🚧🔄❌|]`)
	saysSkip = text.Regexp(`(?i)^[^\pL]*(skipped|cancell?ed|deferred|dropped|won.?t (do|fix))`)
)

func isStatus(line string) bool {
	return strings.ContainsAny(line, ":：") && StatusLine().MatchString(line)
}

// statusMark returns what a status says, if anything.
func statusMark(status string) graph.Mark {
	first, _, _ := strings.Cut(strings.NewReplacer("—", "(", " - ", "(", ";", "(", ". ", "(").Replace(status), "(")
	switch {
	case saysSkip().MatchString(status):
		return graph.Skipped
	case saysOpen().MatchString(first), saysPartly().MatchString(status):
		return graph.Open
	case saysDone().MatchString(status):
		return graph.Done
	}
	return ""
}

var onlySigns = text.Regexp(`^[^\pL\pN]*$`)

// statusFor returns the status to write in place of another, in its style.
func statusFor(m graph.Mark, old string) string {
	box, sign, word := "[ ]", openSign, "Not Started"
	if m == graph.Done {
		box, sign, word = "[x]", doneSign, "Complete"
	}
	switch bare := strings.ToLower(old); {
	case bare == "[ ]", bare == "[x]":
		return box
	case onlySigns().MatchString(old):
		return sign
	}
	return word
}

// A field is a part of a line.
type field struct {
	line     textfile.Line
	from, to int
}

func (f field) String() string { return f.line.Text[f.from:f.to] }

// trimmedField returns a part of a line without the space around it.
func trimmedField(l textfile.Line, from, to int) field {
	s := l.Text[from:to]
	if textfile.IsBlank(s) {
		from += min(len(s), 1)
		return field{l, from, from}
	}
	from = to - len(strings.TrimLeft(s, " \t\u00a0"))
	return field{l, from, from + len(strings.TrimRight(l.Text[from:to], " \t\u00a0"))}
}

func (f field) replace(s string) textfile.Splice { return f.line.Replace(f.from, f.to, s) }
