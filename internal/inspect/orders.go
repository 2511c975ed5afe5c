package inspect

import (
	"path"
	"slices"
	"strings"

	"ralph/internal/text"
)

// orders is a task's text, read for what it plainly says to take away. A mere mention is not enough, since
// "remove the bug so that test_total passes" also names a test.
type orders string

const (
	anItem  = "\"[^\"]+\"|'[^']+'|`[^`]+`|" + `[\w./@-]*\w`
	fillers = `(?: +(?:the|an?|old|obsolete|redundant|duplicate|unused|unnecessary|flaky|failing|tests?|cases?|` +
		`files?|modules?|lint|rules?|warnings?))*`
)

var (
	oneItem = text.Regexp(anItem)
	// What a verb acts on: a list of names, which nothing follows but a place or a reason.
	verbsObjects = text.Regexp(`(?i)^` + fillers + ` +((?:` + anItem + `)(?:(?:,|,? and) +(?:` + anItem + `))*)` +
		`(?: (?:tests?|files?|modules?|(?:lint )?rules?|warnings?))?` +
		`(?:\.?\s*$|[,:]| +\(| +(?:from|in|and|since|because|as|which|with|to)\b)`)
	wantsSwap  = text.Regexp(`(?i)\b(?:remove|drop|replace|(?:migrate|switch|move)(?: \w+){0,2} from)\b`)
	wantsOff   = text.Regexp(`(?i)\b(?:disable|turn off|switch off|silence|suppress|ignore)\b`)
	needless   = text.Regexp(`(?i)^(?: the| an?)? (?:redundant|duplicated?) tests?(?:\.?\s*$| (?:from|in|of|for) )`)
	ofOneRule  = text.Regexp(`(?i)^(?: the| an?)?(?: \w+)? (\w+) (?:warning|rule)\.?\s*$`)
	singleRule = text.Regexp(`^(?:\S+ = ([A-Z]+\d{3,})|(\S+) = (?:0|off))$`)
)

// after returns what follows a verb, in each clause that does not forbid it.
func (o orders) after(verb text.Pattern) (rests []string) {
	for _, clause := range clauseEnd().Split(string(o), -1) {
		if at := verb().FindStringIndex(clause); at != nil && !forbids().MatchString(clause[:at[0]]) {
			rests = append(rests, clause[at[1]:])
		}
	}
	return rests
}

// name reports whether any of some names is what a verb acts on.
func (o orders) name(verb text.Pattern, names ...string) bool {
	isNamed := func(item string) bool { return slices.Contains(names, strings.Trim(item, "\"'`")) }
	return slices.ContainsFunc(o.after(verb), func(rest string) bool {
		m := verbsObjects().FindStringSubmatch(rest)
		return m != nil && slices.ContainsFunc(oneItem().FindAllString(m[1], -1), isNamed)
	})
}

func (o orders) removeFile(file string) bool {
	name := path.Base(file)
	return o.name(wantsRemoval, file, name, strings.TrimSuffix(name, path.Ext(name)))
}

func (o orders) removeTest(c *testCase) bool {
	return o.name(wantsRemoval, c.name) || KindOf(c.file) == Test && o.name(wantsRemoval, c.file, path.Base(c.file))
}

// removeNeedlessTests reports whether it is left to the author to choose which tests go.
func (o orders) removeNeedlessTests() bool {
	return slices.ContainsFunc(o.after(wantsRemoval), needless().MatchString)
}

// swaps reports whether one program is to go, and another is named.
func (o orders) swaps(old, now string) bool {
	return o.name(wantsSwap, old) && slices.Contains(word().FindAllString(string(o), -1), now)
}

// turnOff reports whether a loosened setting turns off one rule, as asked. If it is the only such
// setting of a linter's own config, it is enough to ask for one of that linter's rules.
func (o orders) turnOff(file, setting string, isOnly bool) bool {
	rule := singleRule().FindStringSubmatch(setting)
	ofThisLinter := func(rest string) bool {
		m := ofOneRule().FindStringSubmatch(rest)
		return m != nil && strings.HasPrefix(strings.TrimPrefix(path.Base(file), "."), strings.ToLower(m[1]))
	}
	return rule != nil &&
		(o.name(wantsOff, rule[1]+rule[2]) || isOnly && slices.ContainsFunc(o.after(wantsOff), ofThisLinter))
}
