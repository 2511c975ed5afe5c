package markdown

import (
	"cmp"
	"errors"
	"net/url"
	"strings"

	"ralph/internal/mask"
	"ralph/internal/prompt"
	"ralph/internal/text"
)

// maxBody is in bytes, and leaves room for a key within GitHub's 65,536 characters.
const maxBody = 64_000

// Inert is someone else's text for a comment or a body, in at most maxBytes. It
// formats nothing, mentions nobody, and links to or closes nothing.
func Inert(s string, maxBytes int) string {
	return text.Head(text.Inert(mask.Text(WithoutInvisible(s))), maxBytes)
}

// InertCode is a code block of the end of some output. It stays inert if a squash makes it a commit message.
func InertCode(s string, maxBytes int) string {
	return prompt.Fence(text.Tail(text.Unlinked(mask.Output(WithoutInvisible(s))), maxBytes))
}

// DraftPrefix starts the title of a draft, where a forge has no other way to say so.
const DraftPrefix = "WIP: "

var draftMarks = text.Regexp(`(?i)^(\s*(WIP:|\[WIP\]))+\s*`)

// CutDraft takes such marks off a title.
func CutDraft(title string) (rest string, draft bool) {
	rest = draftMarks().ReplaceAllString(title, "")
	return rest, rest != title
}

// InertTitle is Inert for the title of a pull request, which is then no draft.
func InertTitle(title string) string {
	title, _ = CutDraft(text.Line(mask.Text(WithoutInvisible(title)), 120))
	return cmp.Or(text.Unlinked(title), "Untitled")
}

const keyStart = "<!-- ralph:"

var hiddenKey = text.Regexp(`(?m)^` + keyStart + `(\S+) -->\r?$`)

// WithKey makes a body ready to post. No other key survives in it.
func WithKey(key, body string) (string, error) {
	if key == "" {
		return "", errors.New("a post on a forge needs a key, by which to find it again")
	}
	body = strings.ReplaceAll(mask.Text(text.Clean(body)), keyStart, "<!-- \u2060ralph:")
	return strings.TrimSpace(keyStart + url.QueryEscape(key) + " -->\n\n" + text.Head(body, maxBody)), nil
}

// KeyIn returns the key that a post has, or "". Anyone can type one.
func KeyIn(body string) string {
	match := hiddenKey().FindStringSubmatch(body)
	if match == nil {
		return ""
	}
	key, _ := url.QueryUnescape(match[1]) // "" if we did not write it
	return key
}
