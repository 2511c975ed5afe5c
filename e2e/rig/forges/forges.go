package forges

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"ralph/e2e/rig"
	"ralph/e2e/rig/github"
)

// The kinds of forge, as forge.kind names them.
const (
	Gitea  = "gitea"
	GitHub = "github"
)

// The users, by login.
const (
	Owner    = "owner"
	Writer   = "writer"   // has write access
	Outsider = "outsider" // has none
	Bot      = "bot"      // ralph's user, who has write access until Fork
)

var users = []string{Owner, Writer, Outsider, Bot}

// Forge is a public repository of Owner's. It is empty until the first push, and its default branch is main.
// ralph reaches it through the Front. People do not, so they are not counted and meet no fault.
type Forge struct {
	*Front
	Kind   string
	URL    string // the Front's
	Repo   string // OWNER/NAME
	Remote string // for git. ralph tells the rest from it, and so needs no [forge] table.

	ReadOnlyTokens []string       // Bot's, one of each kind that the forge has
	StandIn        *github.Server // nil on Gitea

	t        testing.TB
	web, api string            // behind the Front
	tokens   map[string]string // by user
}

// Each runs a parallel subtest on each kind of forge.
func Each(t *testing.T, test func(t *testing.T, f *Forge)) {
	t.Helper()
	for _, kind := range []string{Gitea, GitHub} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, Start(t, kind))
		})
	}
}

var repositories atomic.Int64

// Start makes a new repository.
func Start(t testing.TB, kind string) *Forge {
	t.Helper()
	name := fmt.Sprint("shop", repositories.Add(1))
	f := &Forge{Kind: kind, Repo: Owner + "/" + name, t: t}
	if kind == Gitea {
		g := sharedGitea(t)
		f.web, f.api, f.tokens, f.ReadOnlyTokens = g.web, g.web+"/api/v1", g.tokens, []string{g.readOnly}
		proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: strings.TrimPrefix(g.web, "http://")})
		proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
		f.Front = &Front{forge: proxy}
		f.URL = serve(t, f.Front)
	} else {
		f.startStandIn()
	}
	f.Remote = f.URL + "/" + f.Repo + ".git"
	check(t, request(http.MethodPost, f.api+"/user/repos", "token "+f.tokens[Owner], object{"name": name}, nil))
	if kind == Gitea { // this hook guards only refs/pull, and is a third of what a push costs
		check(t, os.Remove(filepath.Join(shared.dir, "data/gitea-repositories", f.Repo+".git", "hooks/update")))
	}
	for _, user := range []string{Writer, Bot} {
		f.Call(Owner, "PUT /collaborators/"+user, object{"permission": f.either("write", "push")}, nil)
	}
	return f
}

func (f *Forge) startStandIn() {
	rig.Need(f.t, "gh")
	f.tokens, f.ReadOnlyTokens = map[string]string{}, []string{"made-up-classic", "made-up-fine-grained"}
	tokens := map[string]github.Token{
		f.ReadOnlyTokens[0]: {User: Bot, Scopes: "read:user"}, f.ReadOnlyTokens[1]: {User: Bot},
	}
	for _, user := range users {
		f.tokens[user] = "made-up-token-of-" + user
		tokens[f.tokens[user]] = github.Token{User: user, Scopes: "repo, workflow", Writes: true}
	}
	f.StandIn = github.New(f.t, tokens)
	f.Front = &Front{forge: f.StandIn}
	f.URL, f.web = serve(f.t, f.Front), serve(f.t, f.StandIn)
	f.StandIn.Web, f.api = f.URL, f.web+"/api/v3"
}

func serve(t testing.TB, h http.Handler) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

// Token returns a token that may write.
func (f *Forge) Token(user string) string { return f.tokens[user] }

// LogIn gives ralph and git a token, usually f.Token(Bot). For GitHub it puts the pinned gh on PATH.
func (f *Forge) LogIn(env rig.Env, token string) {
	f.t.Helper()
	host := strings.TrimPrefix(f.URL, "http://")
	check(f.t, os.WriteFile(filepath.Join(env["HOME"], ".git-credentials"),
		[]byte("http://"+Bot+":"+token+"@"+host+"\n"), 0o600))
	env.Run(f.t, env["HOME"], "git", "config", "--global", "credential.helper", "store")
	if f.Kind == Gitea {
		env["GITEA_TOKEN"] = token
		return
	}
	maps.Copy(env, rig.Env{"GH_HOST": host, "GH_ENTERPRISE_TOKEN": token, "GH_TELEMETRY": "false"})
	err := os.Symlink(rig.Need(f.t, "gh"), filepath.Join(filepath.SplitList(env["PATH"])[0], "gh"))
	if !errors.Is(err, fs.ErrExist) {
		check(f.t, err)
	}
}

// Fork takes away Bot's write access, and returns Bot's fork. The repository must have a commit.
func (f *Forge) Fork() *Forge {
	f.t.Helper()
	f.Call(Owner, "DELETE /collaborators/"+Bot, nil, nil)
	f.Call(Bot, "POST /forks", object{}, nil)
	fork := *f
	fork.Repo = Bot + strings.TrimPrefix(f.Repo, Owner)
	fork.Remote = f.URL + "/" + fork.Repo + ".git"
	return &fork
}

type object = map[string]any

// Call sends a user's request, such as "GET /issues/1", to the repository's API. Body and reply may be nil.
func (f *Forge) Call(by, route string, body, reply any) {
	f.t.Helper()
	check(f.t, f.try(by, route, body, reply))
}

func (f *Forge) try(by, route string, body, reply any) error {
	method, path, _ := strings.Cut(route, " ")
	return request(method, f.api+"/repos/"+f.Repo+path, "token "+f.tokens[by], body, reply)
}

func (f *Forge) either(onGitea, onGitHub string) string {
	if f.Kind == Gitea {
		return onGitea
	}
	return onGitHub
}

// upload is a body that is not JSON.
type upload string

func request(method, address, authorization string, body, reply any) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	kind := "application/json"
	if raw, ok := body.(upload); ok || body == nil {
		data, kind = []byte(raw), "text/plain"
	}
	req, err := http.NewRequest(method, address, bytes.NewReader(data))
	if err != nil {
		return err
	}
	req.Header = http.Header{"Authorization": {authorization}, "Content-Type": {kind}}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if data, err = io.ReadAll(resp.Body); resp.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s: %s", method, address, resp.Status, data)
	} else if err != nil || reply == nil {
		return err
	}
	return json.Unmarshal(data, reply)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
