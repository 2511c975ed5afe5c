package order

import "bytes"

// Kinds gives each rank one of three kinds, and finds the next of a kind at a cost that does not grow with the plan.
type Kinds struct {
	byRank []byte
	spans  [3]span // by kind, the ranks outside which there is none
}

type span struct{ from, to int }

// NewKinds has n ranks, each of which is yet to be Set.
func NewKinds(n int) Kinds { return Kinds{byRank: make([]byte, n)} }

// Set gives a rank its kind.
func (k *Kinds) Set(rank int, kind byte) {
	was, now := k.byRank[rank], &k.spans[kind]
	k.byRank[rank] = kind
	if now.from == now.to {
		now.from, now.to = rank, rank
	}
	now.from, now.to = min(now.from, rank), max(now.to, rank+1)
	for old := &k.spans[was]; old.from < old.to && k.byRank[old.from] != was; {
		old.from++
	}
}

// Next returns the first rank of a kind, from the given one on, or -1.
func (k *Kinds) Next(kind byte, from int) int {
	from, to := max(from, k.spans[kind].from), k.spans[kind].to
	if skip := bytes.IndexByte(k.byRank[min(from, to):to], kind); skip >= 0 {
		return from + skip
	}
	return -1
}
