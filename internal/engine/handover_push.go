package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"ralph/internal/core"
	"ralph/internal/fleet"
	"ralph/internal/remote"
	"ralph/internal/text"
)

// courier pushes unlanded work beside the run, after each turn. A nil courier
// does nothing.
type courier struct {
	*shelf
	pusher *pusher
	screen screen
	masker *fleet.Masker
	notice func(string)

	offered map[string]string // by task, the receipt that its last consignment would get
	mu      sync.Mutex
	due     map[string]consignment
}

// consignment is a task as it stood when it was offered.
type consignment struct {
	core.Spec
	handover     core.Handover
	tip, receipt string
	empty        bool // worth pushing only to take back what was pushed before
}

func (r *Run) startCourier(ctx context.Context) *courier {
	c := &courier{
		shelf: r.shelf, screen: screen{Project: r.Project, remote: r.shelf.depot, copied: r.copied()}, masker: fleet.NewMasker(os.Environ()),
		notice: r.observer.Notice, offered: map[string]string{}, due: map[string]consignment{},
	}
	c.pusher = r.startPusher(ctx, c.pushDue, "pushing the work that has not landed failed; it is safe here")
	return c
}

// offer has whatever has changed pushed. Only the loop calls it.
func (c *courier) offer(state *core.State) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, it := range state.Items {
		switch h, ok := it.Handover(); {
		case it.Mark == core.Done: // its work stays due, since the branch's push may fail
		case !it.Touched():
			delete(c.due, id)
		case !it.MidTurn():
			if receipt := c.receipt(id, h); receipt != c.offered[id] {
				c.offered[id], c.due[id] = receipt, consignment{it.Spec, h, state.Tip, receipt, !ok}
				c.pusher.request()
			}
		}
	}
}

func (c *courier) pushDue(ctx context.Context) error {
	c.mu.Lock()
	due := slices.Collect(maps.Values(c.due))
	c.mu.Unlock()
	if due = slices.DeleteFunc(due, func(task consignment) bool { return c.has(task.receipt) }); len(due) == 0 {
		return nil
	}
	there, err := c.list(ctx)
	if err != nil {
		return fmt.Errorf("pushing the work that has not landed to %s: %w", c.depot.Name, err)
	}
	var spent []string
	for _, task := range due {
		earlier := c.exchanged(task.ID)
		if _, newest := there.newest(c.folder(task.Spec)); task.empty && !earlier[newest] {
			continue
		}
		if failed := c.push(ctx, task); failed != nil { // the others may yet get through
			err = cmp.Or(err, fmt.Errorf("pushing %s's work to %s: %w", task.ID, c.depot.Name, failed))
			continue
		}
		for ref, commit := range there[c.folder(task.Spec)] {
			if earlier[commit] {
				spent = append(spent, ref)
			}
		}
	}
	_ = c.depot.Delete(ctx, spent) // or else they go once the task has landed
	return err
}

func (c *courier) push(ctx context.Context, task consignment) error {
	h, base, files := task.handover, task.tip, task.tip
	if h.Work != nil {
		base, files = h.Work.Base, h.Work.Commit
	}
	files, err := c.Repo.TreeOf(files)
	if err != nil {
		return err
	}
	fit, err := c.screen.fit(base, files)
	if err != nil {
		return err
	}
	h.Digest, h.Withheld = task.Digest, slices.Clone(h.Withheld)
	for _, path := range fit.withheld[:min(len(fit.withheld), findingsKept)] {
		h.Withheld = append(h.Withheld, text.Line(path, 200)+": looks like a secret or holds uncommitted text, so it is not in the work; it stays in the clone that made it")
	}
	if fit.withheld != nil {
		c.notice(task.ID + "'s work is pushed without what looks like a secret: " + fileList(fit.withheld))
	}
	note, err := json.Marshal(h)
	if err != nil {
		return err
	}
	parcel, err := remote.Message{Parent: fit.base, Files: fit.files, Note: []byte(c.masker.Mask(string(note)))}.Store(c.Repo)
	if err == nil {
		err = c.depot.Put(ctx, fmt.Sprintf("%s/%d", c.folder(task.Spec), time.Now().UnixMilli()), parcel)
	}
	if err == nil {
		c.depot.Remember(task.receipt, parcel)
	}
	return err
}

// finish returns how the last push went. Once the branch is pushed, it deletes
// the parcels of the tasks that have landed.
func (c *courier) finish(ctx context.Context, state *core.State, plan *planFile, branchPushed bool) error {
	if c == nil {
		return nil
	}
	c.pusher.request() // makes good a failure in the course of the run
	if err := c.pusher.finish(false); err != nil || !branchPushed {
		return err
	}
	there, err := c.list(ctx)
	var spent []string
	if len(there) > 0 {
		landed, _ := c.Repo.LandedTasks(state.Tip, plan.trailer())
		for id, it := range state.Items {
			if it.Mark == core.Done && landed[id] != "" {
				spent = slices.AppendSeq(spent, maps.Keys(there[c.folder(it.Spec)]))
			}
		}
	}
	if err = cmp.Or(err, c.depot.Delete(ctx, spent)); err != nil {
		c.notice("old refs stay under " + workRefs + " on " + c.depot.Name + " until the next build: " + err.Error())
	}
	return nil
}
