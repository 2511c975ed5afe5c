package forges

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ralph/e2e/rig"
)

// OpenIssue returns the new issue's number. Its labels count only from a user with write access.
func (f *Forge) OpenIssue(by, title, body string, labels ...string) int {
	f.t.Helper()
	var issue struct{ Number int }
	ids := []any{}
	for _, name := range labels {
		ids = append(ids, f.labelID(name))
	}
	f.Call(by, "POST /issues", object{"title": title, "body": body, "labels": ids}, &issue)
	return issue.Number
}

// labelID is a name on GitHub, and on Gitea the number of a label, which it makes if need be.
func (f *Forge) labelID(name string) any {
	if f.Kind == GitHub {
		return name
	}
	type label struct {
		ID   int
		Name string
	}
	all := list[label](f, "/labels?")
	if i := slices.IndexFunc(all, func(l label) bool { return l.Name == name }); i >= 0 {
		return all[i].ID
	}
	var made label
	f.Call(Owner, "POST /labels", object{"name": name, "color": "#000000"}, &made)
	return made.ID
}

// Label adds a label to an issue.
func (f *Forge) Label(by string, number int, label string) {
	f.t.Helper()
	f.Call(by, fmt.Sprintf("POST /issues/%d/labels", number), object{"labels": []any{f.labelID(label)}}, nil)
}

// Unlabel removes one.
func (f *Forge) Unlabel(by string, number int, label string) {
	f.t.Helper()
	f.Call(by, fmt.Sprintf("DELETE /issues/%d/labels/%s", number, url.PathEscape(fmt.Sprint(f.labelID(label)))), nil, nil)
}

// Edit sets the "title" or the "body" of an issue or a pull request, or its "state" to "closed" or "open".
func (f *Forge) Edit(by string, number int, field, value string) {
	f.t.Helper()
	f.Call(by, fmt.Sprint("PATCH /issues/", number), object{field: value}, nil)
}

// Close closes an issue or a pull request. Gitea refuses while it has an open blocker.
func (f *Forge) Close(by string, number int) {
	f.t.Helper()
	f.Edit(by, number, "state", "closed")
}

// Block records on the forge that an issue waits for another.
func (f *Forge) Block(number, blocker int) {
	f.t.Helper()
	var other struct{ ID int }
	f.Call(Owner, fmt.Sprint("GET /issues/", blocker), nil, &other)
	route, body := fmt.Sprintf("POST /issues/%d/dependencies", number), object{"issue_id": other.ID}
	if owner, name, _ := strings.Cut(f.Repo, "/"); f.Kind == Gitea {
		body = object{"owner": owner, "repo": name, "index": blocker}
	}
	f.Call(Owner, route+f.either("", "/blocked_by"), body, nil)
}

// Comment adds to the conversation of an issue or a pull request, and returns the comment's id.
func (f *Forge) Comment(by string, number int, body string) int {
	f.t.Helper()
	var comment struct{ ID int }
	f.Call(by, fmt.Sprintf("POST /issues/%d/comments", number), object{"body": body}, &comment)
	return comment.ID
}

// Line is a comment on a line of a file's new version.
type Line struct {
	File string
	Line int
	Body string
}

// Review submits a review that neither approves nor asks for changes.
func (f *Forge) Review(by string, number int, body string, lines ...Line) {
	f.t.Helper()
	comments := []object{}
	for _, l := range lines {
		comments = append(comments, object{"path": l.File, f.either("new_position", "line"): l.Line, "body": l.Body})
	}
	f.Call(by, fmt.Sprintf("POST /pulls/%d/reviews", number),
		object{"event": "COMMENT", "body": body, "comments": comments}, nil)
}

// Approve submits an approval with no text.
func (f *Forge) Approve(by string, number int) {
	f.t.Helper()
	f.Call(by, fmt.Sprintf("POST /pulls/%d/reviews", number), object{"event": f.either("APPROVED", "APPROVE")}, nil)
}

// Approvers returns who has approved a pull request.
func (f *Forge) Approvers(number int) (logins []string) {
	f.t.Helper()
	for _, review := range list[Post](f, fmt.Sprintf("/pulls/%d/reviews?", number)) {
		if review.State == "APPROVED" {
			logins = append(logins, review.User.Login)
		}
	}
	return logins
}

// SetStatus reports a job as "pending", "success" or "failure". With a log, it is a job of
// Actions on GitHub, and on Gitea a status that links to an attachment.
func (f *Forge) SetStatus(commit, name, state, log string) {
	f.t.Helper()
	status := object{"context": name, "state": state, "description": name + ": " + state}
	if log != "" && f.Kind == GitHub {
		f.StandIn.RunJob(f.Repo, commit, name, state, log)
		return
	} else if log != "" {
		var release struct{ ID int }
		var file struct{ UUID string }
		// A draft makes no tag.
		f.Call(Owner, "POST /releases",
			object{"tag_name": fmt.Sprint("log", repositories.Add(1)), "name": name, "draft": true}, &release)
		f.Call(Owner, fmt.Sprintf("POST /releases/%d/assets?name=job.log", release.ID), upload(log), &file)
		status["target_url"] = f.URL + "/attachments/" + file.UUID
	}
	f.Call(Owner, "POST /statuses/"+commit, status, nil)
}

