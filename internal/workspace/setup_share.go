package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"ralph/internal/git"
	"ralph/internal/workspace/setup"
)

const setupsFolder = "setups"

// Sharing lets a workspace get what setup made in another, and pass on what it makes.
type Sharing struct {
	// InPlace reports whether setup does something for each workspace that a copy would lack.
	InPlace func() bool
}

// sharedSetup is one workspace's use of the pool's store.
type sharedSetup struct {
	ctx context.Context
	w   *Workspace
	key string
}

func newSharedSetup(ctx context.Context, w *Workspace, l Layout) sharedSetup {
	key, config := sha256.New(), w.repo.Config()
	fmt.Fprintf(key, "%q %q %t", l.Setup, w.Settings, l.SetupIsKnown)
	if config.Bool("core.sparsecheckout", false) || config.Get("core.eol") == "crlf" ||
		config.Bool("core.autocrlf", false) { // a turn has other files than a check
		fmt.Fprint(key, w.Role)
	}
	return sharedSetup{ctx, w, fmt.Sprintf("%.10x", key.Sum(nil))}
}

// setUp copies what setup made elsewhere, or else calls run and passes on what that makes.
func (s sharedSetup) setUp(l Layout, run func() error) error {
	w, store := s.w, s.w.pool.setups
	done, err := store.Await(s.ctx, s.key, w.Tree)
	if err != nil {
		return err
	}
	defer done()
	has, inPlace := store.Has(s.key, w.Tree)
	if has {
		done()
		if copied, err := s.copyIn(l); copied {
			return err
		}
	}
	if !inPlace {
		defer s.setCachesAside()()
	}
	if inPlace || !s.isUntouched() {
		done()
		return run()
	}
	if err := run(); err != nil {
		return err
	}
	// A setup that leaves nothing here has done its work elsewhere, maybe under this workspace's name.
	e := setup.Entry{Result: w.setupCache().Last(), Made: w.Made, Bare: w.Bare}
	e.InPlace = len(w.Made) == 0 || l.Sharing.InPlace() ||
		slices.ContainsFunc(w.Copied, func(path string) bool { return withinAny(path, w.Made) })
	_ = store.Put(s.ctx, s.key, w.dir, e) // without it, the others run setup themselves
	return nil
}

func (s sharedSetup) copyIn(l Layout) (copied bool, err error) {
	w := s.w
	e, copied := w.pool.setups.Get(s.ctx, s.key, w.Tree, w.dir)
	if !copied {
		return false, nil
	}
	w.Made, w.Bare = e.Made, e.Bare
	if err := w.setupCache().Store(w.Tree, e.Seen); err != nil {
		return true, err
	}
	w.Setup = l.Setup
	return true, w.save()
}

// setCachesAside moves what the reset has kept out of setup's sight, so that what it makes is fit for
// any workspace. A setup that fills a cache itself would be slow without it, and so keeps them.
func (s sharedSetup) setCachesAside() (putBack func()) {
	w := s.w
	if len(w.Keep) == 0 || w.setupCache().Last().FillsCache {
		return func() {}
	}
	kept, _ := listMatching(w.folders(s.ctx)[0].git(), excluding(w.Keep)...) // isUntouched finds any that stay
	kept = slices.DeleteFunc(kept, func(path string) bool {
		return slices.ContainsFunc(w.Copied, func(copied string) bool { return git.Within(copied, path) })
	})
	return w.dir.SetAside(kept, w.privateFile("caches"))
}

// isUntouched reports whether the reset has kept nothing of what a turn or a check left.
func (s sharedSetup) isUntouched() bool {
	if len(s.w.Keep) == 0 {
		return true
	}
	for _, f := range s.w.folders(s.ctx) {
		others, err := f.git().Fields("ls-files", "-z", "--others")
		isKept := func(path string) bool { return s.w.Stamps[f.path+path] == "" }
		if err != nil || slices.ContainsFunc(others, isKept) {
			return false
		}
	}
	return true
}
