package text

import (
	"slices"
	"strconv"
	"strings"
)

// Count returns n with its noun in the right number: "1 task", "2 tasks", "3 retries".
func Count(n int, noun string) string {
	endsIn := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(noun, ending) })
	}
	switch {
	case n == 1:
	case endsIn("s", "x", "ch", "sh"):
		noun += "es"
	case endsIn("y") && !endsIn("ay", "ey", "oy", "uy"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Quote joins argv into a line for a POSIX shell, quoting only the words that need it.
func Quote(argv ...string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		// A bare first word with "=" would be read as an assignment.
		if arg == "" || strings.ContainsFunc(arg, special) || i == 0 && strings.Contains(arg, "=") {
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		words[i] = arg
	}
	return strings.Join(words, " ")
}

// Unquote returns the arguments of a line that Quote has made.
func Unquote(line string) (argv []string) {
	for _, word := range quotedWord().FindAllString(line, -1) {
		if inner, quoted := strings.CutPrefix(word, "'"); quoted {
			word = strings.ReplaceAll(strings.TrimSuffix(inner, "'"), `'\''`, "'")
		}
		argv = append(argv, word)
	}
	return argv
}

var quotedWord = Regexp(`(?:'[^']*'|\\'|[^ '])+`)

func special(r rune) bool {
	alphanumeric := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
	return !alphanumeric && !strings.ContainsRune("@%+=:,./_-", r)
}

// Nearest returns the option that word is most likely a slip for, or "" if none
// is close. Case is ignored, and of equally near options the first wins.
func Nearest(word string, options []string) string {
	typed := []rune(strings.ToLower(word))
	best, limit := "", min(max(len(typed)/3, 1), 3)
	for _, option := range options {
		meant := []rune(strings.ToLower(option))
		if len(meant) > len(typed)+limit || len(typed) > len(meant)+limit {
			continue
		}
		if d := distance(typed, meant); d <= limit && d < max(len(typed), len(meant)) {
			best, limit = option, d-1
		}
	}
	return best
}

// Suggest returns " (did you mean X?)" for the Nearest option, or "".
func Suggest(word string, options []string) string {
	if near := Nearest(word, options); near != "" {
		return " (did you mean " + near + "?)"
	}
	return ""
}

// Or lists alternatives: "a, b or c".
func Or(options ...string) string {
	last := len(options) - 1
	if last < 1 {
		return strings.Join(options, "")
	}
	return strings.Join(options[:last], ", ") + " or " + options[last]
}

// distance counts the insertions, deletions, substitutions and swaps of
// neighbours that turn a into b.
func distance(a, b []rune) int {
	older, prev, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range prev {
		prev[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			substitute := prev[j]
			if a[i] != b[j] {
				substitute++
			}
			row[j+1] = min(substitute, prev[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, prev, row = prev, row, older
	}
	return prev[len(b)]
}

// Files names the first few of some files, on one line.
func Files(files []string) string {
	const shown = 5
	names := List(files[:min(len(files), shown)])
	if len(files) > shown {
		names += " and " + Count(len(files)-shown, "more file")
	}
	return names
}

// List puts names on one short line.
func List(names []string) string { return Line(strings.Join(names, ", "), 300) }