// Clone returns a user's fresh clone, and a way to run git in it.
func (f *Forge) Clone(by string) (dir string, git func(args ...string) string) {
	f.t.Helper()
	env, dir := rig.NewEnv(f.t), f.t.TempDir()
	env["GIT_AUTHOR_NAME"], env["GIT_AUTHOR_EMAIL"] = by, by+"@example.com"
	git = func(args ...string) string {
		f.t.Helper()
		return strings.TrimSpace(env.Run(f.t, dir, "git", args...))
	}
	git("clone", strings.Replace(f.web, "//", "//"+by+":"+f.tokens[by]+"@", 1)+"/"+f.Repo+".git", ".")
	return dir, git
}

// Push commits files on a branch, which starts from main if it is new, and returns the commit.
func (f *Forge) Push(by, branch string, files map[string]string) string {
	f.t.Helper()
	dir, git := f.Clone(by)
	if git("branch", "--remotes", "--list", "origin/"+branch) != "" {
		git("checkout", "--detach", "origin/"+branch)
	}
	for name, content := range files {
		check(f.t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		check(f.t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	git("add", ".")
	git("commit", "--message", "A commit by "+by)
	git("push", "origin", "HEAD:refs/heads/"+branch)
	return git("rev-parse", "HEAD")
}

// Protect lets only Owner push to a branch.
func (f *Forge) Protect(branch string) {
	f.t.Helper()
	if f.Kind == Gitea {
		f.Call(Owner, "POST /branch_protections", object{
			"rule_name": branch, "enable_push": true, "enable_push_whitelist": true, "push_whitelist_usernames": []string{Owner},
		}, nil)
		return
	}
	f.Call(Owner, "PUT /branches/"+url.PathEscape(branch)+"/protection", object{
		"required_status_checks": nil, "enforce_admins": false,
		"required_pull_request_reviews": object{}, "restrictions": nil,
	}, nil)
}

// Merge merges a pull request as Owner, with a merge commit, and keeps its branch.
func (f *Forge) Merge(number int) {
	f.t.Helper()
	route := fmt.Sprintf("%s /pulls/%d/merge", f.either("POST", "PUT"), number)
	body := object{f.either("Do", "merge_method"): "merge"}
	for tries := 1; ; tries++ {
		// Gitea refuses until it has looked for conflicts.
		err := f.try(Owner, route, body, nil)
		switch {
		case err == nil || !strings.Contains(err.Error(), "try again later"):
			check(f.t, err)
			return
		case tries == 300:
			logged, _ := os.ReadFile(filepath.Join(shared.dir, "output"))
			f.t.Fatalf("%v\nGitea has logged:\n%s", err, logged)
		case tries%75 == 0:
			f.lookForConflicts(number)
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// lookForConflicts has Gitea do that again, as now and then its answer stays out of date. It has no route
// for that, but does it at once when a pull request's base changes.
func (f *Forge) lookForConflicts(number int) {
	f.t.Helper()
	route, pull := fmt.Sprint("/pulls/", number), Post{}
	f.Call(Owner, "GET "+route, nil, &pull)
	f.Call(Owner, "POST /branches", object{"new_branch_name": "same-base", "old_ref_name": pull.Base.Ref}, nil)
	for _, base := range []string{"same-base", pull.Base.Ref} {
		f.Call(Owner, "PATCH "+route, object{"base": base}, nil)
	}
	f.Call(Owner, "DELETE /branches/same-base", nil, nil)
}

// NextSecond returns once a forge, whose times are whole seconds, can tell what follows from what came before.
func NextSecond() {
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second + 10*time.Millisecond)))
}

// Post is an issue, a pull request or a comment as the forge holds it, hidden parts and all.
type Post struct {
	ID, Number         int
	URL                string `json:"html_url"`
	User               struct{ Login string }
	Title, Body, State string
	File               string `json:"path"` // of a comment on a line

	Draft      bool
	MergedAt   *time.Time `json:"merged_at"`
	Head, Base struct{ Ref, SHA string }
}

// Issue returns an issue.
func (f *Forge) Issue(number int) (issue Post) {
	f.t.Helper()
	f.Call(Owner, fmt.Sprint("GET /issues/", number), nil, &issue)
	return issue
}

// PullRequests returns those in every state, oldest first.
func (f *Forge) PullRequests() []Post {
	f.t.Helper()
	all := list[Post](f, "/pulls?state=all&")
	slices.SortFunc(all, func(a, b Post) int { return cmp.Compare(a.Number, b.Number) })
	return all
}

// Comments returns a conversation, and for a pull request then each review's body and its comments on lines.
func (f *Forge) Comments(number int) (all []Post) {
	f.t.Helper()
	if route := fmt.Sprintf("/issues/%d/comments", number); f.Kind == Gitea { // it has no pages
		f.Call(Owner, "GET "+route, nil, &all)
	} else {
		all = list[Post](f, route+"?")
	}
	if !strings.Contains(f.Issue(number).URL, "/pull") {
		return all
	}
	for _, review := range list[Post](f, fmt.Sprintf("/pulls/%d/reviews?", number)) {
		if review.Body != "" {
			all = append(all, review)
		}
		var lines []Post
		f.Call(Owner, fmt.Sprintf("GET /pulls/%d/reviews/%d/comments", number, review.ID), nil, &lines)
		all = append(all, lines...)
	}
	return all
}

func list[T any](f *Forge, route string) (all []T) {
	f.t.Helper()
	const size = 50
	for page := 1; len(all) == (page-1)*size; page++ {
		var items []T
		f.Call(Owner, fmt.Sprintf("GET %spage=%d&%s=%d", route, page, f.either("limit", "per_page"), size), nil, &items)
		all = append(all, items...)
	}
	return all
}
