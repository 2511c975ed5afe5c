// Package engine carries out what core decides. A Run takes items from a
// source, has agents work on them in pooled workspaces, judges the work, and
// delivers it to a target. Faces use this package and draw what it reports.
package engine

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"ralph/internal/checkout"
	"ralph/internal/config"
	"ralph/internal/git"
	"ralph/internal/journal"
	"ralph/internal/text"
	"ralph/internal/workspace"
)

// Project is a user's checkout, with what ralph keeps about it.
type Project struct {
	Repo     *git.Repo
	Checkout *checkout.Checkout
	// Getenv is where settings from the environment, and the user's own file, are found.
	Getenv func(string) string

	journal     *journal.Journal
	pool        *workspace.Pool
	inside      string   // the workspace that it was opened from, if any
	restingJobs sync.Map // a job's number → restingJob
	timelines   sync.Map // a scope → *keptTimeline
}

// Open opens the project that holds dir.
func Open(dir string) (*Project, error) {
	stateHome, err := StateHome()
	if err != nil {
		return nil, err
	}
	inside, served := workspace.Enclosing(dir)
	repo, err := git.Open(cmp.Or(served, dir))
	if err != nil {
		return nil, err
	}
	j, err := journal.Open(repo.StateDir())
	if err != nil {
		repo.Close()
		return nil, err
	}
	writer := checkout.New(repo)
	return &Project{Repo: repo, Checkout: writer, Getenv: os.Getenv, journal: j, pool: workspace.NewPool(repo, writer, stateHome), inside: inside}, nil
}

// CheckedOut returns the checkout's branch, or "" on a detached HEAD.
func (p *Project) CheckedOut() string { return p.pool.Shared.Branch() }

// Lent reports whether an agent or a check has the checkout.
func (p *Project) Lent() bool { return p.pool.Shared.Lent() }

// StateHome is the folder below which workspaces live.
func StateHome() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", errors.New("ralph needs a place for its workspaces; set HOME or XDG_STATE_HOME")
	}
	return filepath.Join(home, ".local", "state"), nil
}

// Notice says what became of a journal that could not be used, or is "".
func (p *Project) Notice() string { return p.journal.Notice }

// Close releases the project.
func (p *Project) Close() error {
	var closing sync.WaitGroup
	defer closing.Wait()
	closing.Go(p.Repo.Close)
	closing.Go(p.Checkout.Close)
	return p.journal.Close()
}

// Config loads the project's settings, with flags on top.
func (p *Project) Config(flags config.Overrides) (config.Config, error) {
	return config.Load(p.Repo.Checkout, p.Getenv, flags)
}

// path makes a path in the checkout absolute.
func (p *Project) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.Repo.Checkout, name)
}

// livePath is path for the plan and the notes, which are kept elsewhere while an
// agent has the checkout.
func (p *Project) livePath(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return p.pool.Shared.Path(name)
}

// repoVariable tells a ralph that a turn starts whose turn it is in.
const repoVariable = "RALPH_REPO"

// refuseInTurn keeps an agent from starting builds or passing its own work.
func (p *Project) refuseInTurn() error {
	if os.Getenv(repoVariable) == p.Repo.Common {
		return fmt.Errorf("this is inside a turn of this repository (task %s), from where ralph will not start or steer a build.\n"+
			"To ask a question or add a task, write to $RALPH_OUTBOX", os.Getenv("RALPH_TASK"))
	}
	return nil
}

// scope names one plan or job in the journal. Two plans may both have a T1,
// so refs and logs are kept apart by scope too.
type scope string

// The kinds of scope.
const (
	planKind   = "plan"
	loopKind   = "loop"
	errandKind = "errand"
)

// scopeOf also keeps apart the files of the user's several checkouts.
func (p *Project) scopeOf(kind, name string) scope {
	if p.Repo.GitDir != p.Repo.Common {
		kind += "@" + filepath.Base(p.Repo.GitDir)
	}
	return scope(kind + ":" + name)
}

func (s scope) name() string {
	_, name, _ := strings.Cut(string(s.untagged()), ":")
	return name
}

var unsafeInName = text.Regexp(`[^A-Za-z0-9_]+`)

func (s scope) slug() string {
	name := strings.Trim(unsafeInName().ReplaceAllString(s.name(), "-"), "-")
	return strings.TrimLeft(fmt.Sprintf("%s-%.4x", name[max(0, len(name)-40):], sha256.Sum256([]byte(s))), "-")
}

func (s scope) refs() string { return "refs/ralph/" + s.slug() + "/" }

const logDir = ".ralph/logs"

// The endings of log files.
const (
	turnLog    = ".jsonl"
	commandLog = ".log"
)

func (p *Project) logsOf(s scope) string { return filepath.Join(p.Repo.Checkout, logDir, s.slug()) }

func (p *Project) logPath(s scope, id, ending string) string {
	return filepath.Join(p.logsOf(s), id+ending)
}

// createRunLog makes a file for the output of a run that has no terminal.
func (p *Project) createRunLog() (*os.File, error) {
	if err := p.makeLogDir(); err != nil {
		return nil, err
	}
	return os.CreateTemp(p.path(logDir), time.Now().Format("run-20060102-150405-*.log"))
}

// makeLogDir makes the folder for logs, which ignores itself.
func (p *Project) makeLogDir() error {
	ignore := p.path(logDir + "/.gitignore")
	if _, err := os.Stat(ignore); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(ignore), 0o777); err != nil {
		return err
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o666)
}
