package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// Browser is a window of a headless Chromium that a test can read, click and type at.
type Browser struct {
	// Timeout bounds each wait.
	Timeout time.Duration

	t   testing.TB
	tab context.Context

	mu      sync.Mutex
	console []string
}

var chromium struct {
	sync.Mutex
	first context.Context // the tab that keeps it alive
}

// sharedChromium starts one browser for all the tests of a process, in a made-up user's
// environment. It can look up no name but localhost, and those in .local, which are loopback too.
func sharedChromium(t testing.TB) context.Context {
	t.Helper()
	requireMain(t)
	program := Need(t, "chromium")
	chromium.Lock()
	defer chromium.Unlock()
	if chromium.first != nil {
		return chromium.first
	}
	home, err := os.MkdirTemp("", "rig")
	check(t, err)
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(program), chromedp.UserDataDir(filepath.Join(home, "profile")),
		chromedp.StartTimeout(2*time.Minute), chromedp.DisableGPU,
		chromedp.NoInheritEnv, chromedp.Env("HOME="+home, "TMPDIR="+home, "PATH=/usr/bin:/bin", "LANG=C.UTF-8"),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP *.local 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"),
		chromedp.Flag("disable-lcd-text", true), chromedp.Flag("font-render-hinting", "none"),
		chromedp.Flag("force-prefers-reduced-motion", true), // with no GPU, a spinner keeps a core busy
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),      // it will not start as root otherwise
	)
	process, kill := chromedp.NewExecAllocator(context.Background(), options...)
	first, _ := chromedp.NewContext(process)
	AtExit(func() {
		_ = chromedp.Cancel(first)
		kill()
		_ = os.RemoveAll(home)
	})
	check(t, chromedp.Do(first))
	chromium.first = first
	return first
}

// StartBrowser opens a window that shares no storage or connection with another test's, and ends with the test.
func StartBrowser(t testing.TB) *Browser {
	t.Helper()
	return openWindow(sharedChromium(t), t, chromedp.WithNewBrowserContext())
}

// NewWindow opens another window of the same user's.
func (b *Browser) NewWindow() *Browser { b.t.Helper(); return openWindow(b.tab, b.t) }

func openWindow(parent context.Context, t testing.TB, options ...chromedp.ContextOption) *Browser {
	t.Helper()
	tab, closeTab := chromedp.NewContext(parent, append(options, chromedp.WithNewWindow(true))...)
	t.Cleanup(closeTab)
	b := &Browser{Timeout: 90 * time.Second, t: t, tab: tab}
	check(t, chromedp.Do(tab))
	_, err := chromedp.Call(tab, emulation.SetFocusEmulationEnabled,
		emulation.SetFocusEmulationEnabledParams{Enabled: true})
	check(t, err)
	messages := chromedp.Console(tab)
	go func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			b.mu.Lock()
			b.console = append(b.console, fmt.Sprintf("%s: %s %s", message.Type, message.Text, message.URL))
			b.mu.Unlock()
		}
	}()
	b.Resize(1280, 800, 1)
	return b
}

// Unnamed returns the roles of the controls that a screen reader could not name.
func (b *Browser) Unnamed() (roles []string) {
	b.t.Helper()
	var tree struct {
		Nodes []struct {
			Ignored    bool
			Role, Name struct{ Value any }
		}
	}
	var raw json.RawMessage
	check(b.t, chromedp.FromContext(b.tab).Target.Call(b.tab, "Accessibility.getFullAXTree", struct{}{}, &raw))
	check(b.t, json.Unmarshal(raw, &tree))
	controls := 0
	for _, node := range tree.Nodes {
		role := fmt.Sprint(node.Role.Value)
		if node.Ignored || !slices.Contains([]string{"button", "link", "textbox", "searchbox", "dialog", "image"}, role) {
			continue
		}
		if controls++; node.Name.Value == nil || node.Name.Value == "" {
			roles = append(roles, role)
		}
	}
	if controls == 0 {
		b.t.Fatal("a screen reader finds no control at all")
	}
	return roles
}

// Open loads a page.
func (b *Browser) Open(url string) { b.t.Helper(); act(b, chromedp.Navigate(url)) }

