// Package freeform decides what the tasks are in Markdown that follows no tool's rules.
//
// A file is a tree of sections, each with lists and tables. Its heading or label gives each a role, such as steps to
// take or background. The tasks are the boxes, or else the first of a few readings that finds any, from the most
// explicit to the least. Account then goes through all that is left, and names whatever is not known to be background.
//
// No choice may depend on anything that a tick changes, or a plan would have other tasks halfway through a build.
package freeform

import (
	"path"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/words"
	"ralph/internal/text"
)

// A purpose is what a file's name or title says that it is.
type purpose uint8

const (
	anyDocument purpose = iota
	aPlan               // some of it is work
	aRoadmap            // all is work that does not describe the project
	aTodoList           // all is work that does not say otherwise
)

// A File is a Markdown file that may be a plan.
type File struct {
	*layout
	sorter
	chooser
	auditor
}

// A layout is a file's structure, and what is known of it so far.
type layout struct {
	*outline.Outline
	Work []outline.Item // the outermost boxes that are not set aside

	doc      *graph.Document
	purpose  purpose
	disputed []outline.Item  // ticked for a section whose own boxes are all open
	root     *section        // nil until it is needed
	sections []*section      // in the order of the file, from the root
	covered  map[string]bool // the keys of the sections that are tasks or hold some
	tick     string          // the sign that ralph writes
}

// New returns a file in which every outermost box is work.
func New(doc *graph.Document, o *outline.Outline) *File {
	f := &layout{Outline: o, Work: o.Outermost, doc: doc, tick: doneSign}
	title := ""
	if len(o.Headings) > 0 {
		title = o.Headings[0].Title
	}
	f.purpose = purposeOf(strings.ToLower(doc.Path), strings.ToLower(bare(title)))
	return &File{f, sorter{f}, chooser{finder{f}}, auditor{f}}
}

var (
	todoFile   = text.Regexp(`^(.*[_. -])?(to.?dos?|backlog)(\.\w+)?$|^(tasks|bugs)(\.\w+)?$|^to.?dos?[_. -].*\.md$`)
	todoTitle  = text.Regexp(`^(to.?dos?|tasks?|backlog)( list)?$|\bto.?dos?( list)?$`)
	planFile   = text.Regexp(`(plan|tasks)[^/]*\.(md|txt)$|(^|/)\.?plan(s|ning)/`)
	titlesPlan = text.Regexp(`(?i)\b(plan[oa]?|to.?dos?|tasks|roadmap)\b|[计計][划劃畫画]|方案|план|계획`)
)

func purposeOf(file, title string) purpose {
	switch name := path.Base(file); {
	case !strings.Contains(name, "plan") && todoFile().MatchString(name), todoTitle().MatchString(title):
		return aTodoList
	case strings.Contains(name, "roadmap"), strings.HasSuffix(title, "roadmap") && !strings.Contains(name, "plan"):
		return aRoadmap
	case planFile().MatchString(file), titlesPlan().MatchString(title):
		return aPlan
	}
	return anyDocument
}

// isTitle reports whether heading i names the whole file.
func (f *layout) isTitle(i int) bool {
	if i > 0 || f.Headings[0].Level != 1 || f.Below(0).End != f.Trimmed(len(f.Lines)) {
		return false
	}
	// After some work, a heading is one more section.
	above, title := outline.Span{End: f.Headings[0].Line}, f.Headings[0].Title
	if len(outline.StartingIn(f.Bullets, above))+len(outline.StartingIn(f.Boxes, above)) > 0 {
		return false
	}
	return f.TextOf(above) == "" || kindOfHeading(title) < task && !words.IsOrder(title)
}

var blankTitle = text.Regexp(`(?i)[\[{<](feature|(feature|project|plan|task|story|epic)[ _-]?(name|title))` +
	`[\]}>]($|[^(])`)

// IsTemplate reports whether the file's title is still a placeholder.
func (f *File) IsTemplate() bool {
	return len(f.Headings) > 0 && blankTitle().MatchString(f.Headings[0].Title)
}

// most reports whether over half of a list matches.
func most[T any](list []T, matches func(T) bool) bool { return 2*count(list, matches) > len(list) }

func count[T any](list []T, matches func(T) bool) (n int) {
	for _, one := range list {
		if matches(one) {
			n++
		}
	}
	return n
}

func only[T any](list []T, matches func(T) bool) (kept []T) {
	for _, one := range list {
		if matches(one) {
			kept = append(kept, one)
		}
	}
	return kept
}

// Most reports whether over half of the boxes have such a title.
func Most(boxes []outline.Item, matches func(title string) bool) bool {
	return most(boxes, func(it outline.Item) bool { return matches(it.Title) })
}
