package claim

import (
	"fmt"
	"testing"
	"time"
)

func TestAClaimHoldsOnlyWhileItsRalphIsAlive(t *testing.T) {
	sign := func(age time.Duration, who string) string {
		return fmt.Sprint(aliveRefs, time.Now().Add(-age).Unix(), "-", who)
	}
	c := Claims{own: "ours", listed: map[string]string{
		claimRefs + "issue-1": "ours", sign(0, "a"): "ours",
		claimRefs + "issue-2": "alive", sign(lease-time.Minute, "b"): "alive",
		claimRefs + "issue-3": "dead", sign(lease+time.Minute, "c"): "dead",
		claimRefs + "issue-4": "silent",
	}}
	for issue, want := range map[int]bool{1: false, 2: true, 3: false, 4: false, 5: false} {
		if got := c.HeldByOther(issue); got != want {
			t.Errorf("issue %d is another's: %v, want %v", issue, got, want)
		}
	}
}
