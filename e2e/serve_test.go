package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// site is a running ralph serve.
type site struct {
	*process
	page  string // as printed
	host  string // with the port
	token string
}

func (p *project) serve(args ...string) *site {
	p.t.Helper()
	s := &site{process: p.start(append([]string{"serve"}, args...)...)}
	p.await("the dashboard's address", func() (whole bool) {
		s.page, _, whole = strings.Cut(s.stdout.String(), "\n")
		return whole
	})
	address, err := url.Parse(s.page)
	if err != nil {
		p.t.Fatal(err)
	}
	s.host, s.token = address.Host, address.Query().Get("token")
	return s
}

// runsLetGo waits until no process owns a plan, a job or a goal. A run that shows as over may still do so.
func (p *project) runsLetGo() {
	p.t.Helper()
	p.sh(fmt.Sprintf(`for lock in .git/ralph/runs/*.lock; do flock -s -w %.0f "$lock" true; done`, patience.Seconds()))
}

// open sends a request such as "GET /api/status" with the token. Headers such as
// "Origin: null" go on top of that.
func (s *site) open(request, body string, headers ...string) (status int, _ http.Header, _ io.Reader) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	s.t.Cleanup(cancel)
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(ctx, method, "http://"+s.host+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	r.Header.Set("Authorization", "Bearer "+s.token)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
	}
	r.Host = r.Header.Get("Host")
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(r)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = response.Body.Close() })
	return response.StatusCode, response.Header, response.Body
}

// ask requires a request's status, and returns the answer.
func (s *site) ask(want int, request, body string, headers ...string) string {
	s.t.Helper()
	status, _, stream := s.open(request, body, headers...)
	answer, _ := io.ReadAll(stream)
	if status != want {
		s.t.Errorf("%s %.200q: got %d, want %d: %.500s", request, headers, status, want, answer)
	}
	return string(answer)
}

// eventsUntil reads server-sent events through the first that has a phrase. Each
// is returned as "ID DATA"; those with no id are left out.
func (s *site) eventsUntil(stream io.Reader, phrase string) (events []string) {
	s.t.Helper()
	lines, id := bufio.NewReader(stream), ""
	for {
		line, err := lines.ReadString('\n')
		if err != nil {
			s.t.Fatalf("the stream ended before %q: %v\n%.3000q", phrase, err, events)
		}
		field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		if field == "data" && id != "" {
			events = append(events, id+" "+value)
		}
		if id = ""; field == "id" {
			id = value
		}
		if strings.Contains(line, phrase) {
			return events
		}
	}
}

func (s *site) follow(path string, headers ...string) io.Reader {
	s.t.Helper()
	status, header, stream := s.open("GET "+path, "", headers...)
	equal(s.t, path, fmt.Sprint(status, " ", header.Get("Content-Type")), "200 text/event-stream")
	return stream
}

func TestServeIsLocked(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One | gate: manual").configured(noBadFile))
	s, other := p.serve(), p.serve()
	address, port, _ := net.SplitHostPort(s.host)
	equal(t, "the address", address, "127.0.0.1")
	if len(s.token) < 26 || s.token == other.token {
		t.Errorf("the tokens %q and %q are not long and random", s.token, other.token)
	}

	const order = `{"text": "Do it", "mode": "interactive"}`
	for _, request := range []string{
		"GET /api/status", "GET /api/overview", "GET /api/events", "GET /api/runs",
		"GET /api/jobs", "GET /api/tasks/T1", "GET /api/tasks/T1/log", "GET /api/tasks/T1/diff",
		"GET /api/pulse", "GET /api/goal", "GET /api/tasks/T1/steps/1",
		"POST /api/build", "POST /api/goal", "POST /api/goal/build", "POST /api/read",
		"GET /api/runs/1", "GET /api/tasks/T1/steps/1/prompt", "POST /api/tasks/T1/read", "POST /api/tasks/T1/tell",
		"POST /api/mode", "POST /api/stop", "POST /api/jobs", "POST /api/jobs/job-1/cancel",
		"POST /api/tasks/T1/turn", "POST /api/tasks/T1/approve",
	} {
		s.ask(401, request, order, "Authorization: ")
		s.ask(401, request, order, "Authorization: Bearer "+other.token)
		s.ask(401, request+"?token="+s.token, order, "Authorization: ", "Cookie: token="+s.token)
		s.ask(403, request, order, "Host: rebound.example:"+port)
		s.ask(403, request, order, "Host: 192.0.2.1:"+port)
		for _, origin := range []string{"http://elsewhere.example", "null", "http://" + other.host} {
			s.ask(403, request, order, "Origin: "+origin)
		}
	}
	s.ask(403, "GET /", "", "Host: localhost.rebound.example")
	s.ask(413, "POST /api/jobs", `{"text": "`+strings.Repeat("x", 257<<10)+`"}`)
	s.ask(431, "GET /api/status", "", "Padding: "+strings.Repeat("x", 24<<10))
	equal(t, "jobs, turns and mode after all that", s.ask(200, "GET /api/jobs", "")+p.turns()+p.status().Mode, "[]\nauto")

	s.ask(200, "GET /api/status", "", "Host: localhost:9000", "Origin: http://localhost:9000") // as through a tunnel
	status, header, _ := s.open("GET /", "", "Authorization: ")
	equal(t, "the page's status", status, 200)
	contains(t, "its policy", header.Get("Content-Security-Policy"),
		"default-src 'none'", "script-src 'self';", "frame-ancestors 'none'", "require-trusted-types-for 'script'")
	lacks(t, "its policy", header.Get("Content-Security-Policy"), "unsafe", "*")

	for range 32 {
		s.follow("/api/events")
	}
	contains(t, "one stream too many", s.ask(503, "GET /api/events", ""), "32 streams are open")
	p.ralph(2, "serve", "--port", port).says("port " + port + " is taken")
	s.signal(syscall.SIGINT)
	equal(t, "stdout", s.exits(130).stdout.String(), s.page+"\n")
}

