package git

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
)

// Identity returns whom landed commits are by, once it has seen that git can
// make one, signed if the repository signs.
func (r *Repo) Identity() (string, error) {
	ident, err := r.shell.line("var", "GIT_AUTHOR_IDENT")
	if err == nil {
		err = r.shell.run("var", "GIT_COMMITTER_IDENT")
	}
	if err != nil {
		return "", errors.New("git does not know who you are. Run:\n" +
			"git config --global user.name \"Your Name\"\ngit config --global user.email you@example.com")
	}
	ident = ident[:strings.LastIndex(ident, ">")+1]
	if !r.signs() {
		return ident, nil
	}
	empty, err := r.shell.withStdin([]byte{}).line("mktree")
	if err == nil {
		_, err = r.Commit(empty, "Try signing", "")
	}
	if err != nil {
		return "", fmt.Errorf("commit.gpgSign is on, but signing fails without a terminal; unlock your key in its agent, or turn signing off\n%w", err)
	}
	return ident + ", signed", nil
}

// precedent is the last commit that git made. Another in the same second would
// have the same people, dates and encoding, so it needs no process of its own.
type precedent struct {
	id     string
	second int64
}

// Commit makes a commit as the user, signed if the repository signs. It moves no ref.
func (r *Repo) Commit(tree, message, parent string) (string, error) {
	now := time.Now().Unix()
	if last := r.precedent.Load(); last != nil && last.second == now && parent != "" && !strings.ContainsFunc(message, needsMending) {
		o, _ := r.read(last.id)
		header, _, _ := strings.Cut(o.data, "\n\n")
		if _, credits, found := strings.Cut(header, "\nauthor "); found {
			return r.writeCommit(commitStore, tree, parent, "author "+credits, message)
		}
	}
	args := []string{"commit-tree", tree}
	if parent != "" {
		args = append(args, "-p", parent)
	}
	if r.signs() { // commit-tree does not read commit.gpgSign
		args = append(args, "-S")
	}
	id, err := r.shell.withStdin([]byte(message)).line(args...)
	if err == nil && !r.signs() {
		r.precedent.Store(&precedent{id, now})
	}
	return id, err
}

// needsMending knows what git refuses in a message, or takes for another encoding.
func needsMending(c rune) bool {
	return c == 0 || c == unicode.ReplacementChar || unicode.Is(unicode.Noncharacter_Code_Point, c)
}

// scratchCommit makes a commit for ralph's own use, which never lands.
func (r *Repo) scratchCommit(tree, message, parent string) (string, error) {
	ident := fmt.Sprintf("ralph <ralph@localhost> %d %s", time.Now().Unix(), time.Now().Format("-0700"))
	return r.writeCommit(savedCommitStore, tree, parent, "author "+ident+"\ncommitter "+ident, message+"\n")
}

func (r *Repo) writeCommit(to store, tree, parent, credits, message string) (string, error) {
	tree, treeErr := r.TreeOf(tree)
	parentID, err := r.Resolve(parent + "^{commit}")
	if err == nil && parentID == "" {
		err = fmt.Errorf("commit %s is not in the repository", parent)
	}
	if err := cmp.Or(treeErr, err); err != nil {
		return "", err
	}
	return r.writeObject(to, fmt.Appendf(nil, "tree %s\nparent %s\n%s\n\n%s", tree, parentID, credits, message))
}
