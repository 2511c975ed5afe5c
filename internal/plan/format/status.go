package format

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/textfile"
	"ralph/internal/plan/value"
)

// A vocabulary has a format's words for each mark. The first is the one to write.
type vocabulary map[graph.Mark][]string

// held stands in a vocabulary for an open task that its tool would not start. It gets a manual gate.
const held graph.Mark = "held"

// commonStatuses hold in every format, for a word that the format gives no meaning of its own.
var commonStatuses = vocabulary{
	graph.Open: strings.Fields(`pending todo open new not-started unstarted planned ready backlog queued spec-ready
		in-progress wip started doing active ongoing partial incomplete not-done not-implemented reopened
		failing failed fail`),
	graph.Done: strings.Fields(`done completed complete closed finished resolved fixed implemented verified shipped
		merged released delivered passing passed passes pass`),
	graph.Skipped: strings.Fields(`cancelled canceled skipped deferred superseded dropped removed abandoned obsolete
		duplicate wontfix won't-fix wontdo won't-do not-planned`),
	held: strings.Fields("blocked on-hold paused review in-review needs-review ready-for-review ready-for-qa"),
}

// ownMark returns what a status means in this vocabulary alone.
func (words vocabulary) ownMark(status string) graph.Mark {
	for _, mark := range []graph.Mark{graph.Done, graph.Open, graph.Skipped, held} {
		if isAmong(status, words[mark]) {
			return mark
		}
	}
	return ""
}

// markOf returns what a status means, whatever its case and the signs around it, or "" if it is not known.
func (words vocabulary) markOf(status string) graph.Mark {
	if mark := words.ownMark(status); mark != "" {
		return mark
	}
	word := strings.TrimFunc(status, func(r rune) bool { return unicode.In(r, unicode.So, unicode.Mn, unicode.Zs) })
	return cmp.Or(words.ownMark(word), commonStatuses.ownMark(word))
}

func (words vocabulary) wordFor(m graph.Mark) string {
	if len(words[m]) == 0 {
		return commonStatuses[m][0]
	}
	return words[m][0]
}

// wordsIn returns the word that some records use for done, so that a tick in a format with no statuses writes that.
func wordsIn(records []*value.Value) vocabulary {
	for _, v := range records {
		if field := statusOf(v); knownMark(field) == graph.Done {
			return vocabulary{graph.Done: {field.Str()}}
		}
	}
	return nil
}

// knownMark returns what a field means as a status, and finds no fault with one that is something else.
func knownMark(field *value.Value) graph.Mark {
	if field == nil || field.Kind != value.Scalar {
		return ""
	}
	return commonStatuses.markOf(field.Str())
}

// statusOf returns a record's status, which some call its state.
func statusOf(v *value.Value) *value.Value {
	if status := v.Get("status"); status != nil || knownMark(v.Get("state")) == "" {
		return status
	}
	return v.Get("state")
}

// otherFlags are the keys that people use in place of a format's own.
var otherFlags = strings.Fields("passes passed passing implemented completed complete done finished isCompleted isDone")

// flagOf returns the key under which a record says true or false, which is the usual one unless it has only another.
func flagOf(v *value.Value, usual string) string {
	i := slices.IndexFunc(otherFlags, func(key string) bool {
		flag := v.Get(key)
		return flag != nil && (strings.EqualFold(flag.Text, "true") || strings.EqualFold(flag.Text, "false"))
	})
	if i < 0 || v.Has(usual) || statusOf(v) != nil {
		return usual
	}
	return otherFlags[i]
}

func hasFlag(v *value.Value) bool { return v.Has(flagOf(v, "passes")) }

func hasMark(v *value.Value) bool { return hasFlag(v) || statusOf(v) != nil }

// flagEntry is recordEntry for a record that keeps its mark as true or false, under key. People adapt these formats, so
// a status counts where there is no flag, and a tick keeps one that stands beside the flag in step.
func flagEntry(v *value.Value, key string, words vocabulary, bookkeeping ...string) *graph.Entry {
	status := statusOf(v)
	if !v.Has(key) && status != nil {
		return statusEntry(v, words, bookkeeping...)
	}
	key = flagOf(v, key)
	said := knownMark(status)
	if said != "" {
		bookkeeping = append(bookkeeping, status.Key.Text)
	}
	e := recordEntry(v, append(bookkeeping, key)...)
	e.Written, e.NoSkip = graph.Open, true
	if v.Get(key).Flag() {
		e.Written = graph.Done
	}
	if said != "" && (said == graph.Done) != (e.Written == graph.Done) {
		v.File.WarnOf(string(e.Written), status.Line, "the status is %q, but the task counts as %s, since %s says so",
			textfile.Shown(status.Str()), e.Written, key)
	}
	e.Write = func(m graph.Mark) []textfile.Splice {
		splices := []textfile.Splice{v.Set(key, strconv.FormatBool(m == graph.Done))}
		if said != "" && said != m && v.Replaceable(status) {
			splices = append(splices, v.SetField(status, "status", v.Quoted(words.wordFor(m), status)))
		}
		return splices
	}
	refuseShared(e, v, v.Get(key))
	return e
}

// statusEntry is recordEntry for a record that keeps its mark as a word, or else has only a flag.
func statusEntry(v *value.Value, words vocabulary, bookkeeping ...string) *graph.Entry {
	status := statusOf(v)
	if status != nil {
		bookkeeping = append(bookkeeping, status.Key.Text)
	} else if hasFlag(v) {
		return flagEntry(v, "passes", words, bookkeeping...)
	}
	e := recordEntry(v, bookkeeping...)
	readStatus(e, v, status, words)
	return e
}

// readStatus gives an entry the mark in a field of an object. With no field, it is open, and a tick adds one.
func readStatus(e *graph.Entry, v, field *value.Value, words vocabulary) {
	status := textfile.Shown(field.Str())
	switch e.Written = words.markOf(field.Str()); {
	case e.Written == held:
		e.Written = graph.Open
		hold(v.File, e, "its status is "+status)
	case e.Written == "" && status != "":
		v.File.WarnOf(status, field.Line, "the status %q is not known, so the task counts as open", status)
	}
	e.Written = cmp.Or(e.Written, graph.Open)
	e.Write = func(m graph.Mark) []textfile.Splice {
		return []textfile.Splice{v.SetField(field, "status", v.Quoted(words.wordFor(m), field))}
	}
	refuseShared(e, v, field)
}

// hold keeps the scheduler from starting an open task, and says why.
func hold(file *textfile.File, e *graph.Entry, why string) {
	if e.Written == graph.Open && e.Gate == "" {
		e.Gate = "manual"
		file.WarnOf(why, e.Line, "%q is not ready, so ralph does not start it: %s", textfile.Shown(e.Title), why)
	}
}

func refuseShared(e *graph.Entry, v, field *value.Value) {
	if !v.Replaceable(field) {
		v.File.Fail(e.Line, "an alias shares this task's status, or that takes several lines, "+
			"so it cannot be ticked alone: write the task out in full")
		e.Write = nil
	}
}
