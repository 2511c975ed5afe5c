package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"ralph/internal/git"
)

// repository is a .git for an agent or a check, in the form that
// gitrepository-layout(5) describes. Writing it takes no process, and `git clone
// --shared` takes five.
type repository struct {
	head    string // a commit, or "ref: NAME"
	objects string // the folder that it borrows from
	refs    []git.Ref
	config  git.Config
}

func (r repository) write(f folder) error {
	dir := f.w.file(f.path + ".git")
	var packed strings.Builder
	for _, ref := range r.refs {
		packed.WriteString(ref.ID + " " + ref.Name + "\n")
	}
	config := slices.Concat(r.config, f.w.pool.fileSettings(f.w.Role), git.Config{
		{Key: "core.repositoryformatversion", Value: "1"}, {Key: "core.bare", Value: "false"},
		{Key: "core.hookspath", Value: filepath.Join(dir, "hooks")},
		// The logs lead ralph to commits that no ref holds.
		{Key: "core.logallrefupdates", Value: "always"},
		// Its commits never land, so they need no key, and it is too short-lived to need packing.
		{Key: "commit.gpgsign", Value: "false"}, {Key: "tag.gpgsign", Value: "false"},
		{Key: "gc.auto", Value: "0"}, {Key: "maintenance.auto", Value: "false"},
	})
	if format := f.w.repo.Config().Get("extensions.objectformat"); format != "" {
		config = append(config, git.Setting{Key: "extensions.objectformat", Value: format})
	}
	write := func(name, data string) error { return os.WriteFile(filepath.Join(dir, name), []byte(data), 0o666) }
	return errors.Join(
		os.MkdirAll(filepath.Join(dir, "objects/info"), 0o777), os.Mkdir(filepath.Join(dir, "refs"), 0o777),
		os.Mkdir(filepath.Join(dir, "hooks"), 0o777),
		write("objects/info/alternates", r.objects+"\n"), write("packed-refs", packed.String()),
		write("config", string(config.File())), write("HEAD", r.head+"\n"),
		git.CopyIndex(f.index(), filepath.Join(dir, "index")),
	)
}

const sparsePatterns = "info/sparse-checkout"

// writeRepository gives the top of a workspace a repository that works like the user's.
func (w *Workspace) writeRepository(top folder, l Layout, refs []git.Ref) error {
	own := repository{head: l.Commit, objects: filepath.Join(w.repo.Common, "objects"), refs: refs, config: borrowedConfig(w.repo)}
	if l.OnBranch {
		own.head = "ref: " + git.Heads + l.Branch
	}
	err := own.write(top)
	for name, from := range map[string]string{
		"shallow": w.repo.Common, "info/attributes": w.repo.Common, "info/exclude": w.repo.Common, sparsePatterns: w.repo.GitDir,
		// git-crypt's keys, and transcrypt's filter
		"git-crypt": w.repo.GitDir, "crypt": w.repo.Common,
	} {
		err = cmp.Or(err, copyAll(filepath.Join(from, name), w.file(".git/"+name)))
	}
	return err
}

// borrowedConfig is the user's, less what leads to their remotes, their hooks
// and their own folders. It has every file's settings, since an includeIf that
// holds for their checkout does not for a workspace.
func borrowedConfig(repo *git.Repo) (config git.Config) {
	theirs := repo.Config()
	for _, s := range theirs {
		switch section, name, key := s.Split(); section {
		case "branch", "credential", "extensions", "hook", "http", "include", "includeif", "push", "remotes", "safe", "submodule", "url":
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
			if !slices.Contains([]string{"core.worktree", "core.sharedrepository", "lfs.storage", "lfs.pushurl"}, s.Key) {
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

// copyAll copies a file or a folder that may not exist, and leaves alone what is there already.
func copyAll(from, to string) error {
	return filepath.WalkDir(from, func(path string, _ fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			return nil
		}
		target := to + path[len(from):]
		if info, _ := os.Stat(path); err != nil || info == nil || !info.Mode().IsRegular() || git.Exists(target) {
			return err
		}
		return errors.Join(os.MkdirAll(filepath.Dir(target), 0o777), replaceWithCopy(path, target))
	})
}

// theirs runs git in a repository that an agent has had, whose config may name
// any program. It is only for commands that read refs and objects, which would
// start one only as a file monitor or to fetch.
func (w *Workspace) theirs(ctx context.Context, folder string) git.Cmd {
	gitDir := w.file(folder + ".git")
	if folder == "" {
		gitDir = w.gitDir()
	}
	return w.repo.Cmd.WithContext(ctx).In(w.Path).WithConfig("core.fsmonitor=false").WithEnv(
		"GIT_DIR="+gitDir, "GIT_WORK_TREE="+w.file(folder), "GIT_ALLOW_PROTOCOL=none",
		"GIT_ALTERNATE_OBJECT_DIRECTORIES="+quotePath(filepath.Join(w.repo.Common, "objects")))
}

// gitDir is where the workspace's own HEAD and index are.
func (w *Workspace) gitDir() string {
	if w.Loan != nil {
		return w.repo.GitDir
	}
	return cmp.Or(w.GitDir, w.file(".git"))
}

// quotePath keeps a colon from splitting a path in one of git's lists.
func quotePath(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path) + `"`
}
