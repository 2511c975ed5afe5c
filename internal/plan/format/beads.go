package format

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/textfile"
	"ralph/internal/plan/value"
)

// beads is an export of the beads tracker: one issue on each line.
// Each that is no epic is a task. They go by what blocks them, then priority. One that is deferred until
// later, or assigned to someone else, waits for a person.
type beads struct {
	issues []*value.Value
	list   *value.Value // nil unless they are in an array, as from bd list --json
}

var beadsStatuses = vocabulary{
	graph.Open:    {"open", "in_progress", "hooked"},
	held:          {"blocked"},
	graph.Done:    {"closed"},
	graph.Skipped: {"deferred", "pinned"},
}

// A bead is an issue with its place among the others. Any issue may have children, but only an epic is a group.
type bead struct {
	*graph.Entry
	parentID string
	above    *bead
	blockers []string
	deferred bool
}

func (b *beads) read(doc *graph.Document) {
	var all []*bead
	byID := map[string]*bead{}
	for _, issue := range b.issues {
		switch kind := issue.Get("_type").Str(); {
		case issue.Kind != value.Object:
			issue.MustBe("one issue, as bd export writes it")
		case kind != "" && kind != "issue" && !issue.Has("title"):
			doc.Omit(issue.Line, "entry", "it is no issue")
		case strings.EqualFold(issue.Get("status").Str(), "tombstone"):
			doc.Omit(issue.Line, "issue", "it is deleted")
		case isAmong(issue.Get("issue_type").Str(), beadsRecords), issue.Get("is_template").Flag():
			doc.Omit(issue.Line, "issue", "it is a template, or a record that beads keeps for itself")
		default:
			one := readBead(issue)
			if why := notReady(issue, doc.Opts); why != "" {
				hold(doc.File, one.Entry, why)
			}
			all, byID[one.ID] = append(all, one), cmp.Or(byID[one.ID], one)
			doc.Entries = append(doc.Entries, one.Entry)
		}
	}
	for _, one := range all {
		if one.above = byID[one.parentID]; one.parentID == "" {
			one.above = nil
		} else if one.above == nil {
			doc.Warn(one.Line, "the parent of %s is %s, which is not in the plan",
				textfile.Shown(one.ID), textfile.Shown(one.parentID))
		}
	}
	for _, one := range all {
		if len(one.ancestors()) >= textfile.MaxDepth {
			doc.Fail(one.Line, "the parents of %s form a cycle, or are nested over %d deep: "+
				"remove a parent-child dependency", textfile.Shown(one.ID), textfile.MaxDepth)
			return
		}
	}
	inherited := 0
	for _, one := range all {
		if inherited += one.inherit(byID); inherited > graph.MaxNeeds {
			doc.Fault = cmp.Or(doc.Fault, doc.TooManyNeeds(one.Line))
			return
		}
	}
	holdBehindDeferred(doc, all, byID)
	doc.GroupNoun = "epic"
}

// holdBehindDeferred holds what a deferred issue blocks. That one is skipped, but bd lets only a closed one unblock.
func holdBehindDeferred(doc *graph.Document, all []*bead, byID map[string]*bead) {
	putOff := map[*graph.Entry]bool{}
	for _, one := range all {
		putOff[one.Entry] = one.deferred || one.Written == graph.Open &&
			slices.ContainsFunc(one.ancestors(), func(up *bead) bool { return up.deferred })
	}
	for _, one := range all {
		blockers := slices.Clone(one.After)
		for _, id := range one.blockers {
			if blocker := byID[id]; blocker != nil {
				blockers = append(blockers, blocker.Entry)
			}
		}
		if i := slices.IndexFunc(blockers, func(e *graph.Entry) bool { return putOff[e] }); i >= 0 {
			hold(doc.File, one.Entry, "it needs "+textfile.Shown(blockers[i].ID)+", which is deferred")
		}
	}
}

