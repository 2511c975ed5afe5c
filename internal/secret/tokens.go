package secret

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"

	"ralph/internal/text"
)

// unusedRules go by a name or a place alone, and would hold much sound work. Private keys are found apart.
var unusedRules = []string{
	"generic-api-key", "curl-auth-header", "curl-auth-user", "hashicorp-tf-password", "kubernetes-secret-yaml",
	"private-key",
}

// A pattern is compiled on first use.
type pattern struct{ compiled text.Pattern }

func (p *pattern) UnmarshalText(expr []byte) error {
	p.compiled = text.Regexp(string(expr))
	return nil
}

type allowlist struct{ Paths, Regexes []pattern }

func (a allowlist) allows(path, token string) bool {
	return slices.ContainsFunc(a.Regexes, func(p pattern) bool { return p.compiled().MatchString(token) }) ||
		slices.ContainsFunc(a.Paths, func(p pattern) bool { return p.compiled().MatchString(path) })
}

type rule struct {
	ID          string
	Regex, Path pattern
	Keywords    []string
	Entropy     float64
	SecretGroup int
	Allowlists  []allowlist
}

// rules are those of gitleaks. Its own loader would compile them all, where this compiles one when its keyword is seen.
var rules = sync.OnceValue(func() []rule {
	var set struct {
		Allowlist allowlist
		Rules     []rule
	}
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &set); err != nil {
		panic(err) // it is compiled in, and a test reads it
	}
	for i := range set.Rules {
		set.Rules[i].Allowlists = append(set.Rules[i].Allowlists, set.Allowlist)
	}
	return slices.DeleteFunc(set.Rules, func(r rule) bool {
		return r.Regex.compiled == nil || slices.Contains(unusedRules, r.ID)
	})
})

// shortestLine is too short for any token. Work with no longer line need not load the rules.
const shortestLine = 16

// tokens applies the rules to the lines that a text file has gained.
func tokens(path, old, contents string) (found []Found) {
	if strings.Contains(contents, "\x00") {
		return nil
	}
	had := map[string]bool{}
	for line := range strings.SplitSeq(old, "\n") {
		had[line] = true
	}
	lines := strings.Split(contents, "\n")
	for i, line := range lines {
		if len(line) < shortestLine || had[line] {
			lines[i] = ""
		}
	}
	gained := strings.ToLower(strings.Join(lines, "\n"))
	if strings.Trim(gained, "\n") == "" {
		return nil
	}
	lower := strings.Split(gained, "\n")
	for _, r := range rules() {
		if !r.hasKeyword(gained) || r.Path.compiled != nil && !r.Path.compiled().MatchString(path) {
			continue
		}
		for i, line := range lines {
			if !r.hasKeyword(lower[i]) {
				continue
			}
			for _, m := range r.Regex.compiled().FindAllStringSubmatch(line, -1) {
				groups := m[max(1, r.SecretGroup):]
				token := cmp.Or(cmp.Or(groups...), m[0])
				allows := func(a allowlist) bool { return a.allows(path, token) }
				if entropy(token) > r.Entropy && !slices.ContainsFunc(r.Allowlists, allows) {
					found = append(found, Found{r.ID, i + 1, []string{token}})
				}
			}
		}
	}
	return found
}

func (r rule) hasKeyword(lower string) bool {
	return slices.ContainsFunc(r.Keywords, func(word string) bool { return strings.Contains(lower, word) })
}

// entropy is Shannon's, in bits for each byte.
func entropy(s string) (bits float64) {
	var counts [256]int
	for _, b := range []byte(s) {
		counts[b]++
	}
	for _, n := range counts {
		if share := float64(n) / float64(len(s)); n > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
