package fleet

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// Masker takes keys out of text that is about to leave its machine.
type Masker struct {
	values         *strings.Replacer
	header, base64 *regexp.Regexp // of a private key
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
		values: strings.NewReplacer(pairs...),
		header: regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY`),
		base64: regexp.MustCompile(`([A-Za-z0-9+/])[A-Za-z0-9+/]{39,}`),
	}
}

// longestKey bounds what is masked after a header that has no end.
const longestKey = 16 << 10

// Mask returns the text without its keys. JSON stays valid, also where a private
// key is spread over several entries.
func (m *Masker) Mask(s string) string { return m.Stream()(s) }

// Stream returns a Mask for the successive pieces of one text.
func (m *Masker) Stream() func(piece string) string {
	left := 0 // of a private key that has begun
	return func(piece string) string {
		var masked strings.Builder
		for piece = m.values.Replace(piece); piece != ""; {
			if left == 0 {
				at := m.header.FindStringIndex(piece)
				if at == nil {
					break
				}
				masked.WriteString(piece[:at[1]])
				piece, left = piece[at[1]:], longestKey
			}
			body, _, ended := strings.Cut(piece[:min(len(piece), left)], "-----END ")
			// A run's first letter stays, since it may be the n of an escaped line end.
			masked.WriteString(m.base64.ReplaceAllString(body, "${1}[masked]"))
			if piece, left = piece[len(body):], left-len(body); ended {
				left = 0
			}
		}
		return masked.String() + piece
	}
}