func TestServeGoesBeyondLoopbackOnlyWithAWarning(t *testing.T) {
	if !isolated(t) {
		return
	}
	p := newProject(t, files{})
	p.ralph(2, "serve", "--host", "").says("--host is empty")
	s := p.serve("--host", "0.0.0.0")
	p.await("the warning", func() bool { return strings.Contains(words(s.output()), "nothing is encrypted") })
	s.ask(401, "GET /api/jobs", "", "Host: 192.0.2.1", "Authorization: ")
	s.ask(403, "GET /api/jobs", "", "Host: rebound.example")
	contains(t, "a project with no plan", s.ask(200, "GET /api/overview", "", "Host: 192.0.2.1"),
		`"build":null`, "PLAN.md", `"jobs":[]`)
}

func TestTheAPISteersWithNoBuildAndSaysWhyItRefuses(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: By hand | gate: manual", "T2: After").configured(noBadFile))
	s := p.serve()
	for _, refused := range []struct {
		status             int
		request, body, why string
	}{
		{404, "POST /api/tasks/T9/approve", "", "T9"},
		{404, "GET /api/tasks/--output=x/diff", "", "--output=x"},
		{404, "GET /api/tasks/..%2F..%2Fx/log", "", "../../x"},
		{404, "POST /api/tasks/T1/explode", "", "use tell, approve, reject, turn or retry"},
		{404, "POST /api/jobs/job-7/cancel", "", "job-7"},
		{404, "GET /api/tasks/T1/steps/..%2Fx", "", "has no step"},
		{404, "GET /api/tasks/T1/diff?since", "", "no earlier version"},
		{404, "POST /api/goal/build", "", "no goal waits"},
		{409, "POST /api/build", `{"command": "ralph build --push"}`, "has changed since it was shown"},
		{400, "POST /api/goal", ``, "is empty"},
		{404, "GET /api/runs/none", "", "there is no run"},
		{404, "GET /api/nothing", "", "there is no route GET /api/nothing"},
		{404, "GET /api/tasks/T1/approve", "", "there is no route GET"},
		{400, "POST /api/mode", `{"mode": "fast"}`, "interactive or auto"},
		{400, "POST /api/mode", `auto`, "must be a JSON object"},
		{400, "POST /api/tasks/T1/reject", `{"feedback": "Lost"}`, "feedback"},
		{400, "POST /api/tasks/T1/turn", `{"text": " "}`, "is empty"},
		{400, "POST /api/jobs", ``, "is empty"},
		{409, "POST /api/tasks/T2/approve", ``, "T1"},
	} {
		var answer struct{ Error string }
		_ = json.Unmarshal([]byte(s.ask(refused.status, refused.request, refused.body)), &answer)
		contains(t, refused.request, answer.Error, refused.why)
	}

	s.ask(200, "POST /api/tasks/T1/turn", `{"text": "--start $(here)"}`)
	p.await("the turn's work", func() bool { return strings.Contains(p.task("T1").Reason, "waits for your approval") })
	p.buildEnds()
	contains(t, "the prompt", p.prompt("T1.1"), "--start $(here)")
	s.ask(200, "POST /api/tasks/T1/approve", "")
	p.reaches("T1", "done")
	p.buildEnds()
	equal(t, "the status", s.ask(200, "GET /api/status", ""), p.ralph(0, "status", "--json").stdout.String())

	contains(t, "a new job", s.ask(200, "POST /api/jobs", `{"text": "-h"}`), `"id":"job-1"`)
	p.await("the job to land", func() bool { return p.subjects("main") == "Start, By hand, -h" })
	p.await("the job to end", func() bool { return strings.Contains(s.ask(200, "GET /api/jobs", ""), `"running":false`) })
}

