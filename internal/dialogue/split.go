package dialogue

import (
	"errors"
	"fmt"
	"strings"

	"ralph/internal/text"
	"ralph/internal/work"
)

// A Splitter is a source that can put tasks ahead of one that is too big.
type Splitter interface {
	// NameParts returns the ids that parts with those titles would have, and changes nothing.
	NameParts(whole work.Spec, titles []string) (ids []string, err error)
	// Split writes them. It is safe to repeat.
	Split(whole work.Spec, ids, titles []string) error
}

var errNoPlan = errors.New("it is in no plan")

// nameParts returns the ids of a task's parts. If the source could not take them, that is a question for a person.
func (d *Dialogue) nameParts(a work.Action, titles []string) (ids []string, question string) {
	if len(titles) == 1 {
		d.Env.Notice(a.Task.ID + " is not split, as its agent names only one part: " + titles[0])
		return nil, ""
	}
	err := errNoPlan
	if d.Splitter != nil && !a.Def.Remote {
		ids, err = d.Splitter.NameParts(a.Task.Spec, titles)
	}
	if err != nil {
		return nil, cannotSplit(err, titles)
	}
	return ids, ""
}

// Split has the source take the parts that nameParts has named.
func (d *Dialogue) Split(t work.Task) (question string) {
	err := errNoPlan
	if d.Splitter != nil {
		err = d.Splitter.Split(t.Spec, t.Split.Parts, t.Split.Unseen)
	}
	if err != nil {
		return cannotSplit(err, t.Split.Unseen)
	}
	d.Env.Notice(t.ID + " is split into " + strings.Join(t.Split.Parts, ", ") + ", and is checked once they have landed")
	return ""
}

func cannotSplit(why error, titles []string) string {
	const format = "This task is too big, but ralph cannot split it: %v. " +
		"Shall I do it whole, or will you make these tasks of it?\n- %s"
	return text.Head(fmt.Sprintf(format, why, strings.Join(titles, "\n- ")), 2*work.ErrorSize)
}
