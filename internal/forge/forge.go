// Package forge reads and writes issues, pull requests and CI results, on GitHub and on Gitea or Forgejo.
package forge

import (
	"context"
	"time"
)

// Forge is one repository on a forge, and is safe for concurrent use.
//
// No method waits out a fault or repeats a request: see Persist. Every write looks first for what an earlier
// try left, by a key that is hidden in the post, so any call may be repeated. Titles and bodies that come
// back have been through markdown.Visible. Those that go out are masked and cut to size, but an agent's
// words in a body need markdown.Inert or InertCode first.
type Forge interface {
	// In returns another repository, such as a fork's parent, under the same login and limits.
	In(repo string) Forge
	// Pause returns the wait before the next poll: the given one, unless the forge asks for more.
	Pause(poll time.Duration) time.Duration

	// Me returns the login of the token's user.
	Me(ctx context.Context) (string, error)
	Repository(ctx context.Context) (Repository, error)
	// Check fails with ErrAccess if the token cannot open pull requests here, or serve the further uses.
	Check(ctx context.Context, uses Uses) error
	// Protected reports whether a rule stops pushes to a branch. Gitea tells only of a branch that exists.
	Protected(ctx context.Context, branch string) (bool, error)
	// CanWrite reports whether a user has write access. It fails with ErrAccess if the token may not know.
	CanWrite(ctx context.Context, user string) (bool, error)

	// Issues returns the open issues with a label, oldest first. A list that changes while its pages are read
	// can miss one, so ask Issue before acting on an absence.
	Issues(ctx context.Context, label string) ([]Issue, error)
	Issue(ctx context.Context, number int) (Issue, error)
	// Changed returns, by number, when each issue and pull request last changed, if that was at or after a time.
	Changed(ctx context.Context, since time.Time) (map[int]time.Time, error)
	// Labelling fails with ErrNotFound if the issue does not have the label.
	Labelling(ctx context.Context, number int, label string) (Labelling, error)

	// Comments returns the conversation of an issue or a pull request, oldest first.
	Comments(ctx context.Context, number int) ([]Comment, error)
	// ReviewComments returns all three kinds of comment on a pull request, oldest first.
	ReviewComments(ctx context.Context, number int) ([]Comment, error)
	// PutComment makes our comment with that key say this, and creates it if there is none.
	PutComment(ctx context.Context, number int, key, body string) (Comment, error)
	// Reply answers one of ReviewComments, unless it is Answered by now.
	Reply(ctx context.Context, number int, to Comment, body string) error

	// FindPullRequest returns a branch's open pull request, or else its latest, or ErrNotFound.
	FindPullRequest(ctx context.Context, head Head, base string) (PullRequest, error)
	PullRequest(ctx context.Context, number int) (PullRequest, error)
	// PutPullRequest opens a pull request, or updates the title, body and draft of our open one. It returns
	// unchanged an open one that is not ours, and a closed or merged one that has the same key.
	PutPullRequest(ctx context.Context, p Proposal) (PullRequest, error)

	// Results returns the latest result of each CI job for a commit.
	Results(ctx context.Context, commit string) ([]Result, error)
	// Log returns the end of a job's log, or its summary where neither the forge nor its host has one for us.
	Log(ctx context.Context, r Result) (string, error)
}

// Uses are what a run does beyond opening a pull request.
type Uses struct {
	Orders bool // asks who has write access
	Issues bool // comments on issues
}

// Repository is what a run must know before its first turn.
type Repository struct {
	Name          string // OWNER/NAME
	URL           string
	DefaultBranch string
	Parent        string // what it is a fork of, if anything
	CanPush       bool
	NoWorkflows   bool // the token is known to lack the scope that a push to .github/workflows needs
}

// Issue is an issue, and never a pull request.
type Issue struct {
	Number      int
	URL         string
	Author      string
	Title, Body string
	Open        bool
	Labels      []string
	Blockers    []Blocker // only those that are open
	Updated     time.Time // a comment moves it too

	node         string // GitHub's id in GraphQL
	dependencies int    // how many the forge has; -1 if its lists do not say
	pullRequest  bool
}

// Blocker is an issue or a pull request that must be closed first.
type Blocker struct {
	Repo   string // empty for the issue's own
	Number int
}

// Labelling is the last time that an issue was given a label.
type Labelling struct {
	Issue Issue // read before the edits, so it has no text that they miss; without its blockers
	By    string
	At    time.Time
	Edits []Edit // of the title or the text, since then. An edit of the text in the same second counts.
	// Reopened is the last reopening since then, if any.
	Reopened *Edit
}

// Edit is a change to an issue's title or text.
type Edit struct {
	By string
	At time.Time
	// Assumed means that the issue changed somehow, and the forge hides whether its text did, as Gitea does in
	// a private repository. By is then the author, the only one without write access who could have edited it.
	Assumed bool
}

// CommentKind is where a comment was made.
type CommentKind string

// The kinds of comment.
const (
	OnConversation CommentKind = "comment"
	OnReview       CommentKind = "review" // a review's body
	OnLine         CommentKind = "line"
)

// Comment is a comment of any kind.
type Comment struct {
	ID      string // unique among all kinds, and fit to store
	Kind    CommentKind
	URL     string
	Author  string
	Body    string
	Created time.Time
	Edited  time.Time // zero if it never was
	Editor  string    // the last; empty if the forge does not say

	// Key is set only on what ralph posted as our user. A person who shares that login posts without one.
	Key      string
	Answered bool // by Reply
	Approves bool // it is the body of an approval

	File     string
	Line     int
	Thread   string // the same for all the comments of a thread on a line
	Resolved bool

	number  int64 // the forge's id
	node    string
	raw     string
	updated time.Time
}

// Head is the branch that a pull request offers.
type Head struct {
	Repo   string // OWNER/NAME of a fork; empty for the repository itself
	Branch string
}

// Proposal is what a pull request should say.
type Proposal struct {
	Key         string
	Head        Head
	Base        string
	Title, Body string // the end of a long body is cut, so "Closes #N" goes first
	Draft       bool
}

// PullRequest is a pull request in any state.
type PullRequest struct {
	Number       int
	URL          string
	Author       string
	Key          string // as in Comment
	Title, Body  string // the title has no "WIP:"
	Draft        bool
	Open, Merged bool
	Head         Head
	Commit       string // the head's. Just after a push it can still be the one before.
	Base         string

	node, raw string
	draftFlag bool // GitHub's
}

// State is how a CI job stands.
type State string

// The states of a job.
const (
	Pending State = "pending"
	Passed  State = "passed"
	Failed  State = "failed"
)

// Result is a check run or a commit status.
type Result struct {
	Name    string
	State   State
	URL     string
	Summary string

	job int64 // of GitHub Actions
}

// Overall is Failed once any job has failed, and Passed if there are results and all have passed.
func Overall(results []Result) State {
	state := Passed
	for _, r := range results {
		if r.State == Failed {
			return Failed
		} else if r.State != Passed {
			state = Pending
		}
	}
	if len(results) == 0 {
		return Pending
	}
	return state
}
