package github

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type pull struct {
	from               *repository
	head, base, commit string
	draft              bool
	mergedAt           any
	compared           string // the commits for which mergeable has been worked out
}

// followHead brings an open pull request up to its branch.
func (c *call) followHead(i *issue) {
	if p := i.pull; p != nil && i.state == "open" {
		if tip := c.tip(p.from, p.head); tip != "" && tip != p.commit {
			p.commit = tip
			c.git(c.repo.dir, "fetch", "--quiet", p.from.dir, fmt.Sprintf("+%s:refs/pull/%d/head", tip, i.number))
		}
	}
}

func (c *call) showPull(i *issue) object {
	c.followHead(i)
	p, shown := i.pull, i.show()
	maps.Copy(shown, object{
		"number": i.number, "title": i.title, "state": i.state, "draft": p.draft, "merged_at": p.mergedAt,
		"head": object{"ref": p.head, "sha": p.commit, "repo": object{"full_name": p.from.name}},
		"base": object{"ref": p.base, "repo": object{"full_name": c.repo.name}},
	})
	return shown
}

func listPulls(c *call) (int, any) {
	head := c.request.URL.Query().Get("head")
	return http.StatusOK, each(c.listed(func(i *issue) bool {
		return i.pull != nil && (head == "" || head == i.pull.from.owner+":"+i.pull.head)
	}), c.showPull)
}

// getPull says nothing of mergeability the first time after a change.
func getPull(c *call) (int, any) {
	p, shown := c.issue.pull, c.showPull(c.issue)
	shown["mergeable"] = nil
	if pair := c.tip(c.repo, p.base) + p.commit; p.compared != pair {
		p.compared = pair
	} else if c.issue.state == "open" {
		_, err := c.tryGit(c.repo.dir, "merge-tree", "--write-tree", p.base, p.commit)
		shown["mergeable"] = err == nil
	}
	return http.StatusOK, shown
}

func createPull(c *call) (int, any) {
	p := &pull{from: c.repo, head: c.in.Head, base: c.in.Base, draft: c.in.Draft}
	if owner, head, ok := strings.Cut(p.head, ":"); ok {
		p.from, p.head = c.repos[owner+"/"+c.request.PathValue("repo")], head
	}
	if c.in.Title == nil || p.from == nil || c.tip(p.from, p.head) == "" || c.tip(c.repo, p.base) == "" {
		return invalid("title, head or base is invalid")
	}
	if _, err := c.tryGit(c.repo.dir, "merge-base", "--is-ancestor", c.tip(p.from, p.head), p.base); err == nil {
		return invalid("No commits between " + p.base + " and " + p.head)
	}
	if slices.ContainsFunc(c.repo.issues, func(i *issue) bool {
		return i.state == "open" && i.pull != nil && i.pull.from == p.from && i.pull.head == p.head && i.pull.base == p.base
	}) {
		return invalid("A pull request already exists for " + c.in.Head + ".")
	}
	c.addIssue("pull")
	c.issue.pull = p
	return http.StatusCreated, c.showPull(c.issue)
}

func editPull(c *call) (int, any) {
	if status, refusal := editIssue(c); status != http.StatusOK {
		return status, refusal
	}
	return http.StatusOK, c.showPull(c.issue)
}

var closing = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+\\?#(\d+)`)

func merge(c *call) (int, any) {
	i, p := c.issue, c.issue.pull
	c.followHead(i)
	tree, err := c.tryGit(c.repo.dir, "merge-tree", "--write-tree", p.base, p.commit)
	if err != nil || p.draft || i.state != "open" || !c.repo.writers[c.User] {
		return refuse(http.StatusMethodNotAllowed, "Pull Request is not mergeable")
	}
	commit := c.git(c.repo.dir, "commit-tree", tree, "-p", p.base, "-p", p.commit,
		"-m", fmt.Sprint("Merge pull request #", i.number))
	c.git(c.repo.dir, "update-ref", "refs/heads/"+p.base, commit)
	i.state, i.updated, p.mergedAt = "closed", now(), now()
	for _, match := range closing.FindAllStringSubmatch(i.body, -1) {
		number, _ := strconv.Atoi(match[1]) // one that is too long names nothing
		if closed := c.repo.issue(number); closed != nil && p.base == "main" {
			closed.state, closed.updated = "closed", now()
		}
	}
	return http.StatusOK, object{"sha": commit, "merged": true, "message": "Pull Request successfully merged"}
}

func (c *call) addReview(body, state string) *post {
	review := c.newPost(body, "#pullrequestreview-")
	review.fields = object{"state": state, "submitted_at": now()}
	c.issue.reviews = append(c.issue.reviews, review)
	return review
}

func (c *call) addLineComment(review *post, body string, path, line any) *post {
	p := c.newPost(body, "#discussion_r")
	p.review, p.fields = review.id, object{
		"pull_request_review_id": review.id, "path": path, "line": line, "original_line": line,
	}
	c.issue.lines = append(c.issue.lines, p)
	return p
}

func createReview(c *call) (int, any) {
	states := map[string]string{
		"COMMENT": "COMMENTED", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "": "PENDING",
	}
	review := c.addReview(text(c.in.Body), states[c.in.Event])
	for _, comment := range c.in.Comments {
		c.addLineComment(review, comment.Body, comment.Path, comment.Line)
	}
	return http.StatusOK, review.show()
}

func listReviewComments(c *call) (int, any) {
	return c.listPosts(where(c.issue.lines, func(p *post) bool { return p.review == c.pathNumber("id") }))
}

// reply makes a review with no body too, as GitHub does.
func reply(c *call) (int, any) {
	first := c.posts[c.pathNumber("id")]
	if !slices.Contains(c.issue.lines, first) || first.replyTo != 0 {
		return notFound()
	}
	p := c.addLineComment(c.addReview("", "COMMENTED"), text(c.in.Body), first.fields["path"], first.fields["line"])
	p.replyTo, p.fields["in_reply_to_id"] = first.id, first.id
	return http.StatusCreated, p.show()
}

// Resolve marks the thread that a comment on a line began.
func (s *Server) Resolve(comment int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.posts[comment].resolved = true
}
