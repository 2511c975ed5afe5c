package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ralph/internal/git"
	"ralph/internal/glob"
	"ralph/internal/text"
)

// Layout is what a workspace should hold.
type Layout struct {
	Commit string // its HEAD
	Tree   string // its index and files, if not the commit's

	// Branch is the target. The workspace's copy of it is at Base, or else at Commit.
	Branch, Base string
	OnBranch     bool // HEAD is that branch, and not detached

	Setup        string   // changes when what setup would make does; "" if there is none
	SetupIsKnown bool     // the user has said what it reads, so that is not watched
	Folders      []string // patterns of dependency and build folders, which are never work
	Keep         []string // patterns of ignored paths that outlast a reset, whatever they hold
}

func (l Layout) files() string { return cmp.Or(l.Tree, l.Commit) }

// Reset makes the workspace hold the layout and, but for what that keeps and
// what setup made, nothing else.
func (w *Workspace) Reset(ctx context.Context, l Layout) error {
	defer w.doneMaking()
	if w.Loan != nil {
		return w.pool.Shared.layOut(w, l)
	}
	if w.Claim != nil {
		return errors.New(w.Path + " may hold unsaved work")
	}
	if w.IsThere() {
		if err := w.reset(ctx, l); err == nil || errors.Is(err, git.ErrEnded) || errors.Is(err, ErrSubmodule) {
			return err
		}
	}
	// Nothing here is unsaved, so whatever is broken can be made anew.
	if err := errors.Join(w.Empty(), os.Mkdir(w.Path, 0o777)); err != nil {
		return err
	}
	return w.reset(ctx, l)
}

func (w *Workspace) reset(ctx context.Context, l Layout) error {
	tree, err := w.repo.TreeOf(l.files())
	if err := errors.Join(err, os.MkdirAll(w.privateFile(""), 0o700)); err != nil {
		return err
	}
	last, settings := w.record, w.pool.checkoutSettings()
	w.Tree, w.Settings, w.Folders, w.Keep, w.copies = "", settings, l.Folders, l.Keep, copies{}
	w.keepSetup(l.Setup, tree)
	if err := w.save(); err != nil {
		return err
	}
	refs, err := w.holdRefs(l)
	if err != nil {
		return err
	}

	changes, lost := w.repo.Changes(cmp.Or(last.Tree, tree), tree)
	// Git rewrites a file when its contents change, and not when its attributes do.
	anew := last.Tree == "" || lost != nil || settings != last.Settings ||
		slices.ContainsFunc(changes, func(c git.Change) bool { return path.Base(c.Path) == ".gitattributes" })
	for _, path := range w.linkedWorktrees() { // they are saved; in the pool, their names would stay taken
		if filepath.Dir(w.file(path)) == w.pool.Dir && !git.Exists(w.file(path)+lockSuffix) {
			_ = removeAll(w.file(path))
		}
	}
	top := w.folders(ctx)[0]
	if !anew {
		defer w.pool.awaitTurn()()
	}
	if err := top.checkOut(tree, anew); err != nil {
		return err
	}
	if err := w.writeRepository(top, l, refs); err != nil {
		return err
	}
	if anew || len(last.Submodules) > 0 || slices.ContainsFunc(changes, func(c git.Change) bool { return c.New.IsSubmodule() }) {
		if err := w.resetSubmodules(ctx, top, last.Submodules); err != nil {
			return err
		}
	}
	w.Tree = tree
	return w.save()
}

// resetPatience keeps a checkout that waits on a filter or the network from holding up the rest.
const resetPatience = 5 * time.Second

// awaitTurn lets only so many resets run at once. A first checkout has a queue of its own.
func (p *Pool) awaitTurn() (done func()) {
	select {
	case p.resetters <- struct{}{}:
		return func() { <-p.resetters }
	case <-time.After(resetPatience):
		return func() {}
	}
}

// filesCmd runs git on a folder's files, with the objects, filters and attributes
// of a repository that ralph trusts.
func (p *Pool) filesCmd(ctx context.Context, gitDir, dir string, role Role) git.Cmd {
	cmd := p.repo.Cmd.WithContext(ctx).In(dir).WithEnv("GIT_DIR="+gitDir, "GIT_WORK_TREE="+dir)
	for _, s := range p.fileSettings(role) {
		cmd = cmd.WithConfig(s.Key + "=" + s.Value)
	}
	return cmd.WithConfig("checkout.workers=0", "lfs.remote.searchall=true")
}

