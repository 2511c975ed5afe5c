package plan

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"ralph/internal/text"
)

// A box is a line such as "- [x] T1: Add login".
type box struct {
	indent, bullet string
	gap            string // between the bullet and the bracket
	sign           string // between the brackets
	star           string // after them, where Kiro has an optional task
	title          string // with the id, if there is one
}

var (
	signMarks = map[string]Mark{" ": Open, "\u00a0": Open, "x": Done, "X": Done, "-": Skipped, "~": Open}
	boxMarks  = map[Mark]string{Open: " ", Done: "x", Skipped: "-"}
)

func (b box) mark() Mark { return signMarks[b.sign] }

// plain reports whether the box uses nothing that only Kiro knows.
func (b box) plain() bool { return b.sign != "~" && b.star == "" }

func parseBox(s string) (b box, ok bool) {
	b.indent, s = cutSpace(s)
	if b.bullet, s = cutBullet(s); b.bullet == "" {
		return b, false
	}
	b.gap, s = cutSpace(s)
	if s, ok = strings.CutPrefix(s, "["); !ok {
		return b, false
	}
	_, size := utf8.DecodeRuneInString(s)
	b.sign = s[:size]
	s, closed := strings.CutPrefix(s[size:], "]")
	for _, star := range []string{"*", `\*`} {
		if strings.HasPrefix(s, star) {
			b.star = star
		}
	}
	space, s := cutSpace(s[len(b.star):])
	b.title = strings.TrimSpace(s)
	return b, b.mark() != "" && closed && space != "" && b.title != ""
}

func cutSpace(s string) (space, rest string) {
	rest = strings.TrimLeftFunc(s, isSpace)
	return s[:len(s)-len(rest)], rest
}

// cutBullet splits off a list marker: "-", "*", "+", "1." or "1)" before a space.
func cutBullet(s string) (bullet, rest string) {
	rest, markers := strings.TrimLeft(s, "0123456789"), "-*+"
	if rest != s {
		markers = ".)"
	}
	if rest == "" || !strings.Contains(markers, rest[:1]) {
		return "", s
	}
	if space, _ := cutSpace(rest[1:]); space == "" {
		return "", s
	}
	return s[:len(s)-len(rest)+1], rest[1:]
}

// boxLike matches what was probably meant as a task, but no link or footnote.
var boxLike = text.Regexp(`^(?:[\s\p{Zs}>#*+•–—-]|\d+[.)])*(?:\[\s*[^\s\d\]]?\s*\](?:$|[^(\[:])|[☐☑☒])`)

// strayReasons say why a box in such a place is no task, in any format.
var strayReasons = map[place]string{
	inUnclosed:     "a code fence or comment above is never closed",
	inIndentedCode: "text indented by four or more is code; indent it less",
	inHTML:         "it follows HTML; put a blank line between them",
	inQuote:        "it is in a quotation",
	inFrontMatter:  "it is in the front matter",
}

// omitStrays reports the boxes outside the tasks. Rule says what the format takes for a task.
func (o *outline) omitStrays(doc *document, gaps []span, rule string) {
	for _, gap := range gaps {
		for i := gap.first; i < gap.end; i++ {
			s := o.lines[i].text
			if o.places[i] != inExample && strings.ContainsAny(s, "[☐☑☒") && boxLike().MatchString(s) {
				doc.omit(i+1, "box", cmp.Or(strayReasons[o.places[i]], rule))
			}
		}
	}
}
