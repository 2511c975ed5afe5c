package proc

// Tail is a writer that keeps only the end of a program's output.
type Tail struct {
	Limit int // in bytes

	kept  []byte
	total int64
}

func (t *Tail) Write(p []byte) (int, error) {
	t.total += int64(len(p))
	t.kept = append(t.kept, p...)
	if len(t.kept) > 2*t.Limit {
		t.kept = append(t.kept[:0], t.Bytes()...)
	}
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