// beadsRecords are the types of issue that are no work and block none.
var beadsRecords = []string{"message", "agent", "role", "rig", "event"}

// notReady says why bd would not hand the user an open issue, its blockers aside.
func notReady(issue *value.Value, opts graph.Options) string {
	kind, assignee, until := issue.Get("issue_type").Str(), issue.Get("assignee").Str(), issue.Get("defer_until").Str()
	isUser := func(name string) bool { return strings.EqualFold(name, assignee) }
	switch at, err := time.Parse(time.RFC3339, until); {
	case isAmong(kind, []string{"gate", "merge-request", "molecule"}):
		return "it is a " + textfile.Shown(kind)
	case until != "" && (err != nil || at.After(opts.Now)):
		return "it is deferred until " + textfile.Shown(until)
	case issue.Get("pinned").Flag(), issue.Get("ephemeral").Flag():
		return "it is pinned or ephemeral"
	case assignee != "" && !strings.EqualFold(kind, "epic") &&
		!slices.ContainsFunc(strings.Split(opts.User, "\n"), isUser):
		return textfile.Shown(assignee) + " has claimed it"
	}
	return ""
}

func readBead(issue *value.Value) *bead {
	one := &bead{Entry: statusEntry(issue, beadsStatuses, "_type", "priority", "issue_type", "dependencies",
		"created_by", "owner", "assignee", "content_hash", "source_repo", "close_reason",
		"dependency_count", "dependent_count", "comment_count")}
	one.deferred = strings.EqualFold(issue.Get("status").Str(), "deferred")
	one.IsGroup = strings.EqualFold(issue.Get("issue_type").Str(), "epic")
	if n, err := strconv.Atoi(issue.Get("priority").Str()); err == nil {
		one.Priority = 2 - n // P0 is the most urgent, and P2 is usual
	}
	for _, link := range issue.Get("dependencies").Records() {
		switch id, kind := link.Get("depends_on_id").ID(), link.Get("type").Str(); {
		case value.SameKey(kind, "blocks"), kind == "":
			one.blockers = append(one.blockers, id)
		case value.SameKey(kind, "parent-child"):
			one.parentID = id
		}
	}
	return one
}

// ancestors lists the nearest first, and stops at the limit of depth.
func (b *bead) ancestors() (all []*bead) {
	for up := b.above; up != nil && len(all) < textfile.MaxDepth; up = up.above {
		all = append(all, up)
	}
	return all
}

// inherit puts the issue in its nearest epic, and blocks it by whatever blocks the parents on the way there, their own
// children aside. It returns how many blockers it looked at.
func (b *bead) inherit(byID map[string]*bead) (n int) {
	b.Needs = slices.Clone(b.blockers)
	for _, up := range b.ancestors() {
		if up.IsGroup {
			up.Adopt(b.Entry)
			break
		}
		n += len(up.blockers)
		for _, id := range up.blockers {
			if blocker := byID[id]; blocker != nil && !slices.Contains(blocker.ancestors(), up) {
				b.After = append(b.After, blocker.Entry)
			}
		}
	}
	return n
}

// add leaves a draft with no needs free, since the order of an export means nothing.
func (b *beads) add(doc *graph.Document, d Draft) ([]textfile.Splice, error) {
	pairs := []any{"id", d.ID, "title", d.Title, "description", d.Body,
		"status", "open", "priority", 2, "issue_type", "task"}
	var links []map[string]string
	for _, id := range d.Needs {
		links = append(links, map[string]string{"issue_id": d.ID, "depends_on_id": id, "type": "blocks"})
	}
	if links != nil {
		pairs = append(pairs, "dependencies", links)
	}
	if b.list != nil {
		return b.list.AppendRecord(pairs...), nil
	}
	last := b.issues[len(b.issues)-1]
	return []textfile.Splice{textfile.Insert(last.To, doc.EOL()+last.Record(pairs...))}, nil
}
