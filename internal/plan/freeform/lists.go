package freeform

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/plan/words"
	"ralph/internal/text"
)

// A body is the text under a heading, up to the next.
type body struct {
	blocks []*block
	prose  []int // the lines that are in no block, and are no label
	// details says that it has code, or a label such as "Problem:" or "Steps:", as one task does and a topic does not.
	details bool
	// saysNothing is set by a line such as "None", which stands where work would be listed.
	saysNothing bool
}

// A block is a list, a table or a run of lines that start with "TODO:". Each of its items could be a task.
type block struct {
	scope
	line     int
	label    string
	items    []*Task
	numbered bool
	signed   bool // most items have a place for a sign of progress
	isTable  bool
	isLines  bool
	ruledOut bool // the text above it says that it is left out on purpose
	isData   bool // a table with no column for tasks or their status
}

func (b *block) givesOrders() bool {
	return most(b.items, func(t *Task) bool { return words.StartsWithVerb(t.title) && strings.Contains(t.title, " ") })
}

var (
	todoLine    = text.Regexp(`^(?:// ?)?\**(?i:todo|fixme)\**:\**\s+(\S.*)`)
	saysNothing = text.Regexp(`(?i)^[\s*_(-]*((none|nothing)( yet| currently)?|n/a|no( \w+)? (tasks?|items?)( yet)?|` +
		`(aucune?|ningun[oa]?|nenhuma?|keine)( \pL+){0,3}|暂?无|없음)[\s*_).]*$`)
	contentsLink = text.Regexp(`^\[[^\]]*\]\(#[^)]*\)$`)
	fieldLine    = text.Regexp(`(?i)^[\s*_+-]*(status|priority|files?|location|problem|fix|solution|description|goal|` +
		`why|what|effort|impact|context|issue|owner)[*_]*:`)
)

func hasLetter(s string) bool { return strings.ContainsFunc(s, unicode.IsLetter) }

// readBody finds the blocks in some lines of a section.
func (f *layout) readBody(s *section, lines outline.Span) (b body) {
	above, next := s.scope, &block{scope: s.scope} // next is the block that an item here would join
	add := func(line int, items ...*Task) {
		if len(next.items) == 0 && len(items) > 0 {
			next.line, b.blocks = line, append(b.blocks, next)
		}
		next.items = append(next.items, items...)
	}
	var end int
	for i := lines.First; i < lines.End; i = end {
		line, here := f.Lines[i].Text, outline.Span{First: i, End: i + 1}
		end, b.details = i+1, b.details || f.Places[i] == outline.InExample || fieldLine().MatchString(line)
		switch item := f.itemAt(i); {
		case len(outline.StartingIn(f.Outermost, here)) > 0:
			end = max(end, outline.StartingIn(f.Outermost, here)[0].End)
		case f.Places[i] == outline.InProse && item.End <= end && saysNothing().MatchString(line):
			b.saysNothing = true
		case item.End > 0:
			end, next.numbered = item.End, next.numbered || len(next.items) == 0 && isNumberedItem(line)
			add(i, f.item(item, 0)...)
		case f.Places[i] != outline.InProse, !hasLetter(line), len(outline.StartingIn(f.Headings, here)) > 0:
		case isStatus(line): // it changes with a tick, so it is no label
		case f.isTableAt(i):
			next = &block{scope: next.scope, label: next.label}
			var rows []*Task
			rows, end = f.readTable(i, next)
			add(i, rows...)
			next = &block{scope: above}
		case todoLine().MatchString(line):
			t := f.lineTask(i, lines.End)
			end, next = t.End, &block{scope: scope{pending, above.done}, isLines: true}
			add(i, t)
			next = &block{scope: above}
		default:
			next = f.readLine(i, s, &b, &above, next)
		}
	}
	from := lines.First
	for _, one := range b.blocks {
		name := strings.ReplaceAll(strings.ToLower(s.title+"\n"+one.label), "not yet ", "not ")
		if one.isWork() && !one.done && namesAbsent(name) &&
			words.Deliberate().MatchString(s.title+"\n"+f.TextOf(outline.Span{First: from, End: one.line})) {
			one.role, one.ruledOut = aside, true
		}
		one.settle()
		from = one.items[len(one.items)-1].End
	}
	return b
}

func namesAbsent(name string) bool { return words.Absent().MatchString(name) }

