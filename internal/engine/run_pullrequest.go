package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"ralph/internal/config"
	"ralph/internal/runner"
	"ralph/internal/text"
)

const ghTimeout = time.Minute

// forPullRequest returns the flags of a build that pushes a branch of the plan's
// own. They are stored with the run, so a later approval lands there too.
func (p *Project) forPullRequest(file string, flags Flags) (Flags, error) {
	path, err := p.findPlan(file)
	if err != nil {
		return flags, err
	}
	if flags.Config["branch"] == p.CheckedOut() {
		return flags, fmt.Errorf("--pr needs a branch other than %s, which is checked out; leave out --branch", p.CheckedOut())
	}
	name := unsafeInName().ReplaceAllString(strings.TrimSuffix(path, filepath.Ext(path))+"-"+flags.Tag, "-")
	if name = strings.Trim(name, "-"); name == "" {
		name = p.scopeOf(planKind, path).slug()
	}
	overrides := config.Overrides{"branch": "ralph/" + name}
	maps.Copy(overrides, flags.Config)
	overrides["push"] = true
	flags.Config = overrides
	return flags, nil
}

// preflightPullRequest asks gh what the run's end will, which takes a login and
// a repository that it knows.
func (r *Run) preflightPullRequest(ctx context.Context) error {
	if r.flags.PullRequest == nil {
		return nil
	}
	if _, err := exec.LookPath("gh"); err != nil {
		return errors.New("--pr needs GitHub's gh, which is not on PATH. Install it, and run: gh auth login")
	}
	if _, err := r.findPullRequest(ctx); err != nil {
		return fmt.Errorf("--pr could not open a pull request, as %w\nIf you are not logged in, run: gh auth login", err)
	}
	return nil
}

func (r *Run) findPullRequest(ctx context.Context) (url string, err error) {
	return r.gh(ctx, "", "list", "--head="+r.Branch, "--state=open", "--json=url,isCrossRepository", "--jq=.[] | select(.isCrossRepository | not) | .url")
}

// offerPullRequest opens the pushed branch's pull request, or brings its text up to date.
func (r *Run) offerPullRequest(ctx context.Context, status Status) (url string, err error) {
	title, body := r.flags.PullRequest(status)
	if url, err = r.findPullRequest(ctx); err != nil {
		return "", err
	} else if url != "" {
		_, err = r.gh(ctx, body, "edit", url, "--body-file=-")
		return url, err
	}
	args := []string{"create", "--head=" + r.Branch, "--title=" + title, "--body-file=-"}
	base := "HEAD"
	if home := r.flags.Home; home != "" && home != r.Branch {
		base = "refs/heads/" + home
		if pushed, _ := r.Repo.Resolve("refs/remotes/" + r.Remote + "/" + home); pushed != "" { // else gh picks the default branch
			args = append(args, "--base="+home)
		}
	}
	if tip, _ := r.Repo.Tip(r.Branch); r.flags.Home != r.Branch && r.Repo.Contains(base, tip) {
		r.observer.Notice(r.Branch + " has no commit of its own, so there is no pull request to open")
		return "", nil
	}
	return r.gh(ctx, body, args...)
}

var urlLine = text.Regexp(`(?m)^https?://\S+$`)

// gh runs one of the `gh pr` commands, and returns the address that it prints.
func (r *Run) gh(ctx context.Context, input string, args ...string) (url string, err error) {
	result, err := runner.RunCommand(ctx, runner.Command{
		ID: "gh-" + rand.Text(), Dir: r.Repo.Checkout, Argv: append([]string{"gh", "pr"}, args...), Input: input,
		Env: []string{"GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1"}, Timeout: ghTimeout,
	}, nil)
	switch {
	case err != nil:
		return "", fmt.Errorf("gh pr %s: %w", args[0], err)
	case result.TimedOut:
		return "", fmt.Errorf("gh pr %s took over %s", args[0], ghTimeout)
	case !result.OK():
		return "", fmt.Errorf("gh pr %s failed:\n%s", args[0], text.Tail(strings.TrimSpace(result.Tail), 1500))
	}
	return urlLine().FindString(result.Tail), nil
}
