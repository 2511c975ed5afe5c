package github

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

func nodeID(node string) int {
	id, _ := strconv.Atoi(strings.TrimPrefix(node, "N_")) // 0 names nothing
	return id
}

// graphQL knows each of ralph's queries by a field in it, and parses none.
func graphQL(c *call) (int, any) {
	asks := func(field string) bool { return strings.Contains(c.in.Query, field) }
	data := func(field string, value any) (int, any) { return http.StatusOK, object{"data": object{field: value}} }
	v := c.in.Variables
	i := c.issues[nodeID(v.ID)]
	if repo := c.repos[v.Owner+"/"+v.Name]; repo.shownTo(c.User) {
		i = repo.issue(v.Number)
	}
	switch {
	case asks("viewer"):
		return data("viewer", object{"login": c.User})
	case asks("lastEditedAt"):
		return data("nodes", each(v.IDs, func(id string) object { return c.posts[nodeID(id)].lastEdit() }))
	case i == nil:
		return http.StatusOK, object{"errors": []object{{"type": "NOT_FOUND", "message": "Could not resolve to a node"}}}
	case asks("userContentEdits"):
		edits := object{"pageInfo": object{"hasNextPage": len(i.edits) > 100}, "nodes": i.edits[:min(len(i.edits), 100)]}
		return data("node", object{"createdAt": i.created, "userContentEdits": edits})
	case asks("reviewThreads"):
		return data("repository", object{"pullRequest": object{"reviewThreads": i.threads(v.After)}})
	}
	for mutation, draft := range map[string]bool{
		"convertPullRequestToDraft": true, "markPullRequestReadyForReview": false,
	} {
		if asks(mutation) && c.Writes {
			i.pull.draft = draft
			return data(mutation, object{"clientMutationId": nil})
		}
	}
	c.t.Errorf("the stand-in for GitHub does not know this query: %s", c.in.Query)
	return refuse(http.StatusBadRequest, "unknown query")
}

func (p *post) lastEdit() object {
	if p == nil {
		return nil
	} else if p.edits == nil {
		return object{"lastEditedAt": nil, "editor": nil}
	}
	return object{"lastEditedAt": p.edits[0]["editedAt"], "editor": p.edits[0]["editor"]}
}

func (i *issue) threads(after string) object {
	all := where(i.lines, func(p *post) bool { return p.replyTo == 0 })
	start, _ := strconv.Atoi(after) // 0 for the first page
	end := min(start+100, len(all))
	return object{
		"pageInfo": object{"hasNextPage": end < len(all), "endCursor": fmt.Sprint(end)},
		"nodes": each(all[start:end], func(p *post) object {
			return object{"isResolved": p.resolved, "comments": object{"nodes": []object{{"fullDatabaseId": fmt.Sprint(p.id)}}}}
		}),
	}
}
