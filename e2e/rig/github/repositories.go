package github

import (
	"bytes"
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type repository struct {
	name, owner, dir string
	private          bool
	parent           *repository
	writers          map[string]bool
	protected        []string
	issues           []*issue            // and pull requests
	statuses, checks map[string][]object // by commit
}

func (r *repository) shownTo(user string) bool { return r != nil && (!r.private || r.writers[user]) }

func (r *repository) issue(number int) *issue {
	if number < 1 || number > len(r.issues) {
		return nil
	}
	return r.issues[number-1]
}

func (s *Server) tryGit(dir string, args ...string) (string, error) {
	out, err := s.env.Command(dir, "git", args...).CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (s *Server) git(dir string, args ...string) string {
	out, err := s.tryGit(dir, args...)
	if err != nil {
		s.t.Errorf("the stand-in's git %q: %v: %s", args, err, out)
	}
	return out
}

// tip is empty if there is no such branch.
func (s *Server) tip(r *repository, branch string) string {
	commit, _ := s.tryGit(r.dir, "rev-parse", "--quiet", "--verify", "refs/heads/"+branch)
	return commit
}

func (c *call) addRepository(name string) *repository {
	r := &repository{
		name: c.User + "/" + name, owner: c.User, dir: filepath.Join(c.dir, c.User, name+".git"), private: c.in.Private,
		writers: map[string]bool{c.User: true}, statuses: map[string][]object{}, checks: map[string][]object{},
	}
	c.repos[r.name] = r
	return r
}

func createRepository(c *call) (int, any) {
	r := c.addRepository(c.in.Name)
	c.git(c.dir, "init", "--bare", r.dir)
	return http.StatusCreated, c.showRepository(r)
}

func fork(c *call) (int, any) {
	r := c.addRepository(c.request.PathValue("repo"))
	r.parent = c.repo
	c.git(c.dir, "clone", "--bare", c.repo.dir, r.dir)
	return http.StatusAccepted, c.showRepository(r)
}

func (c *call) showRepository(r *repository) object {
	shown := object{
		"full_name": r.name, "html_url": c.Web + "/" + r.name, "default_branch": "main", "private": r.private,
		"archived": false, "permissions": object{"pull": true, "push": r.writers[c.User], "admin": r.owner == c.User},
	}
	if r.parent != nil {
		shown["parent"] = c.showRepository(r.parent)
	}
	return shown
}

func setCollaborator(c *call) (int, any) {
	c.repo.writers[c.request.PathValue("user")] = c.request.Method == http.MethodPut
	return http.StatusNoContent, nil
}

func permission(c *call) (int, any) {
	who, level := c.request.PathValue("user"), "read"
	switch {
	case !c.repo.writers[c.User]:
		return refuse(http.StatusForbidden, "Must have push access to view collaborator permission.")
	case who == c.repo.owner:
		level = "admin"
	case c.repo.writers[who]:
		level = "write"
	case c.repo.private:
		level = "none"
	}
	for _, token := range c.tokens {
		if token.User == who {
			return http.StatusOK, object{"permission": level, "role_name": level, "user": user(who)}
		}
	}
	return notFound()
}

func branch(c *call) (int, any) {
	name := c.request.PathValue("branch")
	if c.tip(c.repo, name) == "" {
		return refuse(http.StatusNotFound, "Branch not found")
	}
	protected := slices.Contains(c.repo.protected, name)
	return http.StatusOK, object{"name": name, "protected": protected, "protection": object{"enabled": protected}}
}

const protectionHook = `#!/bin/sh
[ "$REMOTE_USER" = "$OWNER" ] && exit
for branch in $PROTECTED; do
	[ "$1" = "refs/heads/$branch" ] && echo "error: GH006: Protected branch update failed for $1." && exit 1
done
exit 0
`

func protect(c *call) (int, any) {
	c.repo.protected = append(c.repo.protected, c.request.PathValue("branch"))
	if err := os.WriteFile(filepath.Join(c.repo.dir, "hooks", "update"), []byte(protectionHook), 0o755); err != nil {
		c.t.Error(err)
	}
	return http.StatusOK, object{}
}

func (s *Server) serveGit(w http.ResponseWriter, r *http.Request) {
	_, password, _ := r.BasicAuth()
	token, pushes := s.tokens[password], strings.HasSuffix(r.URL.RequestURI(), "git-receive-pack")
	s.mu.Lock()
	repo := s.repos[r.PathValue("owner")+"/"+strings.TrimSuffix(r.PathValue("repo"), ".git")]
	allowed := repo.shownTo(token.User) && (!pushes || token.Writes && repo.writers[token.User])
	env := append(s.env.List(), "GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT="+s.dir, "REMOTE_USER="+token.User)
	if allowed {
		env = append(env, "OWNER="+repo.owner, "PROTECTED="+strings.Join(repo.protected, " "))
	}
	s.mu.Unlock()
	body, err := io.ReadAll(r.Body) // CGI takes no chunks
	switch {
	case !allowed && token.User == "":
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		http.Error(w, "Invalid username or token.", http.StatusUnauthorized)
	case !allowed:
		http.Error(w, "Permission denied to "+token.User+".", http.StatusForbidden)
	case err == nil:
		r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
		backend := cgi.Handler{Path: s.env.Command(s.dir, "git").Path, Args: []string{"http-backend"}, Dir: s.dir, Env: env}
		backend.ServeHTTP(w, r)
	}
}

// Dir returns a repository's git directory.
func (s *Server) Dir(repo string) string { return filepath.Join(s.dir, repo+".git") }
