package plan_test

import (
	"strings"
	"testing"

	"ralph/internal/plan"
)

func TestSplit(t *testing.T) {
	const parts = "- [ ] T1.1: A\n- [ ] T1.2: B\n  - needs: T1.1\n"
	for name, c := range map[string]struct{ before, id, want string }{
		"with no last line end": {"- [ ] T1: Big", "T1", parts + "- [ ] T1: Big\n  - needs: T1.2"},
		"a description and a check": {
			"- [ ] T1: Big\r\n  Do it all.\r\n  - verify: `make`\r\n- [ ] T2: Next\r\n", "T1",
			strings.ReplaceAll(parts+"- [ ] T1: Big\n  Do it all.\n  - verify: `make`\n  - needs: T1.2\n- [ ] T2: Next\n",
				"\n", "\r\n"),
		},
		"needs and a gate": {
			"* [ ] T1: Big\n  * needs: none\n  * gate: approval\n", "T1",
			"* [ ] T1.1: A\n  * needs: none\n  * gate: approval\n* [ ] T1.2: B\n  * needs: T1.1\n  * gate: approval\n" +
				"* [ ] T1: Big\n  * needs: T1.2\n  * gate: approval\n",
		},
		"no id": {
			"- [ ] big\n", "big", "- [ ] big.1: A\n- [ ] big.2: B\n  - needs: big.1\n- [ ] big\n  - needs: big.2\n",
		},
		"again":     {parts + "- [ ] T1: Big\n", "T1", "it has been split already"},
		"too deep":  {"- [ ] T1.1.1: C\n" + parts + "- [ ] T1: Big\n", "T1.1.1", "parts go at most 2 deep"},
		"closed":    {"- [x] T1: Big\n", "T1", "it has changed in the plan"},
		"read-only": {"- [ ] T1: Big\n  - access: read\n", "T1", "it is read-only"},
	} {
		p, err := plan.Parse("PLAN.md", []byte(c.before), plan.Options{})
		if err != nil {
			t.Fatal(err)
		}
		whole, _ := p.Find(c.id)
		got, _, err := plan.Split("PLAN.md", []byte(c.before), plan.Options{}, *whole, []string{"A", "B"})
		if err != nil {
			got = []byte(err.Error())
		}
		if string(got) != c.want {
			t.Errorf("%s: got\n%q, want\n%q", name, got, c.want)
		}
	}
}
