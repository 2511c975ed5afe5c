package git

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode"
)

// people are whom a commit is by, each as "NAME <ADDRESS>".
type people struct{ author, committer string }

const zoneLayout = "-0700"

// Identity returns whom landed commits are by, once it has seen that git can
// make one, signed if the repository signs. That holds until it is called again.
func (r *Repo) Identity() (string, error) {
	r.user.Store(nil)
	author, authorErr := r.shell.line("var", "GIT_AUTHOR_IDENT")
	committer, err := r.shell.line("var", "GIT_COMMITTER_IDENT")
	if cmp.Or(authorErr, err) != nil {
		return "", errors.New("git does not know who you are. Run:\n" +
			"git config --global user.name \"Your Name\"\ngit config --global user.email you@example.com")
	}
	undated := func(ident string) string { return ident[:strings.LastIndex(ident, ">")+1] }
	user := people{undated(author), undated(committer)}
	if !r.signs() {
		if r.commitsPlainly(committer) {
			r.user.Store(&user)
		}
		return user.author, nil
	}
	empty, err := r.shell.withStdin([]byte{}).line("mktree")
	if err == nil {
		_, err = r.Commit(empty, "Try signing", "")
	}
	if err != nil {
		return "", fmt.Errorf("commit.gpgSign is on, but signing fails without a terminal; unlock your key in its agent, or turn signing off\n%w", err)
	}
	return user.author + ", signed", nil
}

// commitsPlainly reports whether git would date a commit as writeCommit does,
// and name no encoding in it. Git knows forms of TZ that Go does not.
func (r *Repo) commitsPlainly(ident string) bool {
	encoding, _ := r.shell.line("config", "i18n.commitEncoding")
	return encoding+os.Getenv("GIT_AUTHOR_DATE")+os.Getenv("GIT_COMMITTER_DATE") == "" && strings.HasSuffix(ident, time.Now().Format(zoneLayout))
}

// Commit makes a commit as the user, signed if the repository signs. It moves no ref.
func (r *Repo) Commit(tree, message, parent string) (string, error) {
	if user := r.user.Load(); user != nil && parent != "" && !strings.ContainsFunc(user.author+user.committer+message, needsMending) {
		return r.writeCommit(commitStore, tree, parent, *user, message)
	}
	args := []string{"commit-tree", tree}
	if parent != "" {
		args = append(args, "-p", parent)
	}
	if r.signs() { // commit-tree does not read commit.gpgSign
		args = append(args, "-S")
	}
	return r.shell.withStdin([]byte(message)).line(args...)
}

// needsMending knows what git refuses in a commit, or takes for another encoding.
func needsMending(c rune) bool {
	return c == 0 || c == unicode.ReplacementChar || unicode.Is(unicode.Noncharacter_Code_Point, c)
}

// scratchCommit makes a commit for ralph's own use, which never lands.
func (r *Repo) scratchCommit(tree, message, parent string) (string, error) {
	const ralph = "ralph <ralph@localhost>"
	return r.writeCommit(savedCommitStore, tree, parent, people{ralph, ralph}, message+"\n")
}

func (r *Repo) writeCommit(to store, tree, parent string, by people, message string) (string, error) {
	tree, treeErr := r.TreeOf(tree)
	parentID, err := r.Resolve(parent + "^{commit}")
	if err == nil && parentID == "" {
		err = fmt.Errorf("commit %s is not in the repository", parent)
	}
	if err := cmp.Or(treeErr, err); err != nil {
		return "", err
	}
	now := time.Now()
	date := fmt.Sprint(now.Unix(), " ", now.Format(zoneLayout))
	return r.writeObject(to, fmt.Appendf(nil, "tree %s\nparent %s\nauthor %s %s\ncommitter %s %[4]s\n\n%[6]s", tree, parentID, by.author, date, by.committer, message))
}
