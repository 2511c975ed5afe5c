package format

import (
	"cmp"
	"slices"
	"strings"

	"ralph/internal/plan/freeform"
	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/plan/value"
	"ralph/internal/text"
)

// kiro is Kiro's tasks.md: numbered boxes, of which 2.1 is a step of 2.
// Those with their own work are the tasks, in the file's order or that of the fenced JSON waves.
// "[ ]*" is skipped, and [-] is open.
type kiro struct{ *outline.Outline }

var (
	kiroTitle  = text.Regexp(`^\**(\d+(?:\.\d+)*[a-z]?)\.?\**[\s\p{Zs}]+\S`)
	namesTests = text.Regexp(`(?i)\b(tests?|testes?|pruebas?)\b|测试|測試|テスト|테스트|тест`)
	checkpoint = text.Regexp(`(?i)^\**(final\s+)?checkpoint(\s+\d+)?\**\s*([-–—:(]\s|[–—:(]|$)`)
)

func saysKiro(doc *graph.Document) bool {
	return strings.Contains(doc.Path, ".kiro/") || strings.Contains(doc.Text, "_Requirements:")
}

// isKiro takes numbers in bold for a person's own, unless the file shows otherwise.
func isKiro(doc *graph.Document, work []outline.Item) bool {
	mayBeBold := saysKiro(doc)
	return freeform.Most(work, func(title string) bool {
		return (mayBeBold || title[0] != '*') && kiroTitle().MatchString(title) &&
			strings.Contains(strings.Fields(title)[0], ".")
	})
}

func (k *kiro) read(doc *graph.Document) {
	k.Take(kiroTitle().MatchString)
	var open []*graph.Entry // the boxes that a next one could be a step of
	var indents []int
	steps, optional := map[*graph.Entry][]*graph.Entry{}, map[*graph.Entry]bool{}
	for _, it := range k.Items {
		e := k.entry(doc, it)
		n := len(open)
		if n > 0 && mergeRepeat(open[n-1], e) {
			continue
		}
		optional[e] = it.Star != ""
		for n > 0 && !strings.HasPrefix(e.ID, open[n-1].ID+".") &&
			(textfile.IndentOf(it.Indent) < indents[n-1]+2 ||
				strings.Contains(e.ID, ".") && strings.Count(e.ID, ".") == strings.Count(open[n-1].ID, ".")) {
			n--
		}
		if n == textfile.MaxDepth {
			doc.TooDeep(e.Line)
			return
		}
		if n > 0 {
			open[n-1].Adopt(e)
			steps[open[n-1]] = append(steps[open[n-1]], e)
		}
		open, indents = append(open[:n], e), append(indents[:n], textfile.IndentOf(it.Indent))
		doc.Entries = append(doc.Entries, e)
	}
	k.ReadRest(doc, `a Kiro task starts with its number, as in "- [ ] 2.1 Add login"`)
	doc.GroupNoun = "box"
	for _, e := range doc.Entries {
		if hasOwnWork(e, steps[e], optional) {
			ungroup(e, steps[e])
		} else if e.IsGroup && e.Body != "" {
			lastStep(e, steps, optional).IsLast = true
		}
	}
	k.order(doc, steps)
	doc.Companions = []string{"requirements.md", "design.md"}
}

// mergeRepeat makes one task of a line that is written twice in a row, and reports whether e is the second.
func mergeRepeat(first, e *graph.Entry) bool {
	if first.ID != e.ID || first.Title != e.Title || first.Body != "" {
		return false
	}
	if first.Body = e.Body; first.Written == graph.Open || e.Written == graph.Done {
		first.Written = e.Written
	}
	write := first.Write
	first.Write = func(m graph.Mark) []textfile.Splice { return append(write(m), e.Write(m)...) }
	return true
}

// hasOwnWork reports whether a parent describes work that its steps leave undone, since they only test it or are
// optional. Their titles count too, because a step that is opened loses its star.
func hasOwnWork(parent *graph.Entry, steps []*graph.Entry, optional map[*graph.Entry]bool) bool {
	isAboutTests := namesTests().MatchString(parent.Title)
	return parent.IsGroup && parent.Body != "" && !slices.ContainsFunc(steps, func(e *graph.Entry) bool {
		return e.IsGroup || !optional[e] && (isAboutTests || !namesTests().MatchString(e.Title))
	})
}

// lastStep returns the last step below e that is not optional.
func lastStep(e *graph.Entry, steps map[*graph.Entry][]*graph.Entry, optional map[*graph.Entry]bool) *graph.Entry {
	for _, step := range slices.Backward(steps[e]) {
		if !optional[step] {
			return lastStep(step, steps, optional)
		}
	}
	return e
}