// Reload loads the page again.
func (b *Browser) Reload() { b.t.Helper(); act(b, chromedp.Reload()) }

// Resize sets the size of the viewport, and the device pixels in each of its own.
func (b *Browser) Resize(width, height int64, scale float64) {
	b.t.Helper()
	act(b, chromedp.EmulateViewport(width, height, chromedp.EmulateScale(scale)))
}

// Prefer sets the system's colour scheme: "light" or "dark".
func (b *Browser) Prefer(scheme string) {
	b.t.Helper()
	_, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	check(b.t, err)
}

// Type presses a key for each character. The package kb of chromedp names the others.
func (b *Browser) Type(keys string, held ...chromedp.Modifier) {
	b.t.Helper()
	// Only after a raw key does the browser drop a character that the page has taken as a command.
	raw := func(event *input.DispatchKeyEventParams) {
		if event.Type == kb.KeyDown {
			event.Type = "rawKeyDown"
		}
	}
	act(b, chromedp.KeyEvent(keys, chromedp.KeyModifiers(held...), raw))
}

// aim returns the middle of an element, and keeps the next click from any other.
const aim = `(e => {
	if (!e || e.disabled) return null;
	e.scrollIntoView({block: "nearest", inline: "nearest"});
	const box = e.getBoundingClientRect(), at = [box.x + box.width / 2, box.y + box.height / 2];
	if (!e.contains(document.elementFromPoint(...at))) return null;
	const watch = event => {
		window.rigMissed = !e.contains(event.target);
		if (window.rigMissed) event.preventDefault(), event.stopImmediatePropagation();
	};
	removeEventListener("click", window.rigWatch, true);
	addEventListener("click", window.rigWatch = watch, {capture: true, once: true});
	window.rigMissed = true;
	return at;
})`

// Click waits for an element that matches a selector and shows some text, and clicks its middle
// with the mouse. A live page may move the element from under the pointer, and then it aims again.
func (b *Browser) Click(selector, text string) {
	b.t.Helper()
	for range 10 {
		var at [2]float64
		b.Until(aim+"("+element(selector, text)+")", &at)
		if act(b, chromedp.MouseClickXY(at[0], at[1])); b.Eval("window.rigMissed") != "true" {
			return
		}
	}
	b.t.Fatalf("ten clicks missed %s with %q", selector, text)
}

// WaitFor waits for an element that matches a selector and shows some text, and
// returns all of its text.
func (b *Browser) WaitFor(selector, text string) (whole string) {
	b.t.Helper()
	b.Until(element(selector, text)+"?.textContent", &whole)
	return whole
}

func element(selector, text string) string {
	args, _ := json.Marshal([]string{selector, text})
	return fmt.Sprintf(`(([selector, text]) => [...document.querySelectorAll(selector)]`+
		`.find(e => e.checkVisibility() && e.textContent.includes(text)))(%s)`, args)
}

// Until waits for a script's value to be other than null, undefined or false,
// and decodes it into result, which may be nil.
func (b *Browser) Until(script string, result any) {
	b.t.Helper()
	for deadline := time.Now().Add(b.Timeout); ; time.Sleep(25 * time.Millisecond) {
		if value := b.Eval(script); value != "null" && value != "false" {
			if result != nil {
				check(b.t, json.Unmarshal([]byte(value), result))
			}
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("waited %v for %s\nThe page shows: %.4000s\nIts console: %q",
				b.Timeout, script, b.Eval("document.body.innerText"), b.Console())
		}
	}
}

// Eval returns the value of a script, or of its promise, as JSON.
func (b *Browser) Eval(script string) string {
	b.t.Helper()
	awaited := "(async () => JSON.stringify(await (" + script + ") ?? null))()"
	return act(b, chromedp.Evaluate[string](awaited, chromedp.EvalAwaitPromise))
}

// Screenshot returns the viewport as a PNG.
func (b *Browser) Screenshot() []byte { b.t.Helper(); return act(b, chromedp.CaptureScreenshot()) }

// Console returns the page's messages so far: its own, uncaught exceptions,
// failed requests and breaches of its security policy.
func (b *Browser) Console() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.console)
}

func act[T any](b *Browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, b.Timeout)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	check(b.t, err)
	return result
}
