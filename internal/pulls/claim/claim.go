// Package claim lets several ralphs share a label, so that no two take one issue.
//
// Each ralph has a commit of its own, which holds nothing but a name. It takes an issue by pointing a ref on the
// remote at that commit, which git does only if the ref is as it was last seen. It shows that it is alive with
// one more ref, whose name has the time. So one listing tells who has what, and nothing needs fetching.
package claim

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"ralph/internal/project"
	"ralph/internal/remote"
)

const (
	claimRefs = "refs/ralph/claims/"
	aliveRefs = claimRefs + "alive-"

	renewal = 10 * time.Minute
	lease   = time.Hour // after its last renewal, another ralph may take over
)

func claimRef(issue int) string { return claimRefs + project.IssueID(issue) }

// Claims are those on one remote, as one ralph sees them.
type Claims struct {
	env     *project.Env
	remote  *remote.Remote
	own     string            // this ralph's commit
	listed  map[string]string // nil if it is to be read again
	renewed time.Time
}

// On returns the claims on a remote, for the build of the flags' label.
func On(env *project.Env, to *remote.Remote) *Claims { return &Claims{env: env, remote: to} }

// commitOf makes the commit of this clone and a label, which is the same after a restart.
func (c *Claims) commitOf(label string) (string, error) {
	env := c.env
	file := filepath.Join(env.Pulls.Dir, "name-"+env.ScopeOf(project.IssuesKind, project.IssuesName(label)).Slug())
	name, _ := os.ReadFile(file) // there is none before the first run
	if len(name) == 0 {
		name = []byte(rand.Text())
		if err := cmp.Or(os.MkdirAll(env.Pulls.Dir, 0o700), os.WriteFile(file, name, 0o600)); err != nil {
			return "", err
		}
	}
	// A copy of the clone has the file too, but another path.
	blob, err := env.Repo.WriteBlob(fmt.Appendf(nil, "%x\n", sha256.Sum256(append(name, env.Repo.Common...))))
	if err != nil {
		return "", err
	}
	tree, err := env.Repo.Cmd.WithStdin([]byte("100644 blob " + blob + "\tname\n")).Line("mktree")
	if err != nil {
		return "", err
	}
	return env.Repo.Orphan(tree)
}

// List reads the claims, unless it has since the last KeepAlive.
func (c *Claims) List(ctx context.Context) error {
	if c.listed != nil {
		return nil
	}
	listed, err := c.remote.List(ctx, claimRefs)
	if err == nil {
		c.listed = listed
	}
	return err
}

// lapsed reports whether a ref shows a time, and the lease from then is over.
func lapsed(ref string) bool {
	rest, found := strings.CutPrefix(ref, aliveRefs)
	digits, _, _ := strings.Cut(rest, "-")
	seconds, _ := strconv.ParseInt(digits, 10, 64)
	return found && time.Since(time.Unix(seconds, 0)) > lease
}

// KeepAlive starts a poll. A ralph that has taken no issue yet leaves no ref on the remote.
func (c *Claims) KeepAlive(ctx context.Context) error {
	c.listed = nil
	if c.renewed.IsZero() {
		return nil
	}
	return c.renew(ctx)
}

// renew shows that this ralph is alive, if that is due, and deletes the older refs that did.
func (c *Claims) renew(ctx context.Context) error {
	now := time.Now().Round(0) // the time for which the machine slept counts
	if now.Sub(c.renewed) < renewal {
		return nil
	}
	c.listed = nil
	own, err := c.commitOf(c.env.Flags.Label) // git may have pruned it
	if err != nil {
		return err
	}
	c.own = own
	alive := fmt.Sprintf("%s%d-%.12s", aliveRefs, now.Unix(), c.own)
	if err := c.remote.Put(ctx, alive, c.own); err != nil {
		return err
	}
	if err := c.List(ctx); err != nil {
		return err
	}
	var old []string
	for ref, commit := range c.listed {
		if strings.HasPrefix(ref, aliveRefs) && ref != alive && (commit == c.own || lapsed(ref)) {
			old = append(old, ref)
		}
	}
	c.renewed = now
	_ = c.remote.Delete(ctx, old) // another ralph may have been quicker
	return nil
}

// HeldByOther reports whether a live ralph other than this one has an issue, as of the last listing.
func (c *Claims) HeldByOther(issue int) bool {
	holder := c.listed[claimRef(issue)]
	for ref, commit := range c.listed {
		if commit == holder && holder != c.own && strings.HasPrefix(ref, aliveRefs) && !lapsed(ref) {
			return true
		}
	}
	return false
}

// wasOurs reports whether an issue's claim is that of this clone's build of the label that it had before.
func (c *Claims) wasOurs(issue project.Issue) bool {
	if issue.Former == "" {
		return false
	}
	former, err := c.commitOf(issue.Former)
	return err == nil && former == c.listed[claimRef(issue.Number)]
}

// Take reports whether an issue is this ralph's from now on.
func (c *Claims) Take(ctx context.Context, known project.Issue) (bool, error) {
	issue := known.Number
	if err := c.renew(ctx); err != nil {
		return false, err
	}
	if err := c.List(ctx); err != nil {
		return false, err
	}
	ref := claimRef(issue)
	if c.listed[ref] == c.own {
		return true, nil
	}
	if c.HeldByOther(issue) && !c.wasOurs(known) {
		return false, nil
	}
	if err := c.remote.Swap(ctx, ref, c.listed[ref], c.own); err != nil {
		c.listed = nil
		if unread := c.List(ctx); unread != nil || !c.HeldByOther(issue) {
			return false, errors.Join(err, unread)
		}
		return false, nil // another ralph was quicker
	}
	c.listed[ref] = c.own
	return true, nil
}

// Release gives up an issue that Take has given.
func (c *Claims) Release(ctx context.Context, issue int) error {
	c.listed = nil
	return c.remote.Swap(ctx, claimRef(issue), c.own, "")
}
