package proc

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestATailIsTheEndOfAllThatWasWritten(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for _, limit := range []int{0, 1, 7, 100} {
		tail, all := Tail{Limit: limit}, []byte{}
		for range 500 {
			piece := make([]byte, random.Uint64()%(1+random.Uint64()%150))
			_, _ = random.Read(piece)
			_, _ = tail.Write(piece)
			all = append(all, piece...)
			if dropped := max(0, len(all)-limit); !bytes.Equal(tail.Bytes(), all[dropped:]) || tail.Dropped() != int64(dropped) {
				t.Fatalf("with a limit of %d, it has %x of %x", limit, tail.Bytes(), all)
			}
		}
	}
}