// readLine takes a line as a label or as prose, and returns the block that an item below it would join.
func (f *layout) readLine(i int, s *section, b *body, above *scope, next *block) *block {
	const short = 3 // words
	line := strings.TrimSpace(f.Lines[i].Text)
	written := signed{line, true}
	title := cmp.Or(strings.Trim(written.unsigned(), "-=*: "), line)
	isShort, own := len(strings.Fields(bare(title))) <= short, unknown
	isLabel := f.isBeforeList(i) && (isShort && !strings.HasSuffix(line, ".") || label().MatchString(line))
	if isLabel || isShort {
		own = roleOf(title)
	}
	const paragraph = 80 // bytes
	b.details = b.details || len(title) > paragraph
	switch {
	case isLabel:
		if own == pending {
			*above = s.scope
		}
		b.details = b.details || own == aside || own == descriptive || own == steps
		return &block{scope: f.enter(*above, own, written.slot() == nil && written.mark() == graph.Done), label: title}
	case own == finished || own == pending: // it heads the labels below it
		*above = f.enter(s.scope, own, false)
		return &block{scope: *above, label: title}
	}
	b.prose = append(b.prose, i)
	if len(next.items) > 0 && next.numbered { // text often stands between two steps
		return next
	}
	return &block{scope: *above}
}

// settle works out what follows from a block's items.
func (b *block) settle() {
	isCross := func(t *Task) bool { return strings.HasPrefix(t.text.String(), "❌") }
	b.signed = b.signed || most(b.items, func(t *Task) bool { return t.signed().slot() != nil }) &&
		count(b.items, isCross) < len(b.items)
	isNamed := func(t *Task) bool { k := parseName(t.title).kind; return k == phase || k == step || k == task }
	if len(b.items) > 1 && !b.isWork() && b.role != aside && most(b.items, isNamed) {
		b.role = schedule
	}
	for _, t := range b.items {
		t.block = b
	}
	if b.role == steps && !b.isTable && !b.numbered {
		b.takeIDs()
	}
}

// takeIDs numbers a list in which each item starts with an id of its own, such as "S0".
func (b *block) takeIDs() {
	seen := map[string]bool{}
	for _, t := range b.items {
		m := lettered().FindStringSubmatch(t.title)
		if m == nil || seen[m[1]] {
			return
		}
		seen[m[1]] = true
	}
	for _, t := range b.items {
		m := lettered().FindStringSubmatch(t.title)
		t.id, t.title, b.numbered = m[1], m[2], true
	}
}

func isNumberedItem(line string) bool {
	_, bullet, _ := outline.CutBullet(line)
	return len(bullet) > 1
}

func (f *layout) isBeforeList(i int) bool {
	for i++; i < len(f.Lines) && textfile.IsBlank(f.Lines[i].Text); {
		i++
	}
	if i == len(f.Lines) {
		return false
	}
	_, bullet, _ := outline.CutBullet(f.Lines[i].Text)
	return bullet != "" || f.isTableAt(i)
}

// itemAt returns the list item with no box that starts on a line, if there is one.
func (f *layout) itemAt(i int) (item outline.Span) {
	line := f.Lines[i].Text
	if found := outline.StartingIn(f.Bullets, outline.Span{First: i, End: i + 1}); len(found) > 0 {
		item = found[0]
		for n := i + 1; n < item.End; n++ { // Markdown lets a label at the margin run on into the item above
			if s := f.Lines[n].Text; f.isMargin(n) && f.Places[n] == outline.InProse && !isStatus(s) &&
				(label().MatchString(s) || todoLine().MatchString(s) || roleOf(s) == finished && f.isBeforeList(n)) {
				item.End = f.Trimmed(n)
			}
		}
		item.End = max(item.End, i+1)
	} else if _, bullet, _ := outline.CutBullet(line); bullet != "" && f.Places[i] == outline.InIndentedCode &&
		f.purpose == aTodoList {
		item = outline.Span{First: i, End: i + 1}
		for item.End < len(f.Lines) && f.Places[item.End] == outline.InIndentedCode &&
			textfile.IndentOf(f.Lines[item.End].Text) > textfile.IndentOf(line) {
			item.End++
		}
	}
	return item
}

