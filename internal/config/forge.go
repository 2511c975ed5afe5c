package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"ralph/internal/text"
)

// The kinds of forge.
const (
	GitHub = "github"
	Gitea  = "gitea" // Forgejo too
)

// Forge is the table [forge].
type Forge struct {
	Kind, URL, Repo string // empty: told from the remote
	Poll, Gather    time.Duration

	unaccepted Ignored // set if the repository's file chose URL, and the user has not accepted that
}

// Locate fills in what a remote's URL tells. Kind stays empty if only the server can say. It fails
// if the repository's file would send the user's token to a host that is not the remote's.
func (f Forge) Locate(remoteURL string) (Forge, error) {
	remote := parseRemote(remoteURL)
	if f.leadsAwayFrom(remote) {
		return f, fmt.Errorf("%s: %s is not on the remote's host, and would be sent your token. "+
			"To accept it, run ralph trust, or set RALPH_FORGE_URL", f.unaccepted.Origin, f.unaccepted.Setting)
	}
	folders := strings.Split(strings.TrimSuffix(strings.Trim(remote.Path, "/"), ".git"), "/")
	above := max(len(folders)-2, 0)
	if repo := strings.Join(folders[above:], "/"); isRepo(repo) {
		f.Repo = cmp.Or(f.Repo, repo)
	}
	switch {
	case f.URL != "" || remote.Host == "":
	case isWeb(remote):
		web := url.URL{Scheme: remote.Scheme, Host: remote.Host, Path: strings.Join(folders[:above], "/")}
		f.URL = web.String()
	default: // the port of ssh is not that of the web
		f.URL = "https://" + strings.TrimSuffix(remote.Host, ":"+remote.Port())
	}
	if f.URL == "" || f.Repo == "" {
		return f, fmt.Errorf("cannot tell the forge from the remote's URL. Set forge.url to its web address, "+
			"and forge.repo to OWNER/NAME, in %s", File)
	}
	web, err := url.Parse(f.URL)
	if err != nil {
		return f, fmt.Errorf("the remote's host gives no web address. Set forge.url in %s", File)
	}
	known := knownKind(web.Hostname())
	f.Kind = cmp.Or(f.Kind, known)
	if known != "" && f.Kind != known {
		return f, fmt.Errorf("forge.kind is %q, which %s is not. Remove that key", f.Kind, web.Host)
	}
	if strings.HasSuffix("."+web.Hostname(), ".github.com") { // such as ssh.github.com
		f.URL = "https://github.com"
	}
	return f, nil
}

func knownKind(host string) string {
	switch {
	case strings.HasSuffix("."+host, ".github.com"), strings.HasSuffix(host, ".ghe.com"):
		return GitHub
	case host == "codeberg.org", host == "gitea.com":
		return Gitea
	}
	return ""
}

// CheckForgeURL lists forge.url as ignored where Locate would refuse it, so that the user can accept it.
func (c *Config) CheckForgeURL(remoteURL func() string) {
	if c.Forge.unaccepted != (Ignored{}) && c.Forge.leadsAwayFrom(parseRemote(remoteURL())) {
		c.Ignored = append(c.Ignored, c.Forge.unaccepted)
	}
}

func (f Forge) leadsAwayFrom(remote *url.URL) bool {
	web, err := url.Parse(f.URL)
	switch {
	case f.unaccepted == Ignored{}, f.URL == "https://github.com": // gh has a token of its own for that
		return false
	case err != nil:
		return true
	case isLoopback(web) && (!isWeb(remote) || isLoopback(remote)):
		return false
	}
	return web.Hostname() != remote.Hostname() || remote.Scheme == "https" && web.Scheme != "https"
}

// unacceptedForgeURL returns the setting of forge.url that wins, if that is the repository's own choice.
func (from sources) unacceptedForgeURL() Ignored {
	for _, s := range from.repo {
		if s.key() == "forge.url" && from.isReposChoice(s) {
			return Ignored{s.origin, s.written()}
		}
	}
	return Ignored{}
}

var scpLike = text.Regexp(`^(?:[^/@]+@)?(\[[^/\]]+\]|[^/:]+):(.*)$`)

// parseRemote reads a URL as git does. A local path has no host.
func parseRemote(remote string) *url.URL {
	if strings.Contains(remote, "://") {
		u, err := url.Parse(remote)
		if err != nil {
			return &url.URL{Scheme: "https"}
		}
		return &url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host), Path: u.Path}
	}
	if match := scpLike().FindStringSubmatch(remote); match != nil {
		return &url.URL{Scheme: "ssh", Host: strings.ToLower(match[1]), Path: match[2]}
	}
	return &url.URL{Path: remote}
}

// SameRepository reports whether two remotes' URLs differ at most in the way in: by ssh or by the web, and as whom.
func SameRepository(first, second string) bool {
	a, b := parseRemote(first), parseRemote(second)
	path := func(u *url.URL) string { return strings.TrimSuffix(strings.Trim(u.Path, "/"), ".git") }
	sameServer := a.Host != "" && a.Hostname() == b.Hostname() && (a.Port() == b.Port() || isWeb(a) != isWeb(b))
	return first == second || sameServer && path(a) == path(b)
}

func isWeb(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

func isLoopback(u *url.URL) bool {
	ip, err := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || err == nil && ip.IsLoopback()
}

var repoName = text.Regexp(`^\w[\w.-]*/[\w.-]*[\w-][\w.-]*$`)

func isRepo(s string) bool { return repoName().MatchString(s) }

func forgeKind(value any) (string, error) {
	switch s, err := str(value); {
	case err == nil && s == "":
		return "", nil
	case strings.EqualFold(s, "forgejo"):
		return Gitea, nil
	}
	return oneOf(GitHub, Gitea)(value)
}

func forgeRepo(value any) (string, error) {
	s, err := str(value)
	if s != "" && !isRepo(s) {
		return "", mustBe(`OWNER/NAME, such as "acme/shop"`, value)
	}
	return s, err
}

func webAddress(value any) (string, error) {
	s, err := str(value)
	if s == "" {
		return "", err
	}
	if strings.Contains(s, "@") { // not shown, as it may hold a password
		return "", errors.New("must have no user or password: the token goes in GITEA_TOKEN, or comes from gh")
	}
	u, err := url.Parse(s)
	if err != nil || !isWeb(u) || u.Hostname() == "" || strings.ContainsAny(s, "?#") {
		return "", mustBe(`a web address, such as "https://git.example.com"`, value)
	}
	u.Host = strings.ToLower(u.Host)
	return strings.TrimRight(u.String(), "/"), nil
}
