package proc

import "slices"

// Tail is a writer that keeps only the end of a program's output.
type Tail struct {
	Limit int // in bytes

	kept  []byte
	total int64
}

func (t *Tail) Write(p []byte) (int, error) {
	t.total += int64(len(p))
	if len(p) >= t.Limit {
		t.kept = append(t.kept[:0], p[len(p)-t.Limit:]...)
		return len(p), nil
	}
	most := t.Limit + t.Limit/4
	if len(t.kept)+len(p) > most {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)+len(p)-t.Limit:]...)
	} else if len(t.kept)+len(p) > t.Limit/8 { // growing by steps would leave five times the size as garbage
		t.kept = slices.Grow(t.kept, most-len(t.kept))
	}
	t.kept = append(t.kept, p...)
	return len(p), nil
}

// Bytes returns the last Limit bytes. They are valid until the next Write.
func (t *Tail) Bytes() []byte {
	return t.kept[max(0, len(t.kept)-t.Limit):]
}

// Dropped counts the bytes that came before those.
func (t *Tail) Dropped() int64 {
	return t.total - int64(len(t.Bytes()))
}
