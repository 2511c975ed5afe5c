package git

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"
	"os/exec"
	"slices"
	"strings"
	"sync"
)

// objectReader keeps one `git cat-file` running, so that looking at a ref or a
// file costs no new process.
type objectReader struct {
	shell shell
	mu    sync.Mutex
	cmd   *exec.Cmd
	in    io.WriteCloser
	out   *bufio.Reader
}

// ask returns the id of the object that rev names, or "" if there is none, and
// for the verb "contents" its bytes too.
func (o *objectReader) ask(verb, rev string) (id string, data []byte, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if id, data, err = o.exchange(verb, rev); err != nil {
		return "", nil, errors.Join(fmt.Errorf("git cat-file %s: %w", rev, err), o.stop())
	}
	return id, data, nil
}

func (o *objectReader) exchange(verb, rev string) (id string, data []byte, err error) {
	if err := o.start(); err != nil {
		return "", nil, err
	}
	if _, err := fmt.Fprintf(o.in, "%s %s\x00", verb, rev); err != nil {
		return "", nil, err
	}
	header, err := o.out.ReadString('\n')
	if err != nil {
		return "", nil, err
	}
	// A missing object's name is echoed, line breaks and all.
	if rest, missing := strings.CutPrefix(rev+" missing\n", header); missing {
		_, err = o.out.Discard(len(rest))
		return "", nil, err
	}
	var kind string
	var size int
	if _, err := fmt.Sscan(header, &id, &kind, &size); err != nil || verb != "contents" {
		return id, nil, err
	}
	data = make([]byte, size+1)
	_, err = io.ReadFull(o.out, data)
	return id, data[:size], err
}

func (o *objectReader) start() error {
	if o.cmd != nil {
		return nil
	}
	cmd := o.shell.command("cat-file", "--batch-command", "-z")
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	o.cmd, o.in, o.out = cmd, in, bufio.NewReader(out)
	return nil
}

func (o *objectReader) stop() error {
	if o.cmd == nil {
		return nil
	}
	defer func() { o.cmd = nil }()
	return errors.Join(o.in.Close(), o.cmd.Wait())
}

func (o *objectReader) close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.stop()
}

// Resolve returns the id of the object that rev names, or "" if there is none.
func (r *Repo) Resolve(rev string) (string, error) {
	id, _, err := r.objects.ask("info", rev)
	return id, err
}

// TreeOf returns a commit's tree.
func (r *Repo) TreeOf(commit string) (string, error) {
	tree, err := r.Resolve(commit + "^{tree}")
	if err == nil && tree == "" {
		err = fmt.Errorf("commit %s is not in the repository", commit)
	}
	return tree, err
}

// ReadFile returns a file in a commit or tree, or nil if it is not there.
func (r *Repo) ReadFile(tree, path string) ([]byte, error) {
	_, data, err := r.objects.ask("contents", tree+":"+path)
	return data, err
}

func (r *Repo) writeObject(kind string, data []byte) (string, error) {
	return r.shell.withStdin(data).line("hash-object", "-w", "--stdin", "-t", kind)
}

// ReplaceFile returns tree with new contents for a file that it already has.
func (r *Repo) ReplaceFile(tree, path string, contents []byte) (string, error) {
	name, below, nested := strings.Cut(path, "/")
	id, entries, err := r.objects.ask("contents", tree)
	if err != nil {
		return "", err
	}
	width := len(id) / 2
	for entry, at := range treeEntries(entries, width) {
		if entry != name {
			continue
		}
		var child string
		if nested {
			child, err = r.ReplaceFile(hex.EncodeToString(entries[at:at+width]), below, contents)
		} else {
			child, err = r.writeObject("blob", contents)
		}
		if err != nil {
			return "", err
		}
		raw, err := hex.DecodeString(child)
		if err != nil {
			return "", err
		}
		return r.writeObject("tree", slices.Concat(entries[:at], raw, entries[at+width:]))
	}
	return "", fmt.Errorf("tree %s has no %s", tree, path)
}

// treeEntries yields each name in a tree object, and the offset of its id. A
// tree is a run of "MODE NAME\0" and a raw id.
func treeEntries(tree []byte, idWidth int) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for at := 0; at < len(tree); at += idWidth {
			label, _, _ := bytes.Cut(tree[at:], []byte{0})
			at += len(label) + 1
			if _, name, _ := strings.Cut(string(label), " "); !yield(name, at) {
				return
			}
		}
	}
}

// Commit makes a commit as the user, signed if the repository signs. It moves no ref.
func (r *Repo) Commit(tree, message, parent string) (string, error) {
	args := []string{"commit-tree", tree}
	if parent != "" {
		args = append(args, "-p", parent)
	}
	if r.signs() { // commit-tree does not read commit.gpgSign
		args = append(args, "-S")
	}
	return r.shell.withStdin([]byte(message)).line(args...)
}

// scratchCommit makes a commit for ralph's own use, which never lands.
func (s shell) scratchCommit(tree, message, parent string) (string, error) {
	return s.withEnv("GIT_AUTHOR_NAME=ralph", "GIT_AUTHOR_EMAIL=ralph@localhost",
		"GIT_COMMITTER_NAME=ralph", "GIT_COMMITTER_EMAIL=ralph@localhost",
	).line("commit-tree", tree, "-p", parent, "-m", message)
}
