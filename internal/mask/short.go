package mask

import (
	"slices"
	"strings"
	"unicode"

	"ralph/internal/text"
)

// A short value turns up by chance inside longer words, so it counts only as a whole one.

// shortestWord is the least length of such a value.
const shortestWord = 4

// margin is how many bytes on each side tell whether a value stands alone.
const margin = 3

var (
	plainName = text.Regexp(`(?i)(PASSWORD|PASSWD|PASSPHRASE|SECRET|TOKEN|[_.-](PASS|PWD)|` +
		`(API|ACCESS|SECRET|PRIVATE)[_.-]?KEY)$`)
	number     = text.Regexp(`^[-+]?[\d.,:_]+[a-zA-Z]{0,2}$`) // with any unit
	stockWords = strings.Fields(`admin always auto basic bearer debug default demo dummy empty enabled error example
		fake false file guest hidden local masked minio mock mongo mysql never none null pass passwd prompt public
		rabbit redis root sample secret skip string stub test testing todo token true unset unused user value`)
)

// isShortSecret reports whether masking a value below the usual length would leave ordinary output as it is.
func isShortSecret(value string) bool {
	isAlphanumeric := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return len(value) >= shortestWord && strings.ContainsFunc(value, isAlphanumeric) && !number().MatchString(value) &&
		!slices.Contains(stockWords, strings.ToLower(value)) && !strings.HasPrefix(value, "$") // another variable
}

func isLetters(value string) bool {
	return !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
}

var (
	// An escaped line end, or a URL's escape, ends in a letter or a digit and yet parts two words.
	escapeBefore          = text.Regexp(`(\\[nrt]|%[0-9A-F]{2})$`)
	wordBefore, wordAfter = text.Regexp(`\w$`), text.Regexp(`^\w`)
	// A password of letters alone may be the project's name, which paths need.
	pathBefore, pathAfter = text.Regexp(`(/|\w[.-])$`), text.Regexp(`^(/|[.-]\w)`)
)

// indexWord returns the first place, from an offset on, at which a word stands alone, or -1.
func indexWord(s, word string, from int) int {
	for ; ; from++ {
		i := strings.Index(s[from:], word)
		if i < 0 {
			return -1
		}
		from += i
		before, after := s[max(0, from-margin):from], s[from+len(word):min(len(s), from+len(word)+margin)]
		inWord := wordBefore().MatchString(before) && !escapeBefore().MatchString(before) || wordAfter().MatchString(after)
		inPath := isLetters(word) && (pathBefore().MatchString(before) || pathAfter().MatchString(after))
		if !inWord && !inPath {
			return from
		}
	}
}

// replaceWord replaces a word wherever it stands alone in s, which follows the text before.
func replaceWord(before, s, word, with string) string {
	if !strings.Contains(s, word) {
		return s
	}
	var replaced strings.Builder
	all, done := before+s, len(before)
	for at := indexWord(all, word, done); at >= 0; at = indexWord(all, word, done) {
		replaced.WriteString(all[done:at] + with)
		done = at + len(word)
	}
	return replaced.String() + all[done:]
}