// ungroup makes a parent a task, which its steps follow.
func ungroup(parent *graph.Entry, steps []*graph.Entry) {
	parent.IsGroup = false
	for _, e := range steps {
		e.Group, e.Heading = parent.Group, parent.Title
		if parent.Written != graph.Skipped {
			continue
		}
		if e.Written == graph.Open {
			e.Written = graph.Skipped
		}
		write := e.Write
		e.Write = func(m graph.Mark) []textfile.Splice {
			if m == graph.Open && parent.Written == graph.Skipped { // or the step would stay skipped with it
				parent.Written = m
				return append(parent.Write(m), write(m)...)
			}
			return write(m)
		}
	}
}

func (k *kiro) entry(doc *graph.Document, it outline.Item) *graph.Entry {
	e := &graph.Entry{Written: graph.Open}
	at := kiroTitle().FindStringSubmatchIndex(it.Title)
	title := strings.TrimLeft(it.Title[at[3]:], ".*")
	if strings.HasPrefix(it.Title, "**") {
		title = strings.TrimSuffix(title, "**")
	}
	e.ID, e.Title, e.Line = it.Title[at[2]:at[3]], text.Line(title, 0), k.Number(it.First)
	e.Body, e.Checkpoint = boxBody(doc, k.Outline, it), checkpoint().MatchString(e.Title)
	switch {
	case it.Mark() == graph.Done:
		e.Written = graph.Done
	case it.Star != "":
		e.Written = graph.Skipped
	}
	e.Write = func(m graph.Mark) []textfile.Splice {
		sign := k.SetMark(it, graph.Open)
		star := textfile.Splice{From: sign.To + len("]"), To: sign.To + len("]") + len(it.Star)}
		switch m {
		case graph.Done:
			sign.With, star.With = "x", it.Star
		case graph.Skipped:
			star.With = cmp.Or(it.Star, "*")
		}
		return []textfile.Splice{sign, star}
	}
	return e
}

// A rank places a task among Kiro's waves.
type rank struct{ wave, turn int }

func (a rank) compare(b rank) int { return cmp.Or(a.wave-b.wave, a.turn-b.turn) }

// order follows the waves, if the file has them. The steps of a parent that a wave names take turns, and a task that
// none names follows all above it.
func (k *kiro) order(doc *graph.Document, below map[*graph.Entry][]*graph.Entry) {
	waveOf := k.readWaves(doc)
	ranks, turns := map[*graph.Entry]rank{}, map[*graph.Entry]int{}
	var steps []*graph.Entry
	var latest rank
	for _, e := range doc.Entries {
		if e.IsGroup {
			continue
		}
		named := e
		for named != nil && waveOf[named.ID] == 0 {
			named = named.Group
		}
		r := rank{latest.wave, max(latest.turn+1, len(doc.Entries))}
		if named != nil {
			r = rank{waveOf[named.ID], turns[named]}
			turns[named]++
		}
		for _, step := range below[e] { // a parent that is a task goes before its steps
			if first := (rank{waveOf[step.ID], -1}); first.wave > 0 && (named == nil || first.compare(r) < 0) {
				r, named = first, e
			}
		}
		if r.compare(latest) > 0 {
			latest = r
		}
		steps, ranks[e] = append(steps, e), r
	}
	doc.Waves = graph.WavesBy(steps, func(a, b *graph.Entry) int { return ranks[a].compare(ranks[b]) })
}

// readWaves returns the wave, from 1, of each id that the fenced JSON names.
func (k *kiro) readWaves(doc *graph.Document) map[string]int {
	known, waveOf := map[string]bool{}, map[string]int{}
	for _, e := range doc.Entries {
		known[e.ID] = true
	}
	inTask := func(fence outline.Span) bool {
		above := outline.StartingIn(k.Items, outline.Span{End: fence.First})
		return len(above) > 0 && fence.First < above[len(above)-1].End
	}
	for _, fence := range k.Fences {
		source := k.TextOf(fence)
		if inTask(fence) || !jsonStart().MatchString(source) || !strings.Contains(strings.ToLower(source), `"waves"`) {
			continue
		}
		from, to := k.Lines[fence.First].Start, k.Lines[fence.End-1].End()
		for _, root := range value.ParseJSON(doc.File, from, to, k.Number(fence.First)) {
			for i, wave := range root.Get("waves").List() {
				ids := wave
				if wave.Kind == value.Object {
					ids = cmp.Or(wave.Get("tasks"), wave.Get("taskIds"))
				}
				for _, id := range ids.IDs() {
					if id = strings.TrimSuffix(id, "."); !known[id] {
						doc.Warn(wave.Line, "this wave names %s, which is not in the plan", textfile.Shown(id))
					}
					waveOf[id] = cmp.Or(waveOf[id], i+1)
				}
			}
		}
	}
	return waveOf
}

func (k *kiro) add(doc *graph.Document, d Draft) ([]textfile.Splice, error) {
	// The new box goes below the last one, but not under that one's parent.
	last := &k.Items[len(k.Items)-1]
	last.Indent = k.Items[0].Indent
	if !strings.Contains(d.ID, ".") {
		d.ID += "."
	}
	return addBox(k.Outline, d.ID+" "+d.Title, d.Body), inOrderOnly(doc, d)
}
