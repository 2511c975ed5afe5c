package text

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// An Encoding is the way a file was saved. The zero value is UTF-8 with no byte-order mark.
type Encoding struct{ mark string }

// encodings write what follows each byte-order mark.
var encodings = map[string]encoding.Encoding{
	"\xef\xbb\xbf": encoding.Nop,
	"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

// Decode returns a file's text without its byte-order mark. Unless that mark says
// UTF-16, the bytes come through as they are, and Check tells whether they are text.
func Decode(data []byte) (string, Encoding) {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot read
	for mark := range encodings {
		if bytes.HasPrefix(data, []byte(mark)) {
			return string(decoded), Encoding{mark}
		}
	}
	return string(decoded), Encoding{}
}

// Encode returns a whole file in this encoding, with its byte-order mark.
func (e Encoding) Encode(s string) []byte {
	if e.mark != "" {
		s, _ = encodings[e.mark].NewEncoder().String(s) // Unicode has every character
	}
	return []byte(e.mark + s)
}

// Check returns an error if what was decoded from the named file is not text.
func Check(file, s string) error {
	line := 1
	for i, r := range s {
		switch {
		case r == '\n', r == '\r' && !strings.HasPrefix(s[i:], "\r\n"):
			line++
		case r == 0:
			return fmt.Errorf("%s:%d: this line holds a NUL character, as binary files and UTF-16 with no "+
				"byte-order mark do: remove it, or save the file as UTF-8", file, line)
		case r == utf8.RuneError && !strings.HasPrefix(s[i:], "\ufffd"):
			return fmt.Errorf("%s:%d: this is not UTF-8 text: save the file as UTF-8", file, line)
		}
	}
	return nil
}
