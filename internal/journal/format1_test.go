package journal

import (
	"encoding/json"
	"strings"
	"testing"

	"ralph/internal/core"
)

func TestFormat1sJudgesAreReadAsVerdicts(t *testing.T) {
	for _, c := range []struct{ old, want string }{
		{
			`Hooked {"task":"T1","work":{"base":"b","commit":"c"},"ref":"r","message":"m"}`,
			`{"task":"T1","step":"hook","verdict":` +
				`{"decision":"pass","work":{"base":"b","commit":"c"},"ref":"r","message":"m"}}`,
		}, {
			`Hooked {"task":"T1","refusal":{"summary":"lint"}}`,
			`{"task":"T1","step":"hook","verdict":{"decision":"send_back","failure":{"summary":"lint"}}}`,
		}, {
			`Checked {"task":"T1"}`,
			`{"task":"T1","step":"check","verdict":{"decision":"pass"}}`,
		}, {
			`Checked {"task":"T1","failure":{"summary":"red"},"early":true}`,
			`{"task":"T1","step":"check","verdict":{"decision":"send_back","failure":{"summary":"red"}},"early":true}`,
		}, {
			`Reviewed {"task":"T1","agent":"a","work":"c","ending":"finished","text":"VERDICT: PASS","usage":{"input":7}}`,
			`{"task":"T1","step":"review","agent":"a","judged":"c","verdict":` +
				`{"decision":"pass","turn":{"ending":"finished","text":"VERDICT: PASS","usage":{"input":7}}}}`,
		}, {
			`Reviewed {"task":"T1","ending":"finished","text":"No.\nVERDICT: FAIL"}`,
			`{"task":"T1","step":"review","verdict":{"decision":"send_back",` +
				`"failure":{"summary":"the reviewer asks for changes","output":"No."},` +
				`"turn":{"ending":"finished","text":"No.\nVERDICT: FAIL"}}}`,
		}, {
			`Reviewed {"task":"T1","ending":"failed","error":"boom"}`,
			`{"task":"T1","step":"review","verdict":{"decision":"could_not_run",` +
				`"failure":{"summary":"the reviewer failed: boom"},"turn":{"ending":"failed","error":"boom"}}}`,
		}, {
			`Reviewed {"task":"T1","ending":"limited"}`,
			`{"task":"T1","step":"review","verdict":{"decision":"could_not_run","turn":{"ending":"limited"}}}`,
		},
	} {
		name, data, _ := strings.Cut(c.old, " ")
		e, err := decode(name, []byte(data))
		must(t, err)
		if got, _ := json.Marshal(e); core.Name(e) != "Verdict" || string(got) != c.want {
			t.Errorf("%s is read as %s\n%s, want\n%s", c.old, core.Name(e), got, c.want)
		}
	}
}
