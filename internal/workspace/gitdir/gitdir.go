// Package gitdir makes the private .git of a workspace, which borrows the user's
// objects and works like their repository, and cannot reach their remotes or hooks.
package gitdir

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"ralph/internal/git"
	"ralph/internal/workspace/disk"
)

// SparsePatterns is the file, in a git directory, that makes its checkout sparse.
const SparsePatterns = "info/sparse-checkout"

// Maker makes repositories in one pool of workspaces.
type Maker struct {
	repo *git.Repo
	disk func() git.Config
}

// NewMaker returns one for the user's repository.
func NewMaker(repo *git.Repo, poolDir string) *Maker {
	return &Maker{repo, sync.OnceValue(func() git.Config { return probeDisk(poolDir) })}
}

// Repository is a .git for an agent or a check, in the form that
// gitrepository-layout(5) describes. Writing it takes no process, and `git clone
// --shared` takes five.
type Repository struct {
	Dir       disk.Dir // that has its files
	Index     string   // the file to copy
	Head      string   // a commit, or "ref: NAME"
	Refs      []git.Ref
	ForChecks bool
}

// WriteTop gives the top of a workspace its repository.
func (m *Maker) WriteTop(r Repository) error {
	common, own := m.repo.Common, m.repo.GitDir
	err := m.write(r, filepath.Join(common, "objects"), borrowedConfig(m.repo))
	for name, from := range map[string]string{
		"shallow": common, "info/attributes": common, "info/exclude": common, SparsePatterns: own,
		"git-crypt": own, "crypt": common, // git-crypt's keys, and transcrypt's filter
	} {
		err = cmp.Or(err, disk.CopyAll(filepath.Join(from, name), r.Dir.Join(".git/"+name)))
	}
	if err != nil || m.repo.Config().Get("lfs.storage") == "" {
		return err
	}
	return m.borrowLargeFiles(r.Dir)
}

// borrowLargeFiles is for a user whose Git LFS files are not in .git. LFS looks for
// borrowed files only beside each alternate, so it gets an empty one, next to a link to theirs.
func (m *Maker) borrowLargeFiles(dir disk.Dir) error {
	empty, lfs := dir.Join(".git/borrowed/objects"), dir.Join(".git/borrowed/lfs")
	alternates := filepath.Join(m.repo.Common, "objects") + "\n" + empty + "\n"
	return errors.Join(
		os.MkdirAll(empty, 0o777), os.Mkdir(lfs, 0o777), os.Symlink(m.repo.LargeFiles(), filepath.Join(lfs, "objects")),
		os.WriteFile(dir.Join(".git/objects/info/alternates"), []byte(alternates), 0o666),
	)
}

// WriteSubmodule gives a submodule one that borrows from a mirror, and can fetch from url.
func (m *Maker) WriteSubmodule(r Repository, mirror, url string) error {
	config := slices.Concat(borrowedConfig(m.repo), fetchOnly("origin", url), git.Config{
		{Key: "remote.origin.fetch", Value: "+refs/heads/*:refs/remotes/origin/*"},
		{Key: "core.sparsecheckout", Value: "false"},
	})
	return m.write(r, filepath.Join(mirror, "objects"), config)
}

// write borrows from a folder of objects.
func (m *Maker) write(r Repository, objects string, config git.Config) error {
	dir := r.Dir.Join(".git")
	var packed strings.Builder
	for _, ref := range r.Refs {
		packed.WriteString(ref.ID + " " + ref.Name + "\n")
	}
	config = slices.Concat(config, m.fileSettings(r.ForChecks), git.Config{
		{Key: "core.repositoryformatversion", Value: "1"}, {Key: "core.bare", Value: "false"},
		{Key: "core.hookspath", Value: filepath.Join(dir, "hooks")},
		// The logs lead ralph to commits that no ref holds.
		{Key: "core.logallrefupdates", Value: "always"},
		// Its commits never land, so they need no key, and it is too short-lived to need packing.
		{Key: "commit.gpgsign", Value: "false"}, {Key: "tag.gpgsign", Value: "false"},
		{Key: "gc.auto", Value: "0"}, {Key: "maintenance.auto", Value: "false"},
	})
	if format := m.repo.Config().Get("extensions.objectformat"); format != "" {
		config = append(config, git.Setting{Key: "extensions.objectformat", Value: format})
	}
	write := func(name, data string) error { return os.WriteFile(filepath.Join(dir, name), []byte(data), 0o666) }
	return errors.Join(
		os.MkdirAll(filepath.Join(dir, "objects/info"), 0o777), os.Mkdir(filepath.Join(dir, "refs"), 0o777),
		os.Mkdir(filepath.Join(dir, "hooks"), 0o777),
		write("objects/info/alternates", objects+"\n"), write("packed-refs", packed.String()),
		write("config", string(config.File())), write("HEAD", r.Head+"\n"),
		git.CopyIndex(r.Index, filepath.Join(dir, "index")),
	)
}

var notBorrowed = []string{"core.worktree", "core.sharedrepository", "lfs.storage", "lfs.pushurl"}

// borrowedConfig is the user's, less what leads to their remotes, their hooks
// and their own folders. It has every file's settings, since an includeIf that
// holds for their checkout does not for a workspace.
func borrowedConfig(repo *git.Repo) (config git.Config) {
	theirs := repo.Config()
	for _, s := range theirs {
		switch section, name, key := s.Split(); section {
		case "branch", "credential", "extensions", "hook", "http", "include", "includeif",
			"push", "remotes", "safe", "submodule", "url":
		case "remote":
			// A partial clone has old files only on its remote.
			if theirs.Bool("remote."+name+".promisor", false) && key == "url" {
				config = append(config, fetchOnly(name, s.Value)...)
				config = append(config, git.Setting{Key: "remote." + name + ".promisor", Value: "true"})
			}
		default:
			if slices.Contains([]string{"core.excludesfile", "core.attributesfile"}, s.Key) {
				s.Value = repo.Path(s.Key)
			}
			if !slices.Contains(notBorrowed, s.Key) {
				config = append(config, s)
			}
		}
	}
	return config
}

// fetchOnly is a remote that refuses every push.
func fetchOnly(name, url string) git.Config {
	return git.Config{
		{Key: "remote." + name + ".url", Value: url},
		{Key: "remote." + name + ".pushurl", Value: filepath.Join(os.DevNull, "a workspace cannot push")},
	}
}
