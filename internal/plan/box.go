package plan

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"ralph/internal/text"
)

// A box is a line such as "- [x] T1: Add login".
type box struct {
	indent, bullet string
	gap            string // between the bullet and the bracket
	mark           Mark
	title          string // with the id, if there is one
}

func parseBox(s string) (b box, ok bool) {
	b.indent, s = cutSpace(s)
	if b.bullet, s = cutBullet(s); b.bullet == "" {
		return b, false
	}
	b.gap, s = cutSpace(s)
	if s, ok = strings.CutPrefix(s, "["); !ok {
		return b, false
	}
	r, size := utf8.DecodeRuneInString(s)
	switch r {
	case ' ', '\u00a0':
		b.mark = Open
	case 'x', 'X':
		b.mark = Done
	case '-':
		b.mark = Skipped
	}
	s, closed := strings.CutPrefix(s[size:], "]")
	space, s := cutSpace(s)
	b.title = strings.TrimSpace(s)
	return b, b.mark != "" && closed && space != "" && b.title != ""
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
var boxLike = regexp.MustCompile(`^(?:[\s\p{Zs}>#*+•–—-]|\d+[.)])*(?:\[\s*[^\s\d\]]?\s*\](?:$|[^(\[:])|[☐☑☒])`)

// strayReasons say why a box in such a place is no task. Examples are absent,
// since nobody expects a box there to run.
var strayReasons = map[place]string{
	inProse:        `a task is a bullet, then [ ], [x] or [-], then a title, as in "- [ ] Add login"`,
	inUnclosed:     "a code fence or comment above is never closed",
	inIndentedCode: "text indented by four or more is code; indent it less",
	inHTML:         "it follows HTML; put a blank line between them",
	inQuote:        "it is in a quotation",
	inFrontMatter:  "it is in the front matter",
}

// warnOfStrays reports the boxes outside the tasks, with one warning for each reason.
func (o *outline) warnOfStrays(doc *document, gaps []span) {
	var firsts []int
	counts := map[place]int{}
	for _, gap := range gaps {
		for i := gap.first; i < gap.end; i++ {
			place := o.places[i]
			if strayReasons[place] == "" || !boxLike.MatchString(o.lines[i].text) {
				continue
			}
			if counts[place]++; counts[place] == 1 {
				firsts = append(firsts, i)
			}
		}
	}
	for _, i := range firsts {
		place := o.places[i]
		doc.warn(i+1, "%s not taken as a task: %s", strayCount(counts[place]), strayReasons[place])
	}
}

func strayCount(n int) string {
	if n == 1 {
		return "this box is"
	}
	return "this box (and " + text.Count(n-1, "other") + " like it) is"
}