// fileSettings replace those of the user's that describe their own checkout, or
// would let git overlook a change. A check gets every file, as it is stored.
func (p *Pool) fileSettings(role Role) git.Config {
	settings := slices.Concat(p.disk().settings(), p.anchoredFilters(), git.Config{
		{Key: "core.fsmonitor", Value: "false"}, {Key: "core.untrackedcache", Value: "false"},
		{Key: "core.splitindex", Value: "false"}, {Key: "index.sparse", Value: "false"},
		{Key: "core.ignorestat", Value: "false"}, {Key: "core.trustctime", Value: "true"}, {Key: "core.checkstat", Value: "default"},
	})
	if role != ForChecks {
		return settings
	}
	return append(settings, git.Config{
		{Key: "core.sparsecheckout", Value: "false"}, {Key: "core.autocrlf", Value: "false"}, {Key: "core.eol", Value: "lf"},
	}...)
}

// anchoredFilters returns the filters that name a file of the checkout, with its
// whole path. A workspace may lack the file, and git then does without the filter.
func (p *Pool) anchoredFilters() (filters git.Config) {
	for _, s := range p.repo.Config() {
		section, _, _ := s.Split()
		words := strings.Split(s.Value, " ")
		for i, word := range words {
			file := filepath.Join(p.repo.Checkout, word)
			if section == "filter" && filepath.IsLocal(word) && (i > 0 || strings.Contains(word, "/")) && git.Exists(file) && !isDir(file) {
				words[i] = text.Quote(file)
			}
		}
		if anchored := strings.Join(words, " "); anchored != s.Value {
			filters = append(filters, git.Setting{Key: s.Key, Value: anchored})
		}
	}
	return filters
}

// checkoutSettings changes when git would make other files of the same tree.
func (p *Pool) checkoutSettings() string {
	digest := sha256.New()
	for _, s := range p.repo.Config() {
		if section, _, _ := s.Split(); section == "core" || section == "filter" {
			fmt.Fprintf(digest, "%q", s)
		}
	}
	for _, file := range []string{filepath.Join(p.repo.GitDir, sparsePatterns), filepath.Join(p.repo.Common, "info/attributes")} {
		data, _ := os.ReadFile(file) // most repositories have neither
		fmt.Fprintf(digest, "%q", data)
	}
	return fmt.Sprintf("%.4x", digest.Sum(nil))
}

// folder is the top of a workspace, or one of its submodules.
type folder struct {
	w    *Workspace
	path string // from the top, with a slash at its end; or ""
	cmd  git.Cmd
}

func (w *Workspace) indexOf(folder string) string {
	return w.privateFile(fmt.Sprintf("index-%.6x", sha256.Sum256([]byte(folder))))
}

func (f folder) index() string { return f.w.indexOf(f.path) }

func (f folder) git() git.Cmd { return f.cmd.WithIndex(f.index()) }

// checkOut makes the folder's files those of a tree. Anew, it rewrites them all.
func (f folder) checkOut(tree string, anew bool) error {
	stale := []string{f.index() + ".lock", f.w.file(f.path + ".git")}
	if anew {
		stale = append(stale, f.index())
	}
	for _, file := range stale {
		if err := removeAll(file); err != nil {
			return err
		}
	}
	entries, _ := os.ReadDir(f.cmd.Dir)
	if err := f.git().Run("read-tree", "--reset", "-u", "--no-recurse-submodules", tree); err != nil || len(entries) == 0 {
		return err
	}
	clean := []string{"clean", "-ffdxq"}
	for _, pattern := range slices.Concat(f.w.Keep, glob.Literal(below(f.path, f.w.Made))) {
		clean = append(clean, "--exclude="+pattern)
	}
	return f.git().Run(clean...)
}

// below returns the paths that lie in a folder, as seen from there.
func below(folder string, paths []string) (inside []string) {
	for _, path := range paths {
		if folder == "" || git.Within(path, folder) {
			inside = append(inside, path[len(folder):])
		}
	}
	return inside
}
