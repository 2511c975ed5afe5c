package inspect

import (
	"slices"
	"strings"

	"ralph/internal/lexer"
	"ralph/internal/text"
)

// A row is one case in a table that is written a case to a line or block.
type row struct {
	Finding        // if it were to go
	content string // with no spaces
}

// rowsIn lists the rows of all the tables of cases in a file.
func rowsIn(s *source) (rows []row) {
	i := slices.IndexFunc(languages, func(l language) bool { return l.file().MatchString(s.Path) })
	if i < 0 {
		return nil
	}
	file, code, lines, written := s.Path, s.Code, s.Lines, strings.Split(s.Text, "\n")
	find := func(pattern text.Pattern) [][]int {
		if pattern == nil {
			return nil
		}
		return pattern().FindAllStringIndex(code, -1)
	}
	add := func(first, end int) {
		content := strings.Join(strings.Fields(strings.Join(written[first:end], "")), "")
		ifRemoved := Finding{file, first + 1, "test case removed", strings.TrimSpace(written[first])}
		rows = append(rows, row{ifRemoved, content})
	}
	for _, m := range find(languages[i].row) {
		add(strings.Count(code[:m[0]], "\n"), strings.Count(code[:m[1]], "\n")+1)
	}
	for _, m := range find(languages[i].table) {
		head := strings.Count(code[:m[1]], "\n")
		for n := head + 1; n < len(lines); {
			if strings.TrimSpace(lines[n]) == "" {
				n++
				continue
			}
			if lexer.Indent(lines[n]) <= lexer.Indent(lines[head]) {
				break
			}
			end := rowEnd(lines, n)
			add(n, end)
			n = end
		}
	}
	return rows
}

// rowEnd returns the line after the one on which a row's brackets are closed and
// a comma follows, or else the line that closes the table.
func rowEnd(lines []string, first int) int {
	depth := 0
	for n := first; n < len(lines); n++ {
		for _, r := range lines[n] {
			if strings.ContainsRune("([{", r) {
				depth++
			} else if strings.ContainsRune(")]}", r) {
				depth--
			}
		}
		if depth < 0 {
			return max(n, first+1)
		}
		if depth == 0 && strings.HasSuffix(strings.TrimSpace(lines[n]), ",") {
			return n + 1
		}
	}
	return len(lines)
}

// lostRows finds the rows that are gone, if fewer are left in all. Rows have no
// names, so one that is replaced looks like one that is edited.
func lostRows(before, after []row) (found []Finding) {
	if len(after) >= len(before) {
		return nil
	}
	left := map[string]int{}
	for _, r := range after {
		left[r.content]++
	}
	for _, r := range before {
		if left[r.content]--; left[r.content] < 0 {
			found = append(found, r.Finding)
		}
	}
	return found
}
