package forge

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph/internal/config"
)

// Options say which forge to open.
type Options struct {
	Config  config.Forge
	Remote  string   // the URL of the git remote
	Environ []string // has GITEA_TOKEN, or PATH and what gh needs
	Clock   Clock    // nil for the system's
}

func (o Options) getenv(name string) string {
	for _, entry := range slices.Backward(o.Environ) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Open returns the remote's repository. It sends no token yet, and no request if the forge's kind is known.
func Open(ctx context.Context, o Options) (Forge, error) {
	at, err := o.Config.Locate(o.Remote)
	if err != nil {
		return nil, err
	}
	web, err := url.Parse(at.URL)
	if err != nil {
		return nil, err
	}
	if at.Kind == "" {
		if at.Kind, err = askKind(ctx, at.URL); err != nil {
			return nil, err
		}
	}
	if o.Clock == nil {
		o.Clock = SystemClock{}
	}
	t := &transport{clock: o.Clock, host: web.Host, sending: make(chan struct{}, 1)}
	c := &connection{transport: t, web: at.URL, client: &http.Client{Transport: t, CheckRedirect: stayOnHost}}
	open := openGitea
	if at.Kind == config.GitHub {
		open = openGitHub
	}
	in, err := open(c, web, o)
	if err != nil {
		return nil, err
	}
	return newClient(c, in, at.Repo), nil
}

// askKind asks a server what it is, without a token.
func askKind(ctx context.Context, web string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	unknown := func(kind error, cause string) *Error {
		return failure(kind, `cannot tell what kind of forge %s is: %s. Set forge.kind to "github" or "gitea" in %s, `+
			"and forge.url if that is not its address", web, cause, config.File)
	}
	down := func(cause string) error {
		e := unknown(ErrOutage, cause)
		e.Wait = 5 * time.Second
		return e
	}
	for _, route := range []string{"/api/v1/version", "/api/v3/meta"} {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, web+route, nil)
		if err != nil {
			return "", err
		}
		req.Close = true
		resp, err := client.Do(req)
		if err != nil {
			return "", down(err.Error())
		}
		body, _ := readEnd(resp.Body) // what is cut short tells nothing
		_ = resp.Body.Close()
		switch {
		case resp.Header.Get("X-Github-Request-Id") != "":
			return config.GitHub, nil
		case gjson.GetBytes(body, "version").Str != "",
			strings.HasPrefix(gjson.GetBytes(body, "message").Str, "Only signed in user"):
			return config.Gitea, nil
		case resp.StatusCode >= http.StatusBadGateway: // a proxy's answer for a server that is down
			return "", down("it answers " + resp.Status)
		}
	}
	return "", unknown(ErrRefused, "it answers as neither GitHub nor Gitea")
}
