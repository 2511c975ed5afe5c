package fleet

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// Masker takes keys out of text that is about to leave its machine.
type Masker struct {
	values             *strings.Replacer
	privateKey, base64 *regexp.Regexp
}

// shortestKey keeps a value such as "true" from being taken for one.
const shortestKey = 8

// NewMasker knows private keys, and the values of the variables that are named like keys.
func NewMasker(environ []string) *Masker {
	namedLikeAKey := regexp.MustCompile(`(?i)KEY|TOKEN|SECRET|PASSW|CREDENTIAL|_AUTH(ORIZATION)?$`)
	var keys [][2]string
	for _, entry := range environ {
		if name, value, _ := strings.Cut(entry, "="); len(value) >= shortestKey && namedLikeAKey.MatchString(name) {
			quoted, _ := json.Marshal(value) // as a turn's log has it
			keys = append(keys, [2]string{value, name}, [2]string{string(quoted[1 : len(quoted)-1]), name})
		}
	}
	slices.SortStableFunc(keys, func(a, b [2]string) int { return len(b[0]) - len(a[0]) }) // one may start with another
	var pairs []string
	for _, key := range keys {
		pairs = append(pairs, key[0], "[$"+key[1]+"]")
	}
	return &Masker{
		values:     strings.NewReplacer(pairs...),
		privateKey: regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY.*?(-----END |$)`),
		base64:     regexp.MustCompile(`([A-Za-z0-9+/])[A-Za-z0-9+/]{39,}`),
	}
}

// longestKey bounds what is masked after a header that has no end.
const longestKey = 16 << 10

// Mask returns the text without its keys. JSON stays valid, also where a private
// key is spread over several entries.
func (m *Masker) Mask(s string) string {
	return m.privateKey.ReplaceAllStringFunc(m.values.Replace(s), func(block string) string {
		end := min(len(block), longestKey)
		// A run's first letter stays, since it may be the n of an escaped line end.
		return m.base64.ReplaceAllString(block[:end], "${1}[masked]") + m.maskRest(block[end:])
	})
}

// Stream returns a Mask for the successive pieces of a text, over which a private
// key may be spread.
func (m *Masker) Stream() func(string) string {
	const header = "-----BEGIN PRIVATE KEY-----\n"
	left := 0 // of a key that has begun
	return func(piece string) string {
		lead := ""
		if left > 0 {
			lead = header
		}
		left -= len(piece)
		if begin, end := strings.LastIndex(piece, "PRIVATE KEY"), strings.LastIndex(piece, "-----END "); end > strings.LastIndex(piece, "-----BEGIN ") {
			left = 0
		} else if begin >= 0 {
			left = longestKey
		}
		return strings.TrimPrefix(m.Mask(lead+piece), lead)
	}
}

func (m *Masker) maskRest(s string) string {
	if s == "" {
		return s
	}
	return m.Mask(s)
}