func TestTheAPIKeepsAJobApartFromAPlansTaskOfItsName(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One").configured(noBadFile))
	p.agent(`echo "question: Which?" >>"$RALPH_OUTBOX"`)
	p.ralph(3, "do", "A job")
	p.write(planOf("job-1: Planned"))
	s := p.serve()
	contains(t, "the overview", s.ask(200, "GET /api/overview", ""), `"title":"Planned"`, `"name":"job:1"`)
	contains(t, "a note", s.ask(200, "POST /api/tasks/job-1/tell", `{"text": "For the task"}`), `"effect":"noted"`)
	lacks(t, "the job", s.ask(200, "GET /api/tasks/job:1", ""), "Planned", "For the task")
	contains(t, "the job", s.ask(200, "GET /api/tasks/job:1", ""), "A job", "Which?")
	s.ask(200, "POST /api/jobs/job-1/cancel", "")
	task := s.ask(200, "GET /api/tasks/job-1", "")
	contains(t, "the plan's task", task, "Planned", "For the task", `"state":"ready"`)
	lacks(t, "the plan's task", task, "A job", "Which?")
}

func TestAPlanThatCannotBeReadStartsNoOtherPlansBuild(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One").configured(noBadFile))
	p.write(files{"OTHER.md": "- [ ] T1: Another\n"})
	s := p.serve("OTHER.md")
	p.write(files{"OTHER.md": "- [ ] T1: Another\n  - needs: T9\n"})
	contains(t, "the refusal", s.ask(409, "POST /api/build", ""), "T1 needs T9")
	equal(t, "the builds", s.ask(200, "GET /api/runs", ""), "[]\n")
}

func TestEventsResumeWithNoGapEvenFromAnotherServer(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two", "T3: Three").configured(noBadFile))
	p.agent(`hold "$RALPH_TASK"; ` + writeOwnFile)
	s := p.serve()
	stream, build := s.follow("/api/events"), p.start("build")
	p.release("T1")
	seen := s.eventsUntil(stream, `"Landed"`)
	s.signal(syscall.SIGKILL)

	p.release("T2")
	p.held("T3")
	s = p.serve()
	last, _, _ := strings.Cut(seen[len(seen)-1], " ")
	stream = s.follow("/api/events", "Last-Event-ID: "+last)
	p.release("T3")
	seen = append(seen, s.eventsUntil(stream, `"RunEnded"`)...)
	build.exits(0)

	all := strings.Join(seen, "\n")
	equal(t, "the two parts, against the whole", all,
		strings.Join(s.eventsUntil(s.follow("/api/events"), `"RunEnded"`), "\n"))
	equal(t, "landings", strings.Count(all, `"Landed"`), 3)
	for i, event := range seen {
		id, _, _ := strings.Cut(event, " ")
		equal(t, "an event's id", id, strconv.Itoa(i+1))
	}
	contains(t, "a bad id", s.ask(400, "GET /api/events", "", "Last-Event-ID: soon"), "no event's id")
}

func TestAClientThatReadsNothingHoldsUpNobody(t *testing.T) {
	t.Parallel()
	// JSON takes six bytes for each of these, so the log is far more than a socket holds.
	const loud = "T1: Loud | verify: yes '<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<'|head -c 3000000; echo last$((1+1))"
	p := newProject(t, planOf(loud, "T2: Two").configured(noBadFile))
	s := p.serve()
	stalled := s.follow("/api/tasks/T1/log")
	s.follow("/api/events")
	p.ralph(0, "build")
	equal(t, "landings that another client hears of",
		strings.Count(strings.Join(s.eventsUntil(s.follow("/api/events"), `"RunEnded"`), ""), `"Landed"`), 2)

	var late strings.Builder
	s.eventsUntil(io.TeeReader(stalled, &late), "last2")
	if late.Len() < 12<<20 {
		t.Errorf("the client had only %d bytes to read, so the server may never have waited", late.Len())
	}
}
