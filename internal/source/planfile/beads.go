package planfile

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"ralph/internal/plan"
	"ralph/internal/project"
	"ralph/internal/text"
)

const trackerTimeout = time.Minute

// tracker is bd, whose database holds the truth of which the plan file is only an export.
type tracker struct {
	program string
	folder  string // .beads

	mu       sync.Mutex
	exported []byte // nil when it must be asked again
	asked    inputs // how things stood when it was
}

// trackerOf returns nil unless the plan is beads' own export and bd is installed.
func trackerOf(p *project.Project, path string) *tracker {
	file := p.Path(path)
	if !strings.HasSuffix(file, "/"+plan.BeadsExport) {
		return nil
	}
	program, err := exec.LookPath("bd")
	if _, noFolder := os.Stat(filepath.Dir(file)); err != nil || noFolder != nil {
		return nil
	}
	return &tracker{program: program, folder: filepath.Dir(file)}
}

func (t *tracker) run(args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), trackerTimeout)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, t.program, args...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = filepath.Dir(t.folder), &stderr, time.Second
	out, err := cmd.Output()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) { // a server that it starts may keep the pipes
		said := text.Line(stderr.String(), 400)
		return nil, fmt.Errorf("bd %s failed (%w): %s\nSee what is wrong with: bd doctor", args[0], err, said)
	}
	return out, nil
}

// export returns the issues, or nil if there is no tracker or it has no
// database, as in a fresh clone. Bd is slow, so it is asked once for each view.
func (t *tracker) export(now inputs) ([]byte, error) {
	if t == nil {
		return nil, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.exported == nil || now != t.asked {
		hadDatabase := t.hasDatabase()
		out, err := t.run("export")
		if err != nil && hadDatabase {
			return nil, err
		}
		t.exported, t.asked = append([]byte{}, bytes.TrimSpace(out)...), now
	}
	if len(t.exported) == 0 {
		return nil, nil
	}
	return t.exported, nil
}

func (t *tracker) hasDatabase() bool {
	files, _ := os.ReadDir(t.folder) // with no folder there is no database
	return slices.ContainsFunc(files, func(f os.DirEntry) bool {
		return strings.HasSuffix(f.Name(), "dolt") || strings.HasSuffix(f.Name(), ".db") || f.Name() == "redirect"
	})
}

func (t *tracker) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.exported = nil
}

// change has bd do what an edit would do to its export, and reports whether it has a database to do it in.
func (t *tracker) change(edit func([]byte) ([]byte, error)) (tracked bool, err error) {
	if t == nil {
		return false, nil
	}
	t.forget()
	defer t.forget()
	before, err := t.export(inputs{})
	if before == nil {
		return false, err
	}
	after, err := edit(before)
	if err != nil {
		return true, err
	}
	old := strings.Split(string(before), "\n")
	var changed []issue
	for i, line := range strings.Split(string(after), "\n") {
		if i < len(old) && line == old[i] {
			continue
		}
		one := issue{isNew: i >= len(old)}
		if err := json.Unmarshal([]byte(line), &one); err != nil {
			return true, fmt.Errorf("line %d of bd export is not an issue: %w", i+1, err)
		}
		changed = append(changed, one)
	}
	slices.SortStableFunc(changed, func(a, b issue) int { return a.rank() - b.rank() })
	for _, one := range changed {
		if _, err := t.run(one.command()...); err != nil {
			return true, err
		}
	}
	return true, t.confirm(changed)
}

// confirm is needed since bd can refuse a change and still exit 0.
func (t *tracker) confirm(wanted []issue) error {
	if len(wanted) == 0 {
		return nil
	}
	out, err := t.run("export")
	for line := range bytes.Lines(out) {
		var now issue
		differs := func(want issue) bool { return want.ID == now.ID && want.Status != now.Status }
		if json.Unmarshal(line, &now) != nil {
			continue
		}
		if i := slices.IndexFunc(wanted, differs); i >= 0 {
			return fmt.Errorf("bd left %s %s, not %s. See why with: %s",
				now.ID, now.Status, wanted[i].Status, text.Quote(append([]string{"bd"}, wanted[i].command()...)...))
		}
	}
	return err
}

// issue is a line of an export that an edit has changed or added.
type issue struct {
	ID, Title, Description, Status string
	Type                           string `json:"issue_type"`
	Dependencies                   []struct {
		On string `json:"depends_on_id"`
	}
	isNew bool
}

// rank puts an epic after its children, and one that holds it last. A child's id extends its parent's.
func (i issue) rank() int {
	if i.Type == "epic" {
		return 1<<10 - len(i.ID)
	}
	return 0
}

func (i issue) command() []string {
	switch {
	case i.isNew:
		args := []string{"create", "--id=" + i.ID, "--title=" + i.Title, "--description=" + i.Description}
		for _, need := range i.Dependencies {
			args = append(args, "--deps="+need.On)
		}
		return args
	case i.Status == "closed":
		// Forced, since bd takes a blocker that was skipped for one that still blocks.
		return []string{"close", i.ID, "--force"}
	}
	return []string{"update", i.ID, "--status=" + i.Status}
}
