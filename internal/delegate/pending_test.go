package delegate

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

func TestAnAnswerThatStaysMalformedIsReportedWithItsCause(t *testing.T) {
	defer func(was time.Duration) { malformedFor = was }(malformedFor)
	malformedFor = time.Millisecond
	f := Folder{t.TempDir(), "shop"}
	p, err := f.Post(Question{ID: "1"})
	if err == nil {
		err = os.WriteFile(f.abs(f.responseFile("1")), []byte(`{"result": `), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	defer p.Remove()
	answer, err := p.Await(t.Context())
	want := `workspaces/shop/.delegation/response_1.json is malformed: ` +
		`it is not valid JSON (unexpected end of JSON input); write {"result": ...} or {"error": "why"}`
	if err != nil || answer.Error != want {
		t.Errorf("got %q and %v, want %q", answer.Error, err, want)
	}
}

// A write through a link in another folder raises no event in the watched one.
func TestAnAnswerIsNoticedWithoutFileEvents(t *testing.T) {
	f := Folder{t.TempDir(), "shop"}
	p, err := f.Post(Question{ID: "1"})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Remove()
	if err := os.WriteFile(f.abs("draft"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Link(f.abs("draft"), f.abs(f.responseFile("1"))); err != nil {
		t.Fatal(err)
	}
	time.AfterFunc(pollEvery/5, func() { _ = os.WriteFile(f.abs("draft"), []byte(`{"result": "ok"}`), 0o600) })
	if answer, err := p.Await(t.Context()); err != nil || answer.Text() != "ok" {
		t.Errorf("got %+v and %v", answer, err)
	}
}

func TestReadAnswer(t *testing.T) {
	for data, want := range map[string]string{
		`{"result": "a\nb"}`:                   "a\nb|",
		`{"result": [1], "error": null}`:       "[1]|",
		`{"result": null}`:                     "|",
		`{"result": "x", "error": "why"}`:      "|why",
		`{"error": {"code": 7}}`:               `|{"code": 7}`,
		"\xef\xbb\xbf{\"result\": \"ok\"}\r\n": "ok|",
	} {
		answer, err := ReadAnswer(strings.NewReader(data))
		if got := answer.Text() + "|" + answer.Error; err != nil || got != want {
			t.Errorf("%s: got %q and %v, want %q", data, got, err, want)
		}
	}
	for _, data := range []string{
		"", "null", `"done"`, "[]", "{}", `{"error": ""}`, `{"result": 1} x`, strings.Repeat(" ", maxMessage) + "{}",
	} {
		if _, err := ReadAnswer(strings.NewReader(data)); err == nil {
			t.Errorf("%.40q was taken for an answer", data)
		}
	}
}

func TestRequestsArePrivateUnlessTheFolderIsGivenToAGroup(t *testing.T) {
	for before, want := range map[os.FileMode]string{
		0: "700 600", 0o755: "700 600", 0o775: "700 600", os.ModeSetgid | 0o770: "770 640",
	} {
		f := Folder{t.TempDir(), "shop"}
		dir := f.abs(f.Dir())
		if before != 0 {
			if err := errors.Join(os.MkdirAll(dir, 0o700), os.Chmod(dir, before)); err != nil {
				t.Fatal(err)
			}
		}
		p, err := f.Post(Question{ID: "1"})
		if err != nil {
			t.Fatal(err)
		}
		folder, _ := os.Stat(dir)
		request, _ := os.Stat(f.abs(f.requestFile("1")))
		if got := fmt.Sprintf("%o %o", folder.Mode().Perm(), request.Mode().Perm()); got != want {
			t.Errorf("in a folder that was %v: got %s, want %s", before, got, want)
		}
		p.Remove()
	}
}
