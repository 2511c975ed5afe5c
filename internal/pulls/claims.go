package pulls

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
)

// Each ralph has a commit of its own, which holds nothing but a name. It takes an issue by pointing a ref on the
// remote at that commit, which git does only if the ref is as it was last seen. It shows that it is alive with
// one more ref, whose name has the time. So one listing tells who has what, and nothing needs fetching.
const (
	claimRefs = "refs/ralph/claims/"
	aliveRefs = claimRefs + "alive-"

	renewal = 10 * time.Minute
	lease   = time.Hour // after its last renewal, another ralph may take over
)

type claims struct {
	site    *Site
	own     string
	listed  map[string]string // nil if it is to be read again
	renewed time.Time
}

// commitOf makes the commit of this clone and a label, which is the same after a restart.
func (c *claims) commitOf(label string) (string, error) {
	env := c.site.env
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

func (c *claims) list(ctx context.Context) error {
	if c.listed != nil {
		return nil
	}
	listed, err := c.site.push.List(ctx, claimRefs)
	if err == nil {
		c.listed = listed
	}
	return err
}

// lapsed is false of a ref that shows no time.
func lapsed(ref string) bool {
	rest, found := strings.CutPrefix(ref, aliveRefs)
	digits, _, _ := strings.Cut(rest, "-")
	seconds, _ := strconv.ParseInt(digits, 10, 64)
	return found && time.Since(time.Unix(seconds, 0)) > lease
}

// renew shows that this ralph is alive, if that is due, and clears away the older signs.
func (c *claims) renew(ctx context.Context) error {
	now := time.Now().Round(0) // the time for which the machine slept counts
	if now.Sub(c.renewed) < renewal {
		return nil
	}
	c.listed = nil
	own, err := c.commitOf(c.site.env.Flags.Label) // git may have pruned it
	if err != nil {
		return err
	}
	c.own = own
	sign := fmt.Sprintf("%s%d-%.12s", aliveRefs, now.Unix(), c.own)
	if err := c.site.push.Put(ctx, sign, c.own); err != nil {
		return err
	}
	if err := c.list(ctx); err != nil {
		return err
	}
	var old []string
	for ref, commit := range c.listed {
		if strings.HasPrefix(ref, aliveRefs) && ref != sign && (commit == c.own || lapsed(ref)) {
			old = append(old, ref)
		}
	}
	c.renewed = now
	_ = c.site.push.Delete(ctx, old) // another ralph may have been quicker
	return nil
}

// heldByOther goes by the last listing.
func (c *claims) heldByOther(issue int) bool {
	holder := c.listed[claimRefs+project.IssueID(issue)]
	for ref, commit := range c.listed {
		if commit == holder && holder != c.own && strings.HasPrefix(ref, aliveRefs) && !lapsed(ref) {
			return true
		}
	}
	return false
}

// wasOurs reports whether an issue's claim is that of this clone's build of the label that it had before.
func (c *claims) wasOurs(issue project.Issue) bool {
	if issue.Former == "" {
		return false
	}
	former, err := c.commitOf(issue.Former)
	return err == nil && former == c.listed[claimRefs+project.IssueID(issue.Number)]
}

// take reports whether an issue is this ralph's from now on.
func (c *claims) take(ctx context.Context, known project.Issue) (bool, error) {
	issue := known.Number
	if err := c.renew(ctx); err != nil {
		return false, err
	}
	if err := c.list(ctx); err != nil {
		return false, err
	}
	ref := claimRefs + project.IssueID(issue)
	if c.listed[ref] == c.own || c.heldByOther(issue) && !c.wasOurs(known) {
		return c.listed[ref] == c.own, nil
	}
	if err := c.site.push.Swap(ctx, ref, c.listed[ref], c.own); err != nil {
		c.listed = nil
		if unread := c.list(ctx); unread != nil || !c.heldByOther(issue) {
			return false, errors.Join(err, unread)
		}
		return false, nil
	}
	c.listed[ref] = c.own
	return true, nil
}

// release follows a take.
func (c *claims) release(ctx context.Context, issue int) error {
	ref := claimRefs + project.IssueID(issue)
	c.listed = nil
	return c.site.push.Swap(ctx, ref, c.own, "")
}
