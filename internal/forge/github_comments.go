package forge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"ralph/internal/forge/markdown"
)

// githubComment is a comment of any kind.
type githubComment struct {
	ID                int64
	Node              string `json:"node_id"`
	URL               string `json:"html_url"`
	User              githubUser
	Body, State, Path string
	Line              int
	OriginalLine      int       `json:"original_line"`
	ReplyTo           int64     `json:"in_reply_to_id"`
	Review            int64     `json:"pull_request_review_id"`
	Created           time.Time `json:"created_at"`
	Submitted         time.Time `json:"submitted_at"`
	Updated           time.Time `json:"updated_at"`
}

func (c githubComment) as(kind CommentKind) Comment {
	comment := Comment{
		Kind: kind, URL: c.URL, Author: c.User.Login, Created: cmp.Or(c.Created, c.Submitted),
		Approves: c.State == "APPROVED", number: c.ID, node: c.Node, raw: c.Body, updated: c.Updated,
	}
	if kind == OnLine {
		comment.File, comment.Line = c.Path, cmp.Or(c.Line, c.OriginalLine)
		comment.Thread = strconv.FormatInt(cmp.Or(c.ReplyTo, c.ID), 10)
	}
	return comment
}

func (g github) comments(ctx context.Context, number int) ([]Comment, error) {
	all, err := list[githubComment](ctx, g.connection, g.at("/issues/%d/comments", number), "", "")
	return convert(all, func(c githubComment) Comment { return c.as(OnConversation) }), err
}

func (g github) reviews(ctx context.Context, number int) (all []Comment, err error) {
	onLines, err := list[githubComment](ctx, g.connection, g.at("/pulls/%d/comments", number), "", "")
	if err != nil {
		return nil, err
	}
	reviews, err := list[githubComment](ctx, g.connection, g.at("/pulls/%d/reviews", number), "", "")
	if err != nil {
		return nil, err
	}
	unsent := map[int64]bool{} // a person who shares our login may be writing a review
	for _, r := range reviews {
		unsent[r.ID] = r.State == "PENDING"
		if !unsent[r.ID] && r.State != "DISMISSED" && r.Body != "" {
			all = append(all, r.as(OnReview))
		}
	}
	var lines []Comment
	for _, c := range onLines {
		if !unsent[c.Review] {
			lines = append(lines, c.as(OnLine))
		}
	}
	resolved, err := g.resolvedThreads(ctx, number, lines)
	for i, c := range lines {
		lines[i].Resolved = resolved[c.Thread]
	}
	return append(all, lines...), err
}

// threads is what GraphQL last said of a pull request's threads.
type threads struct {
	resolved map[string]bool
	last     map[string]int64 // each one's latest comment at the time
	asked    time.Time
}

const threadsQuery = `query Threads($owner: String!, $name: String!, $number: Int!, $after: String) {
	repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
		pageInfo { hasNextPage endCursor } nodes { isResolved comments(first: 1) { nodes { fullDatabaseId } } } } } } }`

// resolvedThreads seldom asks while no thread waits for an answer, as GraphQL has no conditional requests.
func (g github) resolvedThreads(ctx context.Context, number int, lines []Comment) (map[string]bool, error) {
	key := fmt.Sprint(g.repo, "#", number)
	known, _ := g.threads.get(key)
	now := threads{resolved: map[string]bool{}, last: map[string]int64{}, asked: g.clock.Now()}
	waits := map[string]bool{}
	for _, c := range lines {
		now.last[c.Thread] = c.number
		unanswered := !known.resolved[c.Thread] && markdown.KeyIn(c.raw) == ""
		waits[c.Thread] = known.last[c.Thread] != c.number || unanswered
	}
	waiting := slices.ContainsFunc(lines, func(c Comment) bool { return waits[c.Thread] })
	if len(lines) == 0 || !waiting && now.asked.Sub(known.asked) < 10*time.Minute {
		return known.resolved, nil
	}
	owner, name, _ := strings.Cut(g.repo, "/")
	variables := map[string]any{"owner": owner, "name": name, "number": number}
	for more := true; more; {
		var data struct {
			Repository struct {
				PullRequest struct{ ReviewThreads githubThreads }
			}
		}
		if err := g.graphQL(ctx, threadsQuery, variables, &data); err != nil {
			return nil, err
		}
		page := data.Repository.PullRequest.ReviewThreads
		for _, thread := range page.Nodes {
			for _, first := range thread.Comments.Nodes {
				now.resolved[first.FullDatabaseID] = thread.IsResolved
			}
		}
		more = page.PageInfo.HasNextPage
		variables["after"] = page.PageInfo.EndCursor
	}
	g.threads.put(key, now, 100*len(now.last))
	return now.resolved, nil
}

type githubThreads struct {
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
	Nodes []struct {
		IsResolved bool
		Comments   struct {
			Nodes []struct{ FullDatabaseID string }
		}
	}
}

// version names one state of a comment.
func (c Comment) version() string {
	return fmt.Sprintf("%s %d %x", c.ID, c.updated.Unix(), sha256.Sum256([]byte(c.raw)))
}

const editorsQuery = `query Editors($ids: [ID!]!) {
	nodes(ids: $ids) { ... on Comment { lastEditedAt editor { __typename login } } } }`

func (g github) addEditors(ctx context.Context, _ int, all []Comment) error {
	var unknown []*Comment
	for i, c := range all {
		if edit, ok := g.editors.get(c.version()); ok {
			all[i].Editor, all[i].Edited = edit.By, edit.At
		} else if !c.updated.Equal(c.Created) { // a review's body has no such time
			unknown = append(unknown, &all[i])
		}
	}
	for some := range slices.Chunk(unknown, 100) {
		var data struct {
			Nodes []struct {
				LastEditedAt time.Time
				Editor       githubUser
			}
		}
		ids := convert(some, func(c *Comment) string { return c.node })
		err := g.graphQL(ctx, editorsQuery, map[string]any{"ids": ids}, &data)
		if err != nil && !errors.Is(err, ErrNotFound) { // one may just have been deleted
			return err
		}
		for i, node := range data.Nodes[:min(len(data.Nodes), len(some))] {
			c := some[i]
			c.Editor, c.Edited = node.Editor.name(), node.LastEditedAt
			g.editors.put(c.version(), Edit{By: c.Editor, At: c.Edited}, 0)
		}
	}
	return nil
}

func (g github) writeComment(ctx context.Context, method, address, body string) (Comment, error) {
	c, err := call[githubComment](ctx, g.connection, method, address, map[string]string{"body": body})
	return c.as(OnConversation), err
}

func (g github) createComment(ctx context.Context, number int, body string) (Comment, error) {
	return g.writeComment(ctx, http.MethodPost, g.at("/issues/%d/comments", number), body)
}

func (g github) editComment(ctx context.Context, id int64, body string) (Comment, error) {
	return g.writeComment(ctx, http.MethodPatch, g.at("/issues/comments/%d", id), body)
}

func (g github) replyOnLine(ctx context.Context, number int, to Comment, body string) error {
	address := g.at("/pulls/%d/comments/%s/replies", number, to.Thread)
	_, err := g.writeComment(ctx, http.MethodPost, address, body)
	return err
}
