package git

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
)

// Identity returns whom landed commits are by, once it has seen that git can
// make one, signed if the repository signs.
func (r *Repo) Identity() (string, error) {
	ident, err := r.Cmd.Line("var", "GIT_AUTHOR_IDENT")
	if err == nil {
		err = r.Cmd.Run("var", "GIT_COMMITTER_IDENT")
	}
	if err != nil {
		return "", errors.New("git does not know who you are. Run:\n" +
			"git config --global user.name \"Your Name\"\ngit config --global user.email you@example.com")
	}
	ident = ident[:strings.LastIndex(ident, ">")+1]
	if !r.signs() {
		return ident, nil
	}
	empty, err := r.Cmd.WithStdin([]byte{}).Line("mktree")
	if err == nil {
		_, err = r.Commit(empty, "Try signing", "")
	}
	if err != nil {
		return "", fmt.Errorf("commit.gpgSign is on, but signing fails without a terminal; "+
			"unlock your key in its agent, or turn signing off\n%w", err)
	}
	return ident + ", signed", nil
}

func (r *Repo) signs() bool { return r.Config().Bool("commit.gpgsign", false) }

// Commit makes a commit as the user, signed if the repository signs. It moves no ref.
func (r *Repo) Commit(tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		if parent != "" {
			args = append(args, "-p", parent)
		}
	}
	if r.signs() { // commit-tree does not read commit.gpgSign
		args = append(args, "-S")
	}
	return r.Cmd.WithStdin([]byte(message)).Line(args...)
}

const scratchAuthor = "ralph <ralph@localhost>"

// ScratchCommit makes a commit for ralph's own use, which never lands.
func (o *Objects) ScratchCommit(tree, parent, subject string) (string, error) {
	tree, treeErr := o.TreeOf(tree)
	parentID, err := o.Resolve(parent + "^{commit}")
	if err == nil && parentID == "" {
		err = fmt.Errorf("commit %s is not in the repository", parent)
	}
	if err := cmp.Or(treeErr, err); err != nil {
		return "", err
	}
	by := fmt.Sprintf("%s %d %s", scratchAuthor, time.Now().Unix(), time.Now().Format("-0700"))
	const format = "tree %s\nparent %s\nauthor %s\ncommitter %[3]s\n\n%s\n"
	return o.write(o.commits, fmt.Appendf(nil, format, tree, parentID, by, subject))
}

// CommitBlobs is ScratchCommit of a tree that has the entries of a listing, as
// git mktree reads it, and those of the files that are not empty.
func (o *Objects) CommitBlobs(listing string, files map[string][]byte, parent, subject string) (string, error) {
	for name, data := range files {
		if len(data) == 0 {
			continue
		}
		id, err := o.WriteBlob(data)
		if err != nil {
			return "", err
		}
		listing += "100644 blob " + id + "\t" + name + "\n"
	}
	tree, err := o.cmd.WithStdin([]byte(listing)).Line("mktree")
	if err != nil {
		return "", err
	}
	return o.ScratchCommit(tree, parent, subject)
}

// Orphan makes a commit of a tree, with no history. One tree always gives the
// same commit, so it need travel only once.
func (o *Objects) Orphan(tree string) (string, error) {
	const format = "tree %s\nauthor %s 0 +0000\ncommitter %[2]s 0 +0000\n\nThe branch, without its history\n"
	return o.write(o.commits, fmt.Appendf(nil, format, tree, scratchAuthor))
}
