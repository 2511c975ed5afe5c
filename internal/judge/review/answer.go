package review

import (
	"fmt"
	"strconv"
	"strings"

	"ralph/internal/text"
	"ralph/internal/work"
)

var (
	listItem = text.Regexp(`(?m)^ {0,3}(?:[-*+]|\d+[.)]) +(?:\[.\] +)?(\S.*)`)
	fenced   = text.Regexp("(?ms)^ *```.*?^ *```")
)

// criteriaOf returns what a reviewer answers for: the task as a whole, and each item that its description lists.
func criteriaOf(def work.Definition) []string {
	criteria := []string{"The work does all that was asked: " + text.Line(def.Title, 300)}
	if def.Round {
		criteria[0] = "The work is a sound step towards what was asked"
	}
	for _, item := range listItem().FindAllStringSubmatch(fenced().ReplaceAllString(def.Body, ""), -1) {
		criteria = append(criteria, text.Line(item[1], 300))
	}
	return work.FirstFew(criteria)
}

func numbered(items []string) string {
	var list strings.Builder
	for i, item := range items {
		fmt.Fprintf(&list, "%d. %s\n", i+1, item)
	}
	return list.String()
}

var (
	answerLine  = text.Regexp("(?mi)^[-*`> \t]*(MET|UNMET|NOT MET)[* ]+(\\d+)[*` ]*:")
	verdictLine = text.Regexp("(?i)(?:^|\n)[*` \t]*VERDICT:[* ]*(?:PASS|FAIL)[*`. \t]*$")
	refusal     = text.Regexp("(?i)(?:^|\n)[*` \t]*VERDICT:[* ]*FAIL[*`. \t]*$")
	closingMark = text.Regexp("\n\\s*```\\s*$")
)

// verdictOf reads a reviewer's reply. One that answers for no criterion goes by its last line alone, as a script's
// does. A reviewer that was named must pass the work; any other may fail to answer, which is no fault of the author's.
func verdictOf(o work.Outcome, criteria int, named bool) work.Verdict {
	reply := o
	reply.Text = strings.TrimSpace(closingMark().ReplaceAllString(o.Text, "")) // models like to fence a form
	v := reply.AsReview()
	v.Turn = &o
	answered, unmet := map[int]bool{}, false
	for _, line := range answerLine().FindAllStringSubmatch(reply.Text, -1) {
		if n, _ := strconv.Atoi(line[2]); n >= 1 && n <= criteria {
			answered[n] = true
		}
		unmet = unmet || !strings.EqualFold(line[1], "met")
	}
	partial := v.Decision == work.Pass && len(answered) > 0 && len(answered) < criteria
	noVerdict := v.Decision == work.SendBack && !refusal().MatchString(reply.Text)
	switch {
	case o.Ending == work.Finished && unmet:
		findings := strings.TrimSpace(verdictLine().ReplaceAllString(reply.Text, ""))
		v.Decision = work.SendBack
		v.Failure = &work.Failure{Summary: "the reviewer asks for changes", Output: findings}
	case named && partial:
		v.Decision = work.CouldNotRun
		v.Failure = &work.Failure{Summary: "the reviewer did not answer for every criterion", Output: reply.Text}
	case !named && (partial || noVerdict || o.Ending == work.Errored):
		return work.Verdict{Decision: work.Pass, Unread: true, Turn: &o}
	}
	return v
}
