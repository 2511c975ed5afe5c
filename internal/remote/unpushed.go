package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"ralph/internal/git"
	"ralph/internal/text"
)

// ErrUnpushed means that a push would publish commits that the user has not.
var ErrUnpushed = errors.New("pushing would publish")

// Commit is one that a remote lacks.
type Commit struct {
	ID, Message string
	authored    string // its author's time
}

const commitFormat = "%H%n%at%n%B"

func parseCommit(record string) (c Commit) {
	c.ID, record, _ = strings.Cut(record, "\n")
	c.authored, c.Message, _ = strings.Cut(record, "\n")
	return c
}

// landing names what a commit of ralph's landed, in a way that outlasts an amend or a rebase. Any other has "".
func (c Commit) landing() string {
	if trailer := ralphsTrailer().FindString(c.Message); trailer != "" {
		return c.authored + " " + trailer
	}
	return ""
}

// Outgoing is a commit that is about to be pushed, with its history.
type Outgoing struct {
	Repo   *git.Repo
	Remote string // a name or an address
	Commit string
	Branch string   // where the user might push it themselves
	Known  []string // commits that the remote has had where it is fetched from, beside those of its branches
}

// OfBranch returns a branch as it stands.
func OfBranch(repo *git.Repo, name, branch string) (Outgoing, error) {
	tip, err := repo.Tip(branch)
	if err == nil && tip == "" {
		err = fmt.Errorf("there is no branch %s to push", branch)
	}
	return Outgoing{Repo: repo, Remote: name, Commit: tip, Branch: branch}, err
}

// Preflight refuses a run whose branch, which is made from HEAD if it is new, has commits of the user's to publish.
func Preflight(ctx context.Context, repo *git.Repo, name, branch string) error {
	tip, err := repo.Tip(branch)
	if err != nil {
		return err
	}
	return Outgoing{Repo: repo, Remote: name, Commit: cmp.Or(tip, "HEAD"), Branch: branch}.RefuseUsersCommits(ctx)
}

// RefuseUsersCommits fails if the remote lacks any commit that ralph did not make.
func (o Outgoing) RefuseUsersCommits(ctx context.Context) error {
	reflogs := sync.OnceValue(func() reflogs { return readReflogs(o.Repo) })
	return o.Refuse(ctx, func(c Commit) bool {
		if c.landing() == "" {
			return !strings.HasPrefix(c.Message, "ralph plan: Write ")
		}
		return reflogs().edited[c.landing()] && !reflogs().landed[c.ID]
	})
}

var (
	ralphsTrailer = text.Regexp(`(?m)^Ralph-(Task|Undo): .*`)
	editByHand    = text.Regexp(`^(commit|.*\((fixup|squash)\))[ :]`)
)

// reflogs is what those tell of the commits with ralph's trailers. One that a person has added to still has them.
type reflogs struct {
	landed map[string]bool // by id: ralph put this very commit on a branch
	edited map[string]bool // by landing: a person has added to some version of it
}

func readReflogs(repo *git.Repo) reflogs {
	records, _ := repo.Cmd.Fields("log", "-z", "--walk-reflogs", "--no-show-signature", "--format=%gs%n"+commitFormat,
		"--branches", "HEAD", "--")
	logs := reflogs{landed: map[string]bool{}, edited: map[string]bool{}}
	for _, record := range records {
		action, rest, _ := strings.Cut(record, "\n")
		if c := parseCommit(rest); action == git.LandAction {
			logs.landed[c.ID] = true
		} else if editByHand().MatchString(action) {
			logs.edited[c.landing()] = true
		}
	}
	return logs
}

// Refuse fails if any repository that the push would go to lacks a commit that is private.
func (o Outgoing) Refuse(ctx context.Context, private func(Commit) bool) error {
	all, err := destinations(o.Repo, o.Remote)
	for _, to := range all {
		if err := o.refuseFor(ctx, to, private); err != nil {
			return err
		}
	}
	return err
}

// refuseFor asks a destination only when what is known of it leaves a commit in doubt.
func (o Outgoing) refuseFor(ctx context.Context, to destination, private func(Commit) bool) error {
	if to.elsewhere != "" {
		o.Known = nil
	}
	commits, err := o.lacking(to, o.Known, private)
	if err != nil || len(commits) == 0 {
		return err
	}
	there, unreachable := to.ask(ctx, o.Repo)
	if commits, err = o.lacking(to, slices.Concat(o.Known, there), private); err != nil || len(commits) == 0 {
		return err
	}
	var words strings.Builder
	for _, c := range commits[:min(len(commits), 5)] {
		subject, _, _ := strings.Cut(c.Message, "\n")
		fmt.Fprintf(&words, "  %.7s %s\n", c.ID, text.Line(subject, 60))
	}
	if unreachable != nil {
		fmt.Fprintf(&words, "That goes by the last fetch, as %s cannot be read: %v\n", to, unreachable)
	}
	return fmt.Errorf("%w %s of yours that %s lacks:\n%s"+
		"ralph does not push your unpushed commits. Move them to another branch, or push them yourself:\n%s",
		ErrUnpushed, text.Count(len(commits), "commit"), to, &words,
		text.Quote("git", "push", o.Remote, commits[0].ID[:12]+":"+git.Heads+o.Branch))
}

// lacking lists, newest first, the private commits that a destination did not have, nor the known commits.
func (o Outgoing) lacking(to destination, known []string, private func(Commit) bool) (commits []Commit, err error) {
	var excluded []byte
	for _, id := range known {
		excluded = append(excluded, "^"+id+"\n"...)
	}
	log := []string{
		"log", "-z", "--no-show-signature", "--topo-order", "--format=" + commitFormat,
		o.Commit, "--ignore-missing", "--stdin", "--not",
	}
	records, err := o.Repo.Cmd.WithStdin(excluded).Fields(slices.Concat(log, to.had(), []string{"--"})...)
	for _, record := range records {
		if c := parseCommit(record); private(c) {
			commits = append(commits, c)
		}
	}
	return commits, err
}
