package publish

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"ralph/internal/git"
	"ralph/internal/mask"
	"ralph/internal/project"
	"ralph/internal/runner"
	"ralph/internal/text"
)

const ghTimeout = time.Minute

// PullRequest is that of a run's branch.
type PullRequest struct{ Env *project.Env }

// Preflight asks gh what Offer will, which takes a login and a repository that it knows.
func (pr PullRequest) Preflight(ctx context.Context) error {
	if _, err := exec.LookPath("gh"); err != nil {
		return errors.New("--pr needs GitHub's gh, which is not on PATH. Install it, and run: gh auth login")
	}
	if _, err := pr.find(ctx); err != nil {
		return fmt.Errorf("--pr could not open a pull request, as %w\nIf you are not logged in, run: gh auth login", err)
	}
	return nil
}

func (pr PullRequest) find(ctx context.Context) (url string, err error) {
	return pr.gh(ctx, "", "list", "--head="+pr.Env.Branch, "--state=open", "--json=url,isCrossRepository",
		"--jq=.[] | select(.isCrossRepository | not) | .url")
}

// Offer opens the pull request of a branch that has been pushed to a remote, or brings its text up to date.
func (pr PullRequest) Offer(ctx context.Context, remoteName, title, body string) (url string, err error) {
	repo, branch, home := pr.Env.Repo, pr.Env.Branch, pr.Env.Flags.Home
	if url, err = pr.find(ctx); err != nil {
		return "", err
	} else if url != "" {
		_, err = pr.gh(ctx, body, "edit", url, "--body-file=-")
		return url, err
	}
	args, base := []string{"create", "--head=" + branch, "--title=" + title, "--body-file=-"}, "HEAD"
	if home != "" && home != branch {
		base = git.Heads + home
		if pushed, _ := repo.Resolve("refs/remotes/" + remoteName + "/" + home); pushed != "" {
			args = append(args, "--base="+home) // or else gh picks the default branch
		}
	}
	if tip, _ := repo.Tip(branch); home != branch && repo.Contains(base, tip) {
		pr.Env.Notice(branch + " has no commit of its own, so there is no pull request to open")
		return "", nil
	}
	return pr.gh(ctx, body, args...)
}

var urlLine = text.Regexp(`(?m)^https?://\S+$`)

// gh runs one of the `gh pr` commands, and returns the address that it prints.
func (pr PullRequest) gh(ctx context.Context, input string, args ...string) (url string, err error) {
	result, err := runner.RunCommand(ctx, runner.Command{
		ID: "gh-" + rand.Text(), Dir: pr.Env.Repo.Checkout, Argv: append([]string{"gh", "pr"}, args...),
		Input: mask.Text(input), Parsed: true,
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
