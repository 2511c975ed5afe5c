package planfile

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"ralph/internal/work"
)

// namedFiles returns the words of a task that look like files. They only order the work, so a wrong guess is cheap.
func namedFiles(task string) (files []string) {
	divides := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-/", r)
	}
	for word := range strings.FieldsFuncSeq(task, divides) {
		word = strings.TrimPrefix(strings.TrimRight(word, "."), "./")
		ext := path.Ext(word)
		isFile := len(ext) > 1 && unicode.IsLetter(rune(ext[1])) && word[0] != '/' && word != "e.g" && word != "i.e"
		if isFile && len(files) < work.FindingsKept && !slices.Contains(files, word) {
			files = append(files, word)
		}
	}
	return files
}
