package github

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A post is the text of an issue, a comment or a review.
type post struct {
	id                int
	author, body, url string
	created, updated  time.Time
	edits             []object // newest first, as GraphQL shows them
	fields            object   // of its kind

	review, replyTo int // of a comment on a line
	resolved        bool
}

type issue struct {
	*post
	number                   int
	title, state             string
	labels                   []string
	events                   []object
	blockers                 []*issue
	comments, reviews, lines []*post
	pull                     *pull
}

func (c *call) newPost(body, anchor string) *post {
	p := &post{id: c.newID(), author: c.User, body: body, created: now(), updated: now(), fields: object{}}
	if c.posts[p.id] = p; c.issue != nil {
		p.url, c.issue.updated = fmt.Sprint(c.issue.url, anchor, p.id), now()
	}
	return p
}

func (p *post) edit(by, body string) {
	version := func(by string, at time.Time) object {
		return object{"editedAt": at, "editor": object{"__typename": "User", "login": by}}
	}
	if p.edits == nil {
		p.edits = []object{version(p.author, p.created)}
	}
	p.body, p.updated, p.edits = body, now(), slices.Insert(p.edits, 0, version(by, now()))
}

func (p *post) show() object {
	shown := object{
		"id": p.id, "node_id": fmt.Sprint("N_", p.id), "html_url": p.url, "user": user(p.author), "body": p.body,
		"created_at": p.created, "updated_at": p.updated,
	}
	if maps.Copy(shown, p.fields); shown["submitted_at"] != nil { // a review has no other time
		delete(shown, "created_at")
		delete(shown, "updated_at")
	}
	return shown
}

func (c *call) listPosts(all []*post) (int, any) {
	return http.StatusOK, each(page(c, all), (*post).show)
}

func label(name string) object { return object{"name": name} }

func (c *call) showIssue(i *issue) object {
	shown := i.show()
	maps.Copy(shown, object{
		"number": i.number, "title": i.title, "state": i.state, "labels": each(i.labels, label),
		"repository_url":             c.Web + "/api/v3/repos/" + c.repo.name,
		"issue_dependencies_summary": object{"total_blocked_by": len(i.blockers)},
	})
	if i.pull != nil {
		shown["pull_request"] = object{"html_url": i.url}
	}
	return shown
}

// listed returns what has the state that was asked for, by default the newest first.
func (c *call) listed(keep func(*issue) bool) []*issue {
	query := c.request.URL.Query()
	all := where(c.repo.issues, func(i *issue) bool {
		state := query.Get("state")
		return (state == "all" || state == i.state || state == "" && i.state == "open") && keep(i)
	})
	if query.Get("direction") != "asc" {
		slices.Reverse(all)
	}
	return page(c, all)
}

func listIssues(c *call) (int, any) {
	query := c.request.URL.Query()
	since, _ := time.Parse(time.RFC3339, query.Get("since")) // zero if there is none
	labels := strings.FieldsFunc(query.Get("labels"), func(r rune) bool { return r == ',' })
	return http.StatusOK, each(c.listed(func(i *issue) bool {
		return !i.updated.Before(since) && !slices.ContainsFunc(labels, func(l string) bool { return !i.has(l) })
	}), c.showIssue)
}

func (i *issue) has(label string) bool {
	return slices.ContainsFunc(i.labels, func(l string) bool { return strings.EqualFold(l, label) })
}

func (c *call) addIssue(folder string) {
	c.issue = &issue{post: c.newPost(text(c.in.Body), ""), number: len(c.repo.issues) + 1,
		title: *c.in.Title, state: "open", events: []object{}}
	c.issue.url = fmt.Sprintf("%s/%s/%s/%d", c.Web, c.repo.name, folder, c.issue.number)
	c.repo.issues, c.issues[c.issue.id] = append(c.repo.issues, c.issue), c.issue
}

func createIssue(c *call) (int, any) {
	if c.in.Title == nil {
		return invalid(`"title" wasn't supplied.`)
	}
	c.addIssue("issues")
	addLabels(c) // they are dropped without write access
	return http.StatusCreated, c.showIssue(c.issue)
}

func (c *call) record(event string, fields object) {
	maps.Copy(fields, object{"id": c.newID(), "event": event, "actor": user(c.User), "created_at": now()})
	c.issue.events, c.issue.updated = append(c.issue.events, fields), now()
}

func editIssue(c *call) (int, any) {
	i := c.issue
	if c.User != i.author && !c.repo.writers[c.User] {
		return refuse(http.StatusForbidden, "Must have push access")
	}
	if c.in.Title != nil && *c.in.Title != i.title {
		c.record("renamed", object{"rename": object{"from": i.title, "to": *c.in.Title}})
		i.title = *c.in.Title
	}
	if c.in.Body != nil && *c.in.Body != i.body {
		i.edit(c.User, *c.in.Body)
	}
	if c.in.State != "" {
		c.followHead(i)
		i.state, i.updated = c.in.State, now()
	}
	return http.StatusOK, c.showIssue(i)
}

func addLabels(c *call) (int, any) {
	if !c.repo.writers[c.User] {
		return notFound()
	}
	for _, name := range c.in.Labels {
		if !c.issue.has(name) {
			c.issue.labels = append(c.issue.labels, name)
			c.record("labeled", object{"label": label(name)})
		}
	}
	return http.StatusOK, each(c.issue.labels, label)
}

func removeLabel(c *call) (int, any) {
	name := c.request.PathValue("name")
	if !c.repo.writers[c.User] || !c.issue.has(name) {
		return notFound()
	}
	c.issue.labels = where(c.issue.labels, func(l string) bool { return l != name })
	c.record("unlabeled", object{"label": label(name)})
	return http.StatusOK, each(c.issue.labels, label)
}

func listBlockers(c *call) (int, any) {
	return http.StatusOK, each(page(c, c.issue.blockers), c.showIssue)
}

func addBlocker(c *call) (int, any) {
	blocker := c.issues[c.in.IssueID]
	if blocker == nil {
		return notFound()
	}
	c.issue.blockers = append(c.issue.blockers, blocker)
	return http.StatusCreated, c.showIssue(c.issue)
}

func createComment(c *call) (int, any) {
	if text(c.in.Body) == "" {
		return invalid("Body cannot be blank")
	}
	p := c.newPost(*c.in.Body, "#issuecomment-")
	c.issue.comments = append(c.issue.comments, p)
	return http.StatusCreated, p.show()
}

func editComment(c *call) (int, any) {
	p := c.posts[c.pathNumber("id")]
	if p == nil || c.User != p.author && !c.repo.writers[c.User] {
		return notFound()
	}
	p.edit(c.User, text(c.in.Body))
	return http.StatusOK, p.show()
}
