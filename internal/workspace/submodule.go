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
	"syscall"

	"ralph/internal/flock"
	"ralph/internal/git"
	"ralph/internal/workspace/disk"
)

// A submodule is laid out as the workspace is: by ralph, from a repository that
// it trusts, with a .git of its own for the agent. That repository is a mirror
// in the pool, which is filled from the user's own copy where there is one.

// ErrSubmodule means that a submodule's commit could not be had.
var ErrSubmodule = errors.New("the submodules could not be checked out")

// submodule is one as it was laid out.
type submodule struct {
	Path   string `json:"path"`
	Commit string `json:"commit"`
	Mirror string `json:"mirror,omitempty"` // "" if it is left empty
	Nested bool   `json:"nested,omitempty"` // in another
}

// source says where a repository's submodules come from.
type source struct {
	usersCopy string // the user's git directory for it, which need not exist
	url       string
	config    git.Config
}

// folders returns the top of the workspace, and then its submodules.
func (w *Workspace) folders(ctx context.Context) []folder {
	all := []folder{{w, "", w.pool.gitDirs.FilesCmd(ctx, w.repo.GitDir, w.Path, w.Role == ForChecks)}}
	for _, sub := range w.Submodules {
		if sub.Mirror != "" && w.dir.IsFolder(sub.Path) {
			all = append(all, w.folderOf(ctx, sub))
		}
	}
	return all
}

func (w *Workspace) folderOf(ctx context.Context, sub submodule) folder {
	return folder{w, sub.Path + "/", w.pool.gitDirs.FilesCmd(ctx, sub.Mirror, w.dir.Join(sub.Path), w.Role == ForChecks)}
}

func (r resetter) resetSubmodules(top folder, last []submodule) error {
	w, config := r.w, r.w.repo.Config()
	remote := cmp.Or(config.Get("branch."+w.pool.Shared.Branch()+".remote"), "origin")
	w.Submodules = nil
	url := cmp.Or(config.Get("remote."+remote+".url"), w.repo.Checkout)
	err := r.layOutSubmodules(top, source{w.repo.GitDir, url, config})
	for _, old := range last { // git clean leaves a .git in a folder that is now tracked
		stays := func(sub submodule) bool { return sub.Path == old.Path }
		if !slices.ContainsFunc(w.Submodules, stays) && w.dir.IsFolder(old.Path) {
			err = errors.Join(err, disk.RemoveAll(w.dir.Join(old.Path+"/.git")))
		}
	}
	if err != nil && !errors.Is(err, git.ErrEnded) {
		return fmt.Errorf("%w: %w", ErrSubmodule, err)
	}
	return err
}

func (r resetter) layOutSubmodules(parent folder, from source) error {
	w := r.w
	index, err := parent.git().ReadIndex()
	gitlinks := index.Only(func(e git.Staged) bool { return e.IsSubmodule() })
	if err != nil || len(gitlinks) == 0 {
		return err
	}
	declared := parent.git().ReadConfig("--blob", ":.gitmodules")
	var active git.Config
	for _, e := range gitlinks {
		sub := submodule{Path: parent.path + e.Path, Commit: e.ID, Nested: parent.path != ""}
		name := nameOfModule(declared, e.Path)
		setting := func(key string) string {
			return cmp.Or(from.config.Get("submodule."+name+"."+key), declared.Get("submodule."+name+"."+key))
		}
		if name == "" || e.SkipWorktree || setting("update") == "none" {
			w.Submodules = append(w.Submodules, sub)
			if w.dir.IsFolder(sub.Path) { // git clean does not look inside it
				err = errors.Join(err, disk.RemoveAll(w.dir.Join(sub.Path)), os.Mkdir(w.dir.Join(sub.Path), 0o777))
			}
			continue
		}
		own := source{usersCopy: filepath.Join(from.usersCopy, "modules", name), url: resolveURL(from.url, setting("url"))}
		if embedded := filepath.Join(w.repo.Checkout, sub.Path, ".git"); git.Exists(embedded + "/HEAD") {
			own.usersCopy = embedded
		}
		if err := r.layOutSubmodule(sub, own); err != nil {
			return fmt.Errorf("%s: %w", sub.Path, err)
		}
		active = append(active, git.Setting{Key: "submodule." + name + ".url", Value: own.url})
	}
	config, openErr := os.OpenFile(w.dir.Join(parent.path+".git/config"), os.O_WRONLY|os.O_APPEND, 0)
	if openErr != nil {
		return openErr
	}
	_, writeErr := config.Write(active.File())
	return errors.Join(err, writeErr, config.Close())
}

