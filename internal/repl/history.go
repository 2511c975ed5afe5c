package repl

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"ralph/internal/mask"
)

const historySize = 1000

// history is what has been typed at the prompt, in this chat and earlier
// ones. Its file has an entry on each line, quoted. A chat can do without
// that file, so trouble with it is not reported.
type history struct {
	file string

	mu      sync.Mutex
	entries []string
}

func loadHistory(file string) *history {
	h := &history{file: file}
	data, _ := os.ReadFile(file)
	lines := slices.Collect(strings.Lines(string(data)))
	kept := lines[max(0, len(lines)-historySize):]
	if len(lines) > 2*historySize { // seldom, since another chat may be appending
		_ = os.WriteFile(file, []byte(strings.Join(kept, "")), 0o600)
	}
	for _, line := range kept {
		if entry, err := strconv.Unquote(strings.TrimSpace(line)); err == nil {
			h.entries = append(h.entries, entry)
		}
	}
	return h
}

func (h *history) add(entry string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if entry == "" || len(h.entries) > 0 && h.entries[len(h.entries)-1] == entry {
		return
	}
	h.entries = append(h.entries, entry)
	if f, err := os.OpenFile(h.file, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		defer f.Close()
		_, _ = f.WriteString(strconv.Quote(mask.Text(entry)) + "\n")
	}
}

func (h *history) all() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.entries)
}
