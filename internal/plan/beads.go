package plan

import (
	"cmp"
	"slices"
	"strings"
)

// BeadsExport is where bd keeps a copy of its issues.
const BeadsExport = ".beads/issues.jsonl"

// beads is an export of the beads tracker: one issue on each line.
type beads struct {
	issues []*value
	list   *value // nil unless they are in an array, as from bd list --json
}

var beadsStatuses = vocabulary{
	Open:    {"open", "in_progress", "blocked", "hooked"},
	Done:    {"closed"},
	Skipped: {"deferred", "pinned"},
}

// A bead is an issue with its place among the others. Any issue may have
// children, but only an epic is a group.
type bead struct {
	*entry
	parentID string
	above    *bead
	blockers []string
}

func (*beads) name() string { return "beads" }

func (b *beads) read(doc *document) {
	var all []*bead
	byID := map[string]*bead{}
	for _, issue := range b.issues {
		switch kind := issue.get("_type").str(); {
		case issue.kind != object:
			issue.mustBe("one issue, as bd export writes it")
		case kind != "" && kind != "issue" && !issue.has("title"):
			doc.omit(issue.line, "entry", "it is no issue")
		case strings.EqualFold(issue.get("status").str(), "tombstone"):
			doc.omit(issue.line, "issue", "it is deleted")
		default:
			one := readBead(issue)
			all, byID[one.ID] = append(all, one), cmp.Or(byID[one.ID], one)
			doc.entries = append(doc.entries, one.entry)
		}
	}
	for _, one := range all {
		if one.above = byID[one.parentID]; one.parentID == "" {
			one.above = nil
		} else if one.above == nil {
			doc.warn(one.Line, "the parent of %s is %s, which is not in the plan", shown(one.ID), shown(one.parentID))
		}
	}
	for _, one := range all {
		if len(one.ancestors()) >= maxDepth {
			doc.fail(one.Line, "the parents of %s form a cycle, or are nested over %d deep: "+
				"remove a parent-child dependency", shown(one.ID), maxDepth)
			return
		}
	}
	inherited := 0
	for _, one := range all {
		if inherited += one.inherit(byID); inherited > maxNeeds {
			doc.fault = cmp.Or(doc.fault, doc.tooManyNeeds(one.Line))
			return
		}
	}
	doc.omitParents("epic")
}

func readBead(issue *value) *bead {
	one := &bead{entry: issue.entry("_type", "status", "priority", "issue_type", "dependencies",
		"created_by", "owner", "assignee", "content_hash", "source_repo", "close_reason",
		"dependency_count", "dependent_count", "comment_count")}
	issue.markByStatus(one.entry, beadsStatuses)
	one.group = strings.EqualFold(issue.get("issue_type").str(), "epic")
	for _, link := range issue.get("dependencies").records() {
		switch id, kind := link.get("depends_on_id").id(), link.get("type").str(); {
		case sameKey(kind, "blocks"), kind == "":
			one.blockers = append(one.blockers, id)
		case sameKey(kind, "parent-child"):
			one.parentID = id
		}
	}
	return one
}

// ancestors lists the nearest first, and stops at the limit of depth.
func (b *bead) ancestors() (all []*bead) {
	for up := b.above; up != nil && len(all) < maxDepth; up = up.above {
		all = append(all, up)
	}
	return all
}

// inherit puts the issue in its nearest epic, and blocks it by whatever blocks
// the parents on the way there, their own children aside. It returns how many
// blockers it looked at.
func (b *bead) inherit(byID map[string]*bead) (n int) {
	b.Needs = slices.Clone(b.blockers)
	for _, up := range b.ancestors() {
		if up.group {
			up.adopt(b.entry)
			break
		}
		n += len(up.blockers)
		for _, id := range up.blockers {
			if blocker := byID[id]; blocker != nil && !slices.Contains(blocker.ancestors(), up) {
				b.after = append(b.after, blocker.entry)
			}
		}
	}
	return n
}

// add leaves a draft with no needs free, since the order of an export means nothing.
func (b *beads) add(doc *document, d Draft) ([]splice, error) {
	pairs := []pair{
		{"id", d.ID}, {"title", d.Title}, {"description", d.Body}, {"status", "open"}, {"priority", 2},
		{"issue_type", "task"},
	}
	var links []map[string]string
	for _, id := range d.Needs {
		links = append(links, map[string]string{"issue_id": d.ID, "depends_on_id": id, "type": "blocks"})
	}
	if links != nil {
		pairs = append(pairs, pair{"dependencies", links})
	}
	if b.list != nil {
		return b.list.appendRecord(pairs...), nil
	}
	last := b.issues[len(b.issues)-1]
	return []splice{{last.to, last.to, doc.eol() + last.record(pairs)}}, nil
}
