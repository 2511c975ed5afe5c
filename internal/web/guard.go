package web

import (
	"crypto/subtle"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
)

// The limits on a client.
const (
	maxHeader     = 16 << 10
	maxBody       = 256 << 10
	maxStreams    = 32
	clientTimeout = 30 * time.Second // for it to send a request, or to take a write
)

// policy lets the page load its own files and call its own API. Trusted Types
// with no policy make the browser refuse any string as markup or script.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

var (
	errHost   = errors.New("ralph does not answer to that host name; use the address that ralph serve printed")
	errOrigin = errors.New("ralph takes no request from another site's page")
	errToken  = errors.New("the token is missing or wrong; send the one that ralph serve printed, " +
		`as "Authorization: Bearer TOKEN"`)
)

// guard keeps out other users of the machine, and other sites in the user's browser.
type guard struct {
	token   string
	exposed bool     // it listens beyond loopback
	names   []string // that a request's Host may have
}

// site checks the host and the origin of every request.
func (g guard) site(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer",
			"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin",
			"Cache-Control": "no-store",
		} {
			w.Header().Set(name, value)
		}
		switch origin := r.Header.Get("Origin"); {
		case !g.answersTo(r.Host):
			fail(w, refusal{http.StatusForbidden, errHost})
		case origin != "" && origin != "http://"+r.Host:
			fail(w, refusal{http.StatusForbidden, errOrigin})
		default:
			r.Body = http.MaxBytesReader(w, r.Body, maxBody)
			next.ServeHTTP(w, r)
		}
	})
}

// answersTo turns away a name that its owner has pointed at this machine. Any
// port will do, since a tunnel may change it.
func (g guard) answersTo(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if address, err := netip.ParseAddr(name); err == nil {
		return g.exposed || address.IsLoopback()
	}
	return slices.ContainsFunc(g.names, func(known string) bool { return strings.EqualFold(known, name) })
}

// api demands the token. It is no cookie, which a browser would also hand to
// every other server on this machine, whatever the port.
func (g guard) api(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(token), []byte(g.token)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			fail(w, refusal{http.StatusUnauthorized, errToken})
			return
		}
		next.ServeHTTP(w, r)
	})
}
