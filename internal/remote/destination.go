package remote

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"ralph/internal/config"
	"ralph/internal/git"
)

// A destination is a repository that a push to a remote goes to. With pushurl, pushInsteadOf or
// a second url, that need not be the one which is fetched from, and of which the tracking branches tell.
type destination struct {
	remote    string
	elsewhere string // its address, if it is not the one that is fetched from
}

// alias stands for an address where git wants a name.
const alias = "ralph-address"

// destinations asks git where a push to a name or an address goes.
func destinations(repo *git.Repo, name string) (all []destination, err error) {
	listing, err := repo.Cmd.WithConfig("remote."+alias+".url="+name).Line("remote", "--verbose")
	listed := name
	if !strings.Contains("\n"+listing, "\n"+name+"\t") {
		listed = alias
	}
	var fetched string
	for line := range strings.SplitSeq(listing, "\n") {
		line, ours := strings.CutPrefix(line, listed+"\t")
		switch address, pushes := strings.CutSuffix(line, " (push)"); {
		case !ours:
		case !pushes:
			fetched, _, _ = strings.Cut(line, " (fetch)")
		case config.SameRepository(address, fetched):
			all = append(all, destination{remote: name})
		default:
			all = append(all, destination{name, address})
		}
	}
	if err == nil && all == nil {
		err = fmt.Errorf("git does not say where a push to %s goes; see: git remote --verbose", name)
	}
	return all, err
}

// PushesElsewhere reports whether a push also goes, or only goes, to a repository that is not fetched from.
func (r *Remote) PushesElsewhere() (bool, error) {
	all, err := destinations(r.repo, r.Name)
	return slices.ContainsFunc(all, func(d destination) bool { return d.elsewhere != "" }), err
}

// String leaves out the address, which may hold a password.
func (d destination) String() string {
	if d.elsewhere != "" {
		return "a push address of " + d.remote
	}
	return d.remote
}

// tracking starts the refs that stand for the branches of one that is elsewhere.
func (d destination) tracking() string {
	return fmt.Sprintf("%spush-%.8x/", fetchedRefs, sha256.Sum256([]byte(d.elsewhere)))
}

// had returns git's arguments for the commits that it had when it was last asked.
func (d destination) had() []string {
	if d.elsewhere != "" {
		return []string{"--glob=" + d.tracking() + "*"}
	}
	return []string{"--remotes=" + d.remote + "/*", "--glob=" + Published(d.remote) + "*"}
}

// ask returns commits that it has now, beside those of had. One that is elsewhere
// is fetched from, since nothing else would ever bring its commits to this clone.
func (d destination) ask(ctx context.Context, repo *git.Repo) (commits []string, err error) {
	if d.elsewhere != "" {
		// Git rewrites an address only once, so this way no insteadOf leads back to the fetch side.
		cmd := repo.Cmd.WithEnv(setting("url."+d.elsewhere+".insteadOf", alias)...)
		_, err := transfer(ctx, cmd, slices.Concat(quietFetch,
			[]string{"--prune", "--no-prune-tags", "--", alias, "+" + git.Heads + "*:" + d.tracking() + "*"})...)
		return nil, err
	}
	listing, err := transfer(ctx, repo.Cmd, "ls-remote", "--refs", "--", d.remote)
	for line := range strings.Lines(listing) {
		if id, ref, _ := strings.Cut(line, "\t"); !strings.HasPrefix(ref, "refs/ralph/") {
			commits = append(commits, id)
		}
	}
	return commits, err
}

// setting returns variables that add to git's config. In an argument, a key could not hold the "=" of a password.
func setting(key, value string) []string {
	n, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // the user's own stay
	return []string{
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", n+1),
		fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, value),
	}
}
