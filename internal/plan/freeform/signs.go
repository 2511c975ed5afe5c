package freeform

import (
	"strings"

	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

var (
	StatusLine = text.Regexp(`(?i)^[\s>*_-]*(?:status|状态)[*_]*\s*[:：][*_]*[ \t]*(\S.*?)\s*$`)
	saysDone   = text.Regexp(`(?i)^[^\pL]*([✅✔✓]|(x\]|done|completed?|finished|implemented|shipped|merged)` +
		`($|[^\pL|/])|已?完成)`)
	saysPartly = text.Regexp(`(?i)\b(partial|partly|mostly|not (yet )?(done|complete)|in progress)|\|`)
	SaysSkip   = text.Regexp(`(?i)^[^\pL]*(skipped|cancell?ed|deferred|dropped|won.?t (do|fix))`)
)

const DoneSuffix = " ✅"

func FullTitle(s *outline.Section) string {
	if name := s.Word + " " + s.ID; s.Word != "" && !strings.HasPrefix(s.Title, s.Word) {
		return name + ": " + s.Title
	}
	return s.Title
}

// SignedDone reports whether a heading says that its section is done.
func SignedDone(heading string) bool {
	return strings.HasSuffix(strings.TrimSpace(heading), DoneSuffix) ||
		outline.DoneSign().MatchString(heading) && !saysPartly().MatchString(heading)
}

// FindStatus returns a section's own line such as "**Status**: Not Started", and where its parts are.
func FindStatus(o *outline.Outline, body outline.Span) (textfile.Line, []int) {
	for i := body.First; i < body.End && !strings.HasPrefix(o.Lines[i].Text, "#"); i++ {
		if place := o.Places[i]; place != outline.InProse && place != outline.InQuote {
			continue
		}
		if at := StatusLine().FindStringSubmatchIndex(o.Lines[i].Text); at != nil {
			return o.Lines[i], at
		}
	}
	return textfile.Line{}, nil
}

func MeansDone(status string) bool {
	return saysDone().MatchString(status) && !saysPartly().MatchString(status)
}
