package pulls

import (
	"testing"

	"ralph/internal/project"
)

func TestRunsTogetherKeepToTheCapOnCost(t *testing.T) {
	env := &project.Env{}
	env.Config.MaxCost, env.Config.MaxParallelTurns = 10, 3
	d := (&Site{env: env}).Issues()
	for number := range 5 {
		d.issues[number] = &issue{Request: &Request{}, wants: true}
	}
	d.Spent.Usage.Cost = new(4.0)
	for number := range 3 {
		share, affords := d.share()
		if share.Cost != 2 || !affords {
			t.Fatalf("run %d gets %v, %v; want $2", number, share, affords)
		}
		d.issues[number].running = &child{share: share}
		d.running++
	}
	if share, affords := d.share(); affords {
		t.Errorf("a fourth run gets %v", share)
	}
}
