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

// Index returns where a text has the secret, as it is or encoded, or -1.
func (s Secret) Index(in string) int {
	if len(s.Value) < shortest {
		return indexWord(in, s.Value, 0)
	}
	for _, form := range slices.Compact(formsOf(s.Value)) {
		if at := strings.Index(in, form); at >= 0 {
			return at
		}
	}
	return -1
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
	words    []string          // the forms of short secrets
	names    map[string]string // what stands for each form or word
}

func newTable(secrets []Secret) (t table) {
	t.names = map[string]string{}
	for _, s := range secrets {
		list := &t.forms
		if len(s.Value) < shortest {
			list = &t.words
		}
		for _, form := range formsOf(s.Value) {
			if t.names[form] == "" {
				t.names[form] = "[$" + s.Name + "]"
				*list = append(*list, form)
			}
		}
	}
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) } // one may start another
	slices.SortStableFunc(t.forms, longestFirst)
	slices.SortStableFunc(t.words, longestFirst)
	var pairs []string
	for _, form := range t.forms {
		pairs = append(pairs, form, t.names[form])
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

// mayOccurIn is many times faster than replacing.
func (t *table) mayOccurIn(s string) bool {
	has := func(form string) bool { return strings.Contains(s, form) }
	return slices.ContainsFunc(t.forms, has) || slices.ContainsFunc(t.words, has)
}

// replace masks s, which follows the text before.
func (t *table) replace(before, s string) string {
	if !t.mayOccurIn(s) {
		return s
	}
	s = t.replacer.Replace(s)
	for _, word := range t.words {
		s = replaceWord(before, s, word, t.names[word])
	}
	return s
}

// safeCut returns the last place in an unfinished text that no value spans, whatever follows.
func (t *table) safeCut(s string) int {
	cut := len(s)
	keepWhole := func(forms []string, following int) {
		for _, form := range forms {
			for i := max(0, cut-len(form)-following+1); i < cut; i++ {
				if strings.HasPrefix(form, s[i:min(len(s), i+len(form))]) {
					cut = i
				}
			}
		}
	}
	for before := -1; before != cut && len(s)-cut < mostHeld; {
		before = cut
		keepWhole(t.forms, 0)
		keepWhole(t.words, margin)
	}
	return cut
}
