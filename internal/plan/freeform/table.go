package freeform

import (
	"slices"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

var (
	tableRule    = text.Regexp(`^\s*\|?(\s*:?-+:?\s*\|)+(\s*:?-+:?)?\s*$`)
	statusColumn = text.Regexp(`(?i)^(status|state|done\??|completed?|progress|estado|statut|статус|状态|状態|[✅✔✓☑])$`)
	idColumn     = text.Regexp(`(?i)^(#|№|no\.?|id|(task|ticket) ?(id|#)|ref)$`)
	// titleColumns are the names of a column that says what a row is, best first.
	titleColumns = []text.Pattern{
		text.Regexp(`(?i)^(task|item|work( item)?|to.?do|action|feature|bug|issue|story|tarea|tarefa|задача|任务|功能)s?$`),
		text.Regexp(`(?i)^(name|title|step|phase|stage|milestone|fase)$`),
		text.Regexp(`(?i)^(description|what|summary|goal|scope|focus|theme|deliverables?|change)$`),
	}
	minorColumn = text.Regexp(`(?i)^(priority|pri|weeks?|days?|dates?|duration|time|effort|size|owner|order)$`)
	onlyID      = text.Regexp(`^\pL{0,9}[ -]?\d[\w.–-]*$|^[A-Z]$`)
)

func (f *layout) isTableAt(i int) bool {
	return i+1 < len(f.Lines) && strings.Contains(f.Lines[i].Text, "|") && tableRule().MatchString(f.Lines[i+1].Text)
}

// cells splits a row at each bar that is not escaped.
func cells(l textfile.Line) (row []field) {
	from := 0
	for i := range len(l.Text) + 1 {
		if i < len(l.Text) && (l.Text[i] != '|' || i > 0 && l.Text[i-1] == '\\') {
			continue
		}
		if from > 0 && i < len(l.Text) || !textfile.IsBlank(text.Clean(l.Text[from:i])) {
			row = append(row, trimmedField(l, from, i))
		}
		from = i + 1
	}
	return row
}

func plainCell(c field) string { return strings.Trim(signed{text: c.String()}.unsigned(), "*_` ") }

// columns say where a table has what. One that it lacks is -1.
type columns struct {
	names             []string
	id, title, status int
	isNamed           bool // the title's column is called one of tasks
}

// statusByContent returns the first column whose cells are mostly words such as "done", whatever it is called.
func statusByContent(rows [][]field) int {
	const short = 20 // bytes
	for i := range rows[0] {
		if most(rows, func(row []field) bool {
			return i < len(row) && len(row[i].String()) <= short && statusWord().MatchString(row[i].String())
		}) {
			return i
		}
	}
	return -1
}

var statusWord = text.Regexp(`(?i)^[^\pL]*(done|completed?|pending|to.?do|planned|in.progress|not.started|已完成)[^\pL]*$`)

func findColumns(header []field, rows [][]field) columns {
	c := columns{title: -1, status: -1, id: -1}
	if len(header) == 0 || len(rows) == 0 {
		return c
	}
	first := rows[0]
	for _, cell := range header {
		c.names = append(c.names, strings.Trim(cell.String(), "*_` "))
	}
	if c.status = slices.IndexFunc(c.names, statusColumn().MatchString); c.status < 0 {
		c.status = statusByContent(rows)
	}
	if len(first) > 1 && c.status != 0 && (idColumn().MatchString(c.names[0]) ||
		kindOf(c.names[0]) != plain && onlyID().MatchString(plainCell(first[0]))) {
		c.id = 0
	}
	find := func(matches func(name string) bool) int {
		for i, name := range c.names {
			if i != c.id && i != c.status && matches(name) {
				return i
			}
		}
		return -1
	}
	for rank, names := range titleColumns {
		if c.title = find(names().MatchString); c.title >= 0 && (rank == 0 || c.title <= c.id+1 || c.id == 0) {
			c.isNamed = rank == 0
			return c
		}
	}
	c.title = max(c.id, find(func(name string) bool { return !minorColumn().MatchString(name) }))
	return c
}

// readTable returns the rows of the table whose header is on a line, and where it ends.
func (f *layout) readTable(header int, b *block) (rows []*Task, end int) {
	var all [][]field
	for end = header + 2; end < len(f.Lines) && f.Places[end] == outline.InProse; end++ {
		if s := f.Lines[end].Text; !strings.Contains(s, "|") || s[0] == '#' {
			break
		}
		all = append(all, cells(f.Lines[end]))
	}
	c := findColumns(cells(f.Lines[header]), all)
	for i, row := range all {
		if c.title < 0 || max(c.title, c.status) >= len(row) {
			continue
		}
		t := f.newTask(outline.Span{First: header + 2 + i, End: header + 3 + i}, row[c.title])
		if c.describe(t, row); hasLetter(t.word+t.title) && !strings.EqualFold(plainCell(row[0]), "total") {
			rows = append(rows, t)
		}
	}
	ofSteps := len(c.names) > 0 && slices.Contains([]kind{phase, step}, kindOf(c.names[0]))
	b.isTable, b.numbered = true, ofSteps || c.id >= 0
	b.signed = most(rows, func(t *Task) bool {
		return t.status != nil && (t.status.String() == "" || t.ownMark() != "")
	})
	if b.isData = !ofSteps && !c.isNamed && !b.signed; ofSteps && !b.isWork() && b.role != aside {
		b.role = schedule
	}
	return rows, end
}

// describe gives a row's task its id, status and other cells.
func (c columns) describe(t *Task, row []field) {
	var lines []string
	for i, cell := range row[:min(len(row), len(c.names))] {
		switch s := cell.String(); {
		case i == c.status:
			t.status = &row[i]
		case i == c.id && plainCell(cell) != "":
			if t.id = plainCell(cell); parseName(t.id).word != "" && parseName(t.id).kind > numbered {
				t.word, t.id = parseName(t.id).word, parseName(t.id).id
			} else if kindOf(c.names[0]) != plain {
				t.word = c.names[0]
			}
			t.done = signed{text: s}.mark() == graph.Done
		case i != c.title && s != "":
			lines = append(lines, strings.TrimPrefix(c.names[i]+": "+s, ": "))
		}
	}
	t.cells = new(strings.Join(lines, "\n"))
}
