package secret

import (
	"slices"
	"strings"

	"ralph/internal/mask"
	"ralph/internal/text"
)

// PrivateKey is the Kind of one.
const PrivateKey = "private key"

// Found is a secret in a file's contents.
type Found struct {
	Kind  string // fit to show
	Line  int
	Parts []string // its text, which is not; a private key has one for each line
}

const longestKey = 16 << 10

var (
	secretName = text.Regexp(`(^|/)(\.env(\.[\w.-]+)?|\.netrc|\.pgpass|id_(rsa|dsa|ecdsa|ed25519)|[^/]+\.(p12|pfx|jks))$`)
	// Code that only names the header has no key after it. Source may quote or comment each line.
	keyStart = text.Regexp(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:` +
		`(?:\s|\\[nr])+(?:[A-Za-z0-9+/]{16}|Proc-Type|Version:|Comment:)|` +
		`(?:\\[nr]|[\s"'\x60+,.#/*\\])*[A-Za-z0-9+/]{40})`)
	keyLine = text.Regexp(`(?:\\[nr])?([A-Za-z0-9+/]{16,})`)
)

// Named reports whether a file's name says that it is a secret.
func Named(path string) bool { return secretName().MatchString(path) && !mask.IsSample(path) }

// Is reports whether a file looks like a secret, by its name or its contents.
func Is(path, contents string) bool { return Named(path) || len(Added(path, "", contents)) > 0 }

// Added finds the secrets that a file has and its old version lacks: private
// keys, the values that this process knows, and tokens.
func Added(path, old, contents string) []Found {
	if old == contents {
		return nil
	}
	old, _ = text.Decode([]byte(old)) // Windows' tools write UTF-16
	contents, _ = text.Decode([]byte(contents))
	found := privateKeys(contents)
	for _, s := range mask.Known() {
		if !s.Sure {
			continue
		}
		if at := s.Index(contents); at >= 0 && s.Index(old) < 0 {
			found = append(found, Found{"the value of " + s.Name, lineAt(contents, at), strings.Split(s.Value, "\n")})
		}
	}
	return slices.DeleteFunc(append(found, tokens(path, old, contents)...), func(f Found) bool { return f.In(old) })
}

// In reports whether some text has the secret too, however it is quoted or indented there.
func (f Found) In(contents string) bool {
	return !slices.ContainsFunc(f.Parts, func(part string) bool { return !strings.Contains(contents, part) })
}

func privateKeys(contents string) (found []Found) {
	if !strings.Contains(contents, "PRIVATE KEY") {
		return nil
	}
	for _, at := range keyStart().FindAllStringIndex(contents, -1) {
		body, _, _ := strings.Cut(contents[at[0]:min(len(contents), at[0]+longestKey)], "-----END ")
		key := Found{Kind: PrivateKey, Line: lineAt(contents, at[0])}
		for _, m := range keyLine().FindAllStringSubmatch(body, -1) {
			key.Parts = append(key.Parts, m[1])
		}
		found = append(found, key)
	}
	return found
}

func lineAt(contents string, offset int) int { return 1 + strings.Count(contents[:offset], "\n") }