func (r resetter) layOutSubmodule(sub submodule, from source) (err error) {
	w := r.w
	if sub.Mirror, err = from.mirror(r.ctx, w.pool, sub.Commit); err != nil {
		return err
	}
	if !w.dir.IsFolder(sub.Path) {
		return errors.New("it is not a folder")
	}
	w.Submodules = append(w.Submodules, sub)
	f := w.folderOf(r.ctx, sub)
	f.cmd = f.cmd.WithConfig("core.sparseCheckout=false")
	refs, err := f.cmd.Refs("refs/remotes/", "refs/tags/")
	if err = cmp.Or(err, f.checkOut(sub.Commit, false)); err == nil {
		err = w.pool.gitDirs.WriteSubmodule(f.repository(sub.Commit, refs), sub.Mirror, from.url)
	}
	err = cmp.Or(err, disk.CopyAll(filepath.Join(sub.Mirror, "shallow"), w.dir.Join(f.path+".git/shallow")))
	return cmp.Or(err, r.layOutSubmodules(f, from))
}

// mirror returns a repository in the pool that has a submodule's commit.
func (from source) mirror(ctx context.Context, p *Pool, commit string) (dir string, err error) {
	dir = filepath.Join(p.Dir, mirrorsFolder, fmt.Sprintf("%.6x", sha256.Sum256([]byte(from.usersCopy+"\n"+from.url))))
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return "", err
	}
	held, err := flock.Take(dir+lockSuffix, syscall.LOCK_EX)
	if err != nil {
		return "", err
	}
	defer held.Close()
	// As for `git submodule`, an address from the tree is not the user's own word.
	cmd := p.repo.Cmd.WithContext(ctx).WithEnv("GIT_DIR="+dir, "GIT_PROTOCOL_FROM_USER=0")
	has := func() bool { return cmd.Run("rev-list", "--quiet", commit, "--not", "--all") == nil }
	if has() {
		return dir, nil
	}
	origin := from.url
	fetch := []string{"fetch", "--quiet", "--no-auto-gc", "--no-recurse-submodules", "--update-shallow", "--force", "--"}
	tries := [][]string{
		{from.url, "refs/heads/*:refs/remotes/origin/*", "refs/tags/*:refs/tags/*"},
		{from.url, commit + ":refs/wanted/" + commit},
	}
	if git.Exists(from.usersCopy) {
		origin = from.usersCopy // Git LFS asks the origin for its files
		tries = slices.Insert(tries, 0, []string{origin, "HEAD:refs/users/HEAD", "refs/heads/*:refs/users/heads/*",
			"refs/remotes/*:refs/remotes/*", "refs/tags/*:refs/tags/*"})
	}
	format := cmp.Or(p.repo.Config().Get("extensions.objectformat"), "sha1")
	err = cmd.Run("init", "--quiet", "--bare", "--template=", "--object-format="+format)
	if err := errors.Join(err, cmd.Run("config", "remote.origin.url", origin)); err != nil {
		return "", err
	}
	for _, try := range tries {
		fetcher := cmd
		if try[0] == from.usersCopy {
			fetcher = cmd.WithConfig("protocol.file.allow=always")
		}
		if err = fetcher.Run(append(fetch, try...)...); has() {
			return dir, nil
		}
	}
	return "", fmt.Errorf("its commit %.12s is neither in your copy nor at %s: %w", commit, from.url, err)
}

const mirrorsFolder = "submodules"

// resolveURL takes an address that starts with dots from that of the repository above.
func resolveURL(parent, url string) string {
	if !strings.HasPrefix(url, "./") && !strings.HasPrefix(url, "../") {
		return url
	}
	host := parent[:len(parent)-len(strings.TrimLeft(parent[strings.Index(parent, ":")+1:], "/"))]
	return host + path.Join(parent[len(host):], url)
}

func nameOfModule(declared git.Config, path string) string {
	for _, s := range declared {
		section, name, key := s.Split()
		if section == "submodule" && key == "path" && s.Value == path && filepath.IsLocal(name) {
			return name
		}
	}
	return ""
}
