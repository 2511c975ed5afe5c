package gitdir

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ralph/internal/git"
	"ralph/internal/text"
	"ralph/internal/workspace/disk"
)

// FilesCmd runs git on a folder's files, with the objects, filters and attributes
// of a repository that ralph trusts.
func (m *Maker) FilesCmd(ctx context.Context, gitDir, dir string, forChecks bool) git.Cmd {
	cmd := m.repo.Cmd.WithContext(ctx).In(dir).WithEnv("GIT_DIR="+gitDir, "GIT_WORK_TREE="+dir)
	for _, s := range slices.Concat(m.fileSettings(forChecks), m.filtersInCheckout()) {
		cmd = cmd.WithConfig(s.Key + "=" + s.Value)
	}
	return cmd.WithConfig("checkout.workers=0", "lfs.remote.searchall=true")
}

// fileSettings replace those of the user's that describe their own checkout, or
// would let git overlook a change. A check gets every file, as it is stored.
func (m *Maker) fileSettings(forChecks bool) git.Config {
	settings := slices.Concat(m.disk(), m.anchoredFilters(), git.Config{
		{Key: "core.fsmonitor", Value: "false"}, {Key: "core.untrackedcache", Value: "false"},
		{Key: "core.splitindex", Value: "false"}, {Key: "index.sparse", Value: "false"},
		{Key: "core.ignorestat", Value: "false"}, {Key: "core.trustctime", Value: "true"},
		{Key: "core.checkstat", Value: "default"},
	})
	if !forChecks {
		return settings
	}
	return append(settings, git.Config{
		{Key: "core.sparsecheckout", Value: "false"},
		{Key: "core.autocrlf", Value: "false"}, {Key: "core.eol", Value: "lf"},
	}...)
}

// anchoredFilters returns the filters that name a file of the checkout, with its
// whole path. A workspace may lack the file, and git then does without the filter.
func (m *Maker) anchoredFilters() (filters git.Config) {
	for _, s := range m.repo.Config() {
		section, _, _ := s.Split()
		words := strings.Split(s.Value, " ")
		for i, word := range words {
			file := filepath.Join(m.repo.Checkout, word)
			mayBeFile := filepath.IsLocal(word) && (i > 0 || strings.Contains(word, "/"))
			if section == "filter" && mayBeFile && git.Exists(file) && !disk.IsDir(file) {
				words[i] = text.Quote(file)
			}
		}
		if anchored := strings.Join(words, " "); anchored != s.Value {
			filters = append(filters, git.Setting{Key: s.Key, Value: anchored})
		}
	}
	return filters
}

// filtersInCheckout has the user's filters start in their checkout. They run outside the sandbox, and
// from a workspace one such as `python -m tools.strip` would run what an agent has written.
// Git LFS runs nothing of the project's, and wants to start in its work tree.
func (m *Maker) filtersInCheckout() (filters git.Config) {
	for _, s := range m.repo.Config() {
		section, _, key := s.Split()
		if section != "filter" || !slices.Contains([]string{"clean", "smudge", "process"}, key) {
			continue
		}
		if checkout := m.repo.Checkout; s.Value != "" && !strings.HasPrefix(s.Value, "git-lfs ") {
			if key != "process" { // git expands %f in the others
				checkout = strings.ReplaceAll(checkout, "%", "%%")
			}
			s.Value = text.Quote("cd", checkout) + " || exit; " + s.Value
		}
		filters = append(filters, s)
	}
	return filters
}

// CheckoutSettings changes when git would make other files of the same tree.
func (m *Maker) CheckoutSettings() string {
	digest := sha256.New()
	for _, s := range m.repo.Config() {
		if section, _, _ := s.Split(); section == "core" || section == "filter" {
			fmt.Fprintf(digest, "%q", s)
		}
	}
	sparse, attributes := filepath.Join(m.repo.GitDir, SparsePatterns), filepath.Join(m.repo.Common, "info/attributes")
	for _, file := range []string{sparse, attributes} {
		data, _ := os.ReadFile(file) // most repositories have neither
		fmt.Fprintf(digest, "%q", data)
	}
	return fmt.Sprintf("%.4x", digest.Sum(nil))
}

// probeDisk finds what the pool's file system can do. Git's config says that only of the user's.
func probeDisk(dir string) git.Config {
	modes, links, ignoresCase := true, true, false
	if dir, err := os.MkdirTemp(dir, "probe-"); err == nil {
		defer func() { _ = os.RemoveAll(dir) }()
		file := filepath.Join(dir, "file")
		_ = os.WriteFile(file, nil, 0o600)
		before, _ := os.Stat(file)
		_ = os.Chmod(file, 0o700)
		after, err := os.Stat(file)
		modes = err == nil && before.Mode() != after.Mode()
		links = os.Symlink("file", filepath.Join(dir, "link")) == nil
		ignoresCase = git.Exists(filepath.Join(dir, "FILE"))
	}
	return git.Config{
		{Key: "core.filemode", Value: strconv.FormatBool(modes)},
		{Key: "core.symlinks", Value: strconv.FormatBool(links)},
		{Key: "core.ignorecase", Value: strconv.FormatBool(ignoresCase)},
	}
}

// IgnoresCase reports whether the pool's file system does.
func (m *Maker) IgnoresCase() bool { return m.disk().Bool("core.ignorecase", false) }
