package pane

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"ralph/internal/mask"
	"ralph/internal/text"
)

const captureSize = 4 << 20

// secretsSuffix names, beside a log, the offer of what to mask in it. The tmux server
// starts the capture, and its environment is not ralph's.
const secretsSuffix = ".mask"

// Capture appends what a pane shows to a log, as plain, masked text. It keeps the
// log and one older part, each of at most captureSize.
func Capture(from io.Reader, log string) error {
	if err := os.MkdirAll(filepath.Dir(log), 0o700); err != nil {
		return err
	}
	var secrets []mask.Secret
	if accept(log+secretsSuffix, &secrets) == nil {
		mask.Add(secrets)
		_ = os.Remove(log + secretsSuffix) // which tells Open that they have arrived
	}
	var masked mask.Stream
	lines := bufio.NewReaderSize(from, 64<<10)
	for {
		if err := fill(log, lines, &masked); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := os.Rename(log, log+".old"); err != nil {
			return err
		}
	}
}

// fill appends lines to the log until it is full.
func fill(log string, lines *bufio.Reader, masked *mask.Stream) error {
	f, err := os.OpenFile(log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	for err == nil && size < captureSize {
		line, readErr := lines.ReadSlice('\n')
		n, writeErr := f.WriteString(masked.Mask(plainText(string(line))))
		if size += int64(n); errors.Is(readErr, bufio.ErrBufferFull) {
			readErr = nil
		}
		err = errors.Join(readErr, writeErr)
	}
	return err
}

// Programs that draw on the screen move the cursor in place of spaces and line ends.
var (
	alongRow = text.Regexp(`\x1b\[\d*[CG]`)
	toNewRow = text.Regexp(`\r|\n|\x1b\[[\d;]*[ABEFHd]`)
)

// plainText turns one line of a terminal's output into the whole lines that it drew.
func plainText(output string) string {
	if strings.Trim(output, "\r") == "\n" {
		return "\n"
	}
	var lines strings.Builder
	for _, row := range toNewRow().Split(alongRow().ReplaceAllString(output, " "), -1) {
		if row = strings.TrimRight(visible(row), " "); row != "" {
			lines.WriteString(row + "\n")
		}
	}
	return lines.String()
}

// visible leaves out escape sequences, and what was typed and then erased.
func visible(row string) string {
	var kept []byte
	for piece := range strings.SplitSeq(row, "\b") {
		_, size := utf8.DecodeLastRune(kept)
		kept = append(kept[:len(kept)-size], text.Clean(piece)...)
	}
	return string(kept)
}
