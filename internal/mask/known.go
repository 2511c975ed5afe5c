package mask

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A Secret is a value to mask.
type Secret struct {
	Name  string // of its variable
	Value string
	Sure  bool // false if it may be a mere setting, or a word that code would have anyway
}

// known never changes, so masking takes no lock.
type known struct {
	secrets   []Secret
	all, sure table
}

var (
	learning sync.Mutex
	latest   atomic.Pointer[known]
)

func current() *known {
	if latest.Load() == nil {
		Add(nil)
	}
	return latest.Load()
}

// Known returns the secrets so far.
func Known() []Secret { return current().secrets }

// Add makes secrets known for as long as the process lives, beside those of its own environment.
func Add(secrets []Secret) {
	learning.Lock()
	defer learning.Unlock()
	old, next := latest.Load(), &known{}
	if old == nil {
		secrets = append(inEnviron(os.Environ()), secrets...)
	} else {
		next.secrets = slices.Clip(old.secrets)
	}
	for _, s := range secrets {
		if !slices.Contains(next.secrets, s) {
			next.secrets = append(next.secrets, s)
		}
	}
	if old == nil || len(next.secrets) > len(old.secrets) {
		next.all = newTable(next.secrets)
		next.sure = newTable(slices.DeleteFunc(slices.Clone(next.secrets), func(s Secret) bool { return !s.Sure }))
		latest.Store(next)
	}
}

// A table has each secret in all the forms that it is printed in.
type table struct {
	forms    []string
	replacer *strings.Replacer
}

func newTable(secrets []Secret) (t table) {
	names := map[string]string{}
	for _, s := range secrets {
		for _, form := range formsOf(s.Value) {
			if names[form] == "" {
				names[form], t.forms = "[$"+s.Name+"]", append(t.forms, form)
			}
		}
	}
	slices.SortStableFunc(t.forms, func(a, b string) int { return cmp.Compare(len(b), len(a)) }) // one may start another
	var pairs []string
	for _, form := range t.forms {
		pairs = append(pairs, form, names[form])
	}
	t.replacer = strings.NewReplacer(pairs...)
	return t
}

func formsOf(value string) []string {
	quoted, _ := json.Marshal(value) // a string always marshals
	byGo := string(quoted[1 : len(quoted)-1])
	byOthers := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(byGo)
	forms := []string{value, byGo, byOthers, strings.ReplaceAll(byOthers, "/", `\/`), url.QueryEscape(value)}
	// Within longer base64, such as an Authorization header, it may start at any of three offsets.
	for skip := range 3 {
		if rest := value[skip:]; len(rest) >= shortest+2 {
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
		}
	}
	return forms
}

func (t *table) occursIn(s string) bool {
	return slices.ContainsFunc(t.forms, func(form string) bool { return strings.Contains(s, form) })
}

func (t *table) replace(s string) string {
	if !t.occursIn(s) { // which is many times faster to find out
		return s
	}
	return t.replacer.Replace(s)
}

// safeCut returns the last place in an unfinished text that no value spans, whatever follows.
func (t *table) safeCut(s string) int {
	cut := len(s)
	for before := -1; before != cut && len(s)-cut < mostHeld; {
		before = cut
		for _, form := range t.forms {
			for i := max(0, cut-len(form)+1); i < cut; i++ {
				if strings.HasPrefix(form, s[i:min(len(s), i+len(form))]) {
					cut = i
				}
			}
		}
	}
	return cut
}