// item returns a list item as a task, or else the items under it if it is only their topic.
func (f *layout) item(span outline.Span, depth int) (tasks []*Task) {
	const short = 3 // words
	l := f.Lines[span.First]
	_, bullet, rest := outline.CutBullet(l.Text)
	t := f.newTask(span, trimmedField(l, len(l.Text)-len(rest), len(l.Text)))
	below := outline.Span{First: span.First + 1, End: span.End}
	if bullet == "" || !hasLetter(t.title) || contentsLink().MatchString(t.title) ||
		f.doc.Opts.Unit != graph.ByItem && len(outline.StartingIn(f.Work, below)) > 0 {
		return nil
	}
	inner := outline.StartingIn(f.Bullets, below)
	isAsked := f.doc.Opts.Unit == graph.BySubitem && depth == 0
	isTopic := isAsked || f.doc.Opts.Unit != graph.ByItem && len(bullet) == 1 && !words.StartsWithVerb(t.title) &&
		len(strings.Fields(t.title)) <= short && t.signed().slot() == nil && parseName(t.title).kind == plain
	for end := 0; isTopic && len(inner) > 0; inner = inner[1:] {
		if fieldLine().MatchString(f.Lines[inner[0].First].Text) {
			return []*Task{t}
		}
		if inner[0].First >= end {
			tasks, end = append(tasks, f.item(inner[0], depth+1)...), inner[0].End
		}
	}
	// A few words each, with no colon above them, are the parts of one thing.
	const sentence = 16 // letters
	isWork := func(t *Task) bool {
		return utf8.RuneCountInString(t.title) >= sentence || words.StartsWithVerb(t.title) || t.signed().slot() != nil
	}
	if len(tasks) == 0 || !isAsked && !label().MatchString(t.signed().unsigned()) && !most(tasks, isWork) {
		return []*Task{t}
	}
	for _, under := range tasks {
		under.topic = strings.TrimSuffix(t.title+": "+under.topic, ": ")
		under.done = under.done || t.signed().mark() == graph.Done || roleOf(t.title) == finished
	}
	return tasks
}

// lineTask returns a line of text as a task, with what is indented or listed under it.
func (f *layout) lineTask(i, end int) *Task {
	l, span := f.Lines[i], outline.Span{First: i, End: i + 1}
	for ; span.End < end; span.End++ {
		s := f.Lines[span.End].Text
		const wrapped = 70 // columns
		runsOn := len(signed{text: f.Lines[span.End-1].Text}.unsigned()) >= wrapped && !todoLine().MatchString(s) &&
			!strings.HasSuffix(signed{text: f.Lines[span.End-1].Text}.unsigned(), ".") && s != "" && s[0] >= 'a' &&
			s[0] <= 'z'
		if textfile.IsBlank(s) || f.isMargin(span.End) && !runsOn {
			break
		}
	}
	from := 0
	if m := todoLine().FindStringSubmatchIndex(l.Text); m != nil {
		from = m[2]
	}
	return f.newTask(span, trimmedField(l, from, len(l.Text)))
}

// isJotting reports whether a line of prose is a short note, and no part of a sentence.
func (f *layout) isJotting(i int) bool {
	const longest = 70
	s := signed{text: strings.TrimSpace(f.Lines[i].Text)}.unsigned()
	return f.isMargin(i) && len(s) < longest && !strings.HasSuffix(s, ".") && !strings.HasSuffix(s, ":")
}

// plainLines returns the lines of a list of things to do that has no bullets.
func (f *layout) plainLines(s *section) (tasks []*Task) {
	for _, i := range s.prose {
		if label().MatchString(signed{text: strings.TrimSpace(f.Lines[i].Text)}.unsigned()) {
			continue
		}
		if n := len(tasks); n == 0 || tasks[n-1].End <= i {
			end := s.End
			if len(s.children) > 0 {
				end = s.children[0].First
			}
			tasks = append(tasks, f.lineTask(i, end))
			tasks[n].block = &block{scope: s.scope}
		}
	}
	for _, b := range s.blocks {
		tasks = append(tasks, b.items...)
	}
	slices.SortFunc(tasks, func(a, b *Task) int { return a.First - b.First })
	end := 0
	return slices.DeleteFunc(tasks, func(t *Task) bool {
		isInside := t.First < end
		end = max(end, t.End)
		return isInside || !hasLetter(t.title)
	})
}
