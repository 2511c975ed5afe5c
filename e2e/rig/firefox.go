package rig

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/net/websocket"
)

// Firefox is a tab of a headless Firefox, driven through WebDriver BiDi.
type Firefox struct {
	t      testing.TB
	socket *websocket.Conn
	tab    string
	sent   int
}

// StartFirefox starts it with an empty profile, until the test ends. Call it after Isolate, since it calls home.
func StartFirefox(t testing.TB) *Firefox {
	t.Helper()
	if !isolated {
		t.Fatal("Firefox runs only after Isolate")
	}
	const origin = "http://localhost"
	env := NewEnv(t)
	cmd := env.Command(env["HOME"], Need(t, "firefox-esr"), "--headless", "--profile", tempDir(t),
		"--remote-debugging-port", "0", "--remote-allow-origins", origin)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stderr, err := cmd.StderrPipe()
	check(t, cmp.Or(err, cmd.Start()))
	ended := make(chan struct{})
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		<-ended // all of its processes have the pipe
		_ = cmd.Wait()
	})
	var said, address string
	for lines := bufio.NewScanner(stderr); address == "" && lines.Scan(); said += lines.Text() + "\n" {
		_, address, _ = strings.Cut(lines.Text(), "WebDriver BiDi listening on ")
	}
	go func() {
		_, _ = io.Copy(io.Discard, stderr)
		close(ended)
	}()
	f := &Firefox{t: t}
	if f.socket, err = websocket.Dial(address+"/session", "", origin); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	var tree struct{ Contexts []struct{ Context string } }
	f.call("session.new", object{"capabilities": object{}}, &struct{}{})
	f.call("browsingContext.getTree", object{}, &tree)
	f.tab = tree.Contexts[0].Context
	return f
}

func (f *Firefox) call(method string, params object, result any) {
	f.t.Helper()
	f.sent++
	check(f.t, f.socket.SetDeadline(time.Now().Add(90*time.Second)))
	check(f.t, websocket.JSON.Send(f.socket, object{"id": f.sent, "method": method, "params": params}))
	var answer struct { // no event comes in between, since none is subscribed to
		Error, Message string
		Result         json.RawMessage
	}
	if check(f.t, websocket.JSON.Receive(f.socket, &answer)); answer.Error != "" {
		f.t.Fatalf("%s: %s: %s", method, answer.Error, answer.Message)
	}
	check(f.t, json.Unmarshal(answer.Result, result))
}

// Open loads a page.
func (f *Firefox) Open(url string) {
	f.t.Helper()
	f.call("browsingContext.navigate", object{"context": f.tab, "url": url, "wait": "complete"}, &struct{}{})
}

// Type presses a key for each character.
func (f *Firefox) Type(keys string) {
	f.t.Helper()
	var presses []object
	for _, key := range keys {
		presses = append(presses,
			object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	f.perform("key", presses...)
}

// Click is as a Browser's, for an element that is on the screen.
func (f *Firefox) Click(selector, text string) {
	f.t.Helper()
	f.WaitFor(selector, text)
	var box struct{ X, Y, Width, Height float64 }
	check(f.t, json.Unmarshal([]byte(f.Eval(element(selector, text)+".getBoundingClientRect()")), &box))
	f.perform("pointer", object{"type": "pointerMove", "x": int(box.X + box.Width/2), "y": int(box.Y + box.Height/2)},
		object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
}

func (f *Firefox) perform(device string, actions ...object) {
	f.t.Helper()
	source := object{"type": device, "id": device, "actions": actions}
	f.call("input.performActions", object{"context": f.tab, "actions": []object{source}}, &struct{}{})
}

// WaitFor is as a Browser's.
func (f *Firefox) WaitFor(selector, text string) {
	f.t.Helper()
	shown := "!!" + element(selector, text)
	for deadline := time.Now().Add(90 * time.Second); f.Eval(shown) != "true"; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatalf("waited for %q in %s\nThe page shows: %.4000s", text, selector, f.Eval("document.body.innerText"))
		}
	}
}

// Eval returns the value of a script as JSON.
func (f *Firefox) Eval(script string) string {
	f.t.Helper()
	var answer struct{ Result struct{ Value string } }
	f.call("script.evaluate", object{
		"expression": "JSON.stringify(" + script + ")", "target": object{"context": f.tab}, "awaitPromise": false,
	}, &answer)
	return answer.Result.Value
}
