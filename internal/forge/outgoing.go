package forge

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
	return text.Head(text.Inert(mask.Text(withoutInvisible(s))), maxBytes)
}

// InertCode is a code block of the end of some output. It stays inert if a squash makes it a commit message.
func InertCode(s string, maxBytes int) string {
	return prompt.Fence(text.Tail(text.Unlinked(mask.Output(withoutInvisible(s))), maxBytes))
}

const draftPrefix = "WIP: "

var draftMarks = text.Regexp(`(?i)^(\s*(WIP:|\[WIP\]))+\s*`)

func cutDraft(title string) (rest string, draft bool) {
	rest = draftMarks().ReplaceAllString(title, "")
	return rest, rest != title
}

func inertTitle(title string) string {
	title, _ = cutDraft(text.Line(mask.Text(withoutInvisible(title)), 120))
	return cmp.Or(text.Unlinked(title), "Untitled")
}

const keyStart = "<!-- ralph:"

var hiddenKey = text.Regexp(`(?m)^` + keyStart + `(\S+) -->\r?$`)

// withKey makes a body ready to post. No other key survives in it.
func withKey(key, body string) (string, error) {
	if key == "" {
		return "", errors.New("a post on a forge needs a key, by which to find it again")
	}
	body = strings.ReplaceAll(mask.Text(text.Clean(body)), keyStart, "<!-- \u2060ralph:")
	return strings.TrimSpace(keyStart + url.QueryEscape(key) + " -->\n\n" + text.Head(body, maxBody)), nil
}

// keyOf finds a key only in our own user's post, as anyone can type one.
func keyOf(body, author, me string) string {
	if author == "" || !strings.EqualFold(author, me) {
		return ""
	}
	match := hiddenKey().FindStringSubmatch(body)
	if match == nil {
		return ""
	}
	key, _ := url.QueryUnescape(match[1]) // "" if we did not write it
	return key
}
