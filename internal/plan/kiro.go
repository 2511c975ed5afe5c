package plan

import (
	"cmp"
	"slices"
	"strings"

	"ralph/internal/text"
)

// kiro is Kiro's tasks.md: numbered boxes, of which 2.1 is a step of 2.
type kiro struct{ *outline }

var (
	kiroTitle  = text.Regexp(`^\**(\d+(?:\.\d+)*[a-z]?)\.?\**[\s\p{Zs}]+\S`)
	checkpoint = text.Regexp(`(?i)^\**(final\s+)?checkpoint(\s+\d+)?\**\s*([-–—:(]\s|[–—:(]|$)`)
)

func (*kiro) name() string { return "kiro" }

func (k *kiro) read(doc *document) {
	k.take(kiroTitle().MatchString)
	var open []*entry // the boxes that a next one could be a step of
	var indents []int
	for _, it := range k.items {
		e := k.entry(doc, it)
		n := len(open)
		for n > 0 && !strings.HasPrefix(e.ID, open[n-1].ID+".") &&
			(indentOf(it.indent) < indents[n-1]+2 ||
				strings.Contains(e.ID, ".") && strings.Count(e.ID, ".") == strings.Count(open[n-1].ID, ".")) {
			n--
		}
		if n == maxDepth {
			doc.tooDeep(e.Line)
			return
		}
		if n > 0 {
			open[n-1].adopt(e)
		}
		open, indents = append(open[:n], e), append(indents[:n], indentOf(it.indent))
		doc.entries = append(doc.entries, e)
	}
	k.readRest(doc, `a Kiro task starts with its number, as in "- [ ] 2.1 Add login"`)
	doc.omitParents("box")
	k.order(doc)
	doc.companions = []string{"requirements.md", "design.md"}
}

func (k *kiro) entry(doc *document, it item) *entry {
	e := &entry{written: Open}
	at := kiroTitle().FindStringSubmatchIndex(it.title)
	title := strings.TrimLeft(it.title[at[3]:], ".*")
	if strings.HasPrefix(it.title, "**") {
		title = strings.TrimSuffix(title, "**")
	}
	e.ID, e.Title, e.Line = it.title[at[2]:at[3]], text.Line(title, 0), it.first+1
	e.Body, e.Checkpoint = k.description(doc, it), checkpoint().MatchString(e.Title)
	switch {
	case it.mark() == Done:
		e.written = Done
	case it.star != "":
		e.written = Skipped
	}
	e.write = func(m Mark) []splice {
		sign := k.setSign(it, " ")
		star := splice{from: sign.to + len("]"), to: sign.to + len("]") + len(it.star)}
		switch m {
		case Done:
			sign.with, star.with = "x", it.star
		case Skipped:
			star.with = cmp.Or(it.star, "*")
		}
		return []splice{sign, star}
	}
	return e
}

// A rank places a task among Kiro's waves.
type rank struct{ wave, turn int }

func (a rank) compare(b rank) int { return cmp.Or(a.wave-b.wave, a.turn-b.turn) }

// order follows the waves, if the file has them. The steps of a parent that a
// wave names take turns, and a task that none names follows all above it.
func (k *kiro) order(doc *document) {
	waveOf := k.readWaves(doc)
	ranks, turns := map[*entry]rank{}, map[*entry]int{}
	var steps []*entry
	var latest rank
	for _, e := range doc.entries {
		if e.group {
			continue
		}
		named := e
		for named != nil && waveOf[named.ID] == 0 {
			named = named.parent
		}
		r := rank{latest.wave, max(latest.turn+1, len(doc.entries))}
		if named != nil {
			r = rank{waveOf[named.ID], turns[named]}
			turns[named]++
		}
		if r.compare(latest) > 0 {
			latest = r
		}
		steps, ranks[e] = append(steps, e), r
	}
	doc.waves = wavesBy(steps, func(a, b *entry) int { return ranks[a].compare(ranks[b]) })
}

// readWaves returns the wave, from 1, of each id that the fenced JSON names.
func (k *kiro) readWaves(doc *document) map[string]int {
	known, waveOf := map[string]bool{}, map[string]int{}
	for _, e := range doc.entries {
		known[e.ID] = true
	}
	inTask := func(fence span) bool {
		i, _ := slices.BinarySearchFunc(k.items, fence.first, func(it item, line int) int { return it.first - line })
		return i > 0 && fence.first < k.items[i-1].end
	}
	for _, fence := range k.fences {
		source := k.textOf(fence)
		if inTask(fence) || !jsonStart().MatchString(source) || !strings.Contains(strings.ToLower(source), `"waves"`) {
			continue
		}
		for _, root := range doc.parseJSON(k.lines[fence.first].start, k.lines[fence.end-1].end(), fence.first+1) {
			for i, wave := range root.get("waves").list() {
				ids := wave
				if wave.kind == object {
					ids = cmp.Or(wave.get("tasks"), wave.get("taskIds"))
				}
				for _, id := range ids.ids() {
					if id = strings.TrimSuffix(id, "."); !known[id] {
						doc.warn(wave.line, "this wave names %s, which is not in the plan", shown(id))
					}
					waveOf[id] = cmp.Or(waveOf[id], i+1)
				}
			}
		}
	}
	return waveOf
}

func (k *kiro) add(doc *document, d Draft) ([]splice, error) {
	// The new box goes below the last one, but not under that one's parent.
	last := &k.items[len(k.items)-1]
	last.indent = k.items[0].indent
	if !strings.Contains(d.ID, ".") {
		d.ID += "."
	}
	return k.addBox(d.ID+" "+d.Title, d), doc.inOrderOnly(d)
}
