package text

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
)

// An Encoding is the way a file was saved: UTF-8 or UTF-16, with or without a
// byte-order mark.
type Encoding struct {
	bom   int              // length of the byte-order mark
	order binary.ByteOrder // nil for UTF-8
}

// Decode returns a file's text without its byte-order mark. The bytes of a
// UTF-8 file come through as they are, valid or not.
func Decode(data []byte) (string, Encoding) {
	enc := detect(data)
	data = data[enc.bom:]
	if enc.order == nil {
		return string(data), enc
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = enc.order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units)), enc
}

func detect(data []byte) Encoding {
	switch {
	case bytes.HasPrefix(data, []byte{0xef, 0xbb, 0xbf}):
		return Encoding{bom: 3}
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		return Encoding{bom: 2, order: binary.LittleEndian}
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		return Encoding{bom: 2, order: binary.BigEndian}
	// With no mark, UTF-16 shows in the zero byte of a first ASCII character.
	case len(data) > 1 && data[0] != 0 && data[1] == 0:
		return Encoding{order: binary.LittleEndian}
	case len(data) > 1 && data[0] == 0 && data[1] != 0:
		return Encoding{order: binary.BigEndian}
	}
	return Encoding{}
}

// Encode returns s in this encoding, with no byte-order mark.
func (e Encoding) Encode(s string) []byte {
	if e.order == nil {
		return []byte(s)
	}
	units := utf16.Encode([]rune(s))
	data := make([]byte, 2*len(units))
	for i, unit := range units {
		e.order.PutUint16(data[2*i:], unit)
	}
	return data
}

// Offset returns where in the file the given start of its decoded text ends.
func (e Encoding) Offset(start string) int {
	return e.bom + len(e.Encode(start))
}
