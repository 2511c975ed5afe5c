package core

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ralph/internal/work"
)

// replan takes a plan as "ID=TITLE/DESCRIPTION; …". An id that ends in ! is ticked.
func replan(s *State, plan string) {
	var defs []work.Definition
	for line := range strings.SplitSeq(plan, "; ") {
		id, text, _ := strings.Cut(line, "=")
		title, body, _ := strings.Cut(text, "/")
		def := work.Definition{
			Spec: work.Spec{ID: strings.TrimSuffix(id, "!"), Title: title, Digest: text, Mark: work.Open},
			Body: body,
		}
		if def.ID != id {
			def.Mark = work.Done
		}
		defs = append(defs, def)
	}
	change, _ := s.Replan(defs)
	s.Apply(change)
}

func hearing(s *State, words string) (ids []string) {
	for _, id := range s.Order {
		if slices.Contains(s.ActionOn(id, work.Definition{}).Task.Remarks, words) {
			ids = append(ids, id)
		}
	}
	return ids
}

func TestWordsFollowATaskThroughEditsOfThePlan(t *testing.T) {
	for name, c := range map[string]struct{ plans, want string }{
		"a new description":        {"T1=Add login/A form | T1=Add login/OAuth", "T1"},
		"a new title":              {"T1=Add login/A form | T1=Let members in/A form", "T1"},
		"a longer title":           {"T1=Add login | T1=Add a login page/A form", "T1"},
		"a typo":                   {"T1=Add lgoin page | T1=Add login page", "T1"},
		"twice":                    {"T1=Add login | T1=Add login/A | T1=Add login/B", "T1"},
		"all of one task of two":   {"T1=Add login; T2=Add search | T1=Let members in; T2=Add search", "T1"},
		"once it is done":          {"T1=Add login | T1!=Add login | T1!=Add the login | T1=Add the login", "T1"},
		"renumbered":               {"T1=Add login | T1=Add search; T2=Add login", "T2"},
		"swapped":                  {"T1=Add login; T2=Add search | T1=Add search; T2=Add login", "T2"},
		"cut, and pasted again":    {"T1=Add login; T2=Add search | T2=Add search | T1=Add login/A; T2=Add search", "T1"},
		"deleted, and its id used": {"T1=Add login; T2=Add search | T1=Add search", ""},
		"another plan":             {"T1=Add login; T2=Add search | T1=Add billing; T2=Add refunds", ""},
		"the next feature":         {"T1=Add a login page | T1!=Add a login page | T1=Add a logout page", ""},
		"split, then reworded": {
			"T1=Big | T1.1=A; T1.2=B; T1=Big | T1.1.1=C; T1.1=A; T1.2=B; T1=Big/X", "T1.1.1 T1.1 T1.2 T1",
		},
		"a step below is no part": {"T1=Big; T1.1=Next", "T1"},
	} {
		s := New()
		for i, plan := range strings.Split(c.plans, " | ") {
			if replan(s, plan); i == 0 {
				s.Apply(Note{On: On{"T1"}, Text: "Purple"})
			}
		}
		if got := strings.Join(hearing(s, "Purple"), " "); got != c.want {
			t.Errorf("%s: the words reach %q, want %q", name, got, c.want)
		}
	}
}

func TestNoNumberOfWordsPushesOutTheFirst(t *testing.T) {
	s := New()
	replan(s, "T1=One")
	for n := range 300 {
		s.Apply(Note{On: On{"T1"}, Text: fmt.Sprint("Word ", n, ".")})
	}
	task := s.Tasks["T1"]
	if earlier := task.EarlierRemarks(); len(earlier) != 299 || earlier[0] != "Word 0." || task.Remark() != "Word 299." {
		t.Errorf("it has %q, and then %q", earlier, task.Remark())
	}
}

func TestWordsFromAnotherCloneJoinATasksOwn(t *testing.T) {
	s := New()
	replan(s, "T1=One")
	s.Apply(Note{On: On{"T1"}, Text: "Both"})
	s.Apply(Note{On: On{"T1"}, Text: "Here"})
	s.Apply(Received{On: On{"T1"}, Handover: work.Handover{Remarks: []string{"Both", "There"}, Message: "Now"}})
	if got := strings.Join(s.Tasks["T1"].Remarks, " "); got != "Both There Here Now" {
		t.Errorf("it has %q", got)
	}
}
