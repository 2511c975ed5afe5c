package work

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Remark is the message that waits for the next turn, with the question that it answers.
func (t *Task) Remark() string {
	message := t.Writing().Message
	if message == "" || t.Question == "" {
		return message
	}
	return "You asked: " + t.Question + "\nThe answer: " + message
}

// EarlierRemarks returns what the task has been told, less what its Remark repeats.
func (t *Task) EarlierRemarks() []string {
	now, n := t.Remark(), len(t.Remarks)
	for n > 0 && strings.Contains(now, t.Remarks[n-1]) {
		n--
	}
	return t.Remarks[:n]
}

// Listed returns the spec that the source has under the task's id.
func (t *Task) Listed() Spec {
	if t.Successor != nil {
		return *t.Successor
	}
	return t.Spec
}

// Says reports whether two specs have the same text, whatever their ids and settings.
func (a Spec) Says(b Spec) bool { return a.Title == b.Title && a.Digest == b.Digest }

// DigestOfBody is a Spec's Described.
func DigestOfBody(body string) string {
	if body == "" {
		return ""
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(strings.Fields(body), " "))))
}

// Formerly finds the tasks that people have told something, and that the source has since reworded or renumbered.
// It returns the old id of each under its new one. Changed are those of defs that differ from the history.
func (h History) Formerly(defs []Definition, changed []Spec) map[string]string {
	rewritten := map[string]Spec{}
	for _, spec := range changed {
		if t := h.Tasks[spec.ID]; t == nil || t.Listed().Mark == Removed || !t.Listed().Says(spec) {
			rewritten[spec.ID] = spec
		}
	}
	if len(rewritten) == 0 {
		return nil
	}
	stays := map[string]bool{}
	for _, def := range defs {
		if _, other := rewritten[def.ID]; !other {
			stays[def.ID] = true
		}
	}
	ids, moved := map[string]string{}, map[string]bool{}
	for _, id := range slices.DeleteFunc(slices.Clone(h.Order), func(id string) bool { return stays[id] }) {
		was := h.Tasks[id].Listed()
		same := func(spec Spec) bool { return was.Says(spec) && !stays[spec.ID] && ids[spec.ID] == "" }
		if at := slices.IndexFunc(changed, same); at >= 0 {
			ids[changed[at].ID], moved[id] = id, true
		}
	}
	for id, spec := range rewritten {
		if t := h.Tasks[id]; t != nil && !moved[id] && ids[id] == "" && rewords(t.Listed(), spec, len(stays) > 0) {
			ids[id] = id
		}
	}
	maps.DeleteFunc(ids, func(_, old string) bool { return len(h.Tasks[old].Remarks) == 0 })
	return ids
}

// rewords reports whether a new text under a task's id is that task in other words. People also start their next plan
// from T1 again, so something must be left of the task, or of the plan around one that is unfinished.
func rewords(was, now Spec, planStays bool) bool {
	switch {
	case was.Title == now.Title, was.Described != "" && was.Described == now.Described:
		return true
	case was.Mark == Done && now.Mark != Done:
		return false
	}
	return planStays && was.Mark != Removed || alike(was.Title, now.Title)
}

// alike reports whether most of the shorter title is in the other, by pairs of letters. A shared verb does not count.
func alike(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	if verb, rest, _ := strings.Cut(a, " "); rest != "" && strings.HasPrefix(b, verb+" ") {
		a, b = rest, b[len(verb)+1:]
	}
	if len(a) > len(b) {
		a, b = b, a
	}
	letters, shared := []rune(a), 0
	for i := 1; i < len(letters); i++ {
		if strings.Contains(b, string(letters[i-1:i+1])) {
			shared++
		}
	}
	return 2*shared >= len(letters)
}
