package handover

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"ralph/internal/core"
	"ralph/internal/mask"
	"ralph/internal/project"
	"ralph/internal/publish"
	"ralph/internal/remote"
	"ralph/internal/secret"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Sender pushes unlanded work beside a run, after each turn.
type Sender struct {
	*Store
	pusher *publish.Pusher
	filter *secret.Filter
	notice func(string)

	receipts map[string]string // by task, the one that its last offer would get
	mu       sync.Mutex
	due      map[string]offered
}

// offered is a task as it stood when it was offered.
type offered struct {
	work.Spec
	handover     work.Handover
	tip, receipt string
	empty        bool // worth pushing only to take back what was pushed before
}

// Offer has whatever has changed pushed. Only the loop calls it.
func (s *Sender) Offer(state *core.State) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, t := range state.Tasks {
		switch h, ok := t.Handover(); {
		case t.Mark == work.Done: // its work stays due, since the branch's push may fail
		case !t.Touched() || t.IsTry(): // the task takes over the work that is worth pushing
			delete(s.due, id)
		case !t.MidTurn():
			if receipt := s.receipt(id, h); receipt != s.receipts[id] {
				s.receipts[id] = receipt
				s.due[id] = offered{Spec: t.Spec, handover: h, tip: state.Tip, receipt: receipt, empty: !ok}
				s.pusher.Request()
			}
		}
	}
}

func (s *Sender) pushDue(ctx context.Context) error {
	s.mu.Lock()
	due := slices.Collect(maps.Values(s.due))
	s.mu.Unlock()
	due = slices.DeleteFunc(due, func(task offered) bool { return s.has(task.receipt) })
	if len(due) == 0 {
		return nil
	}
	there, err := s.list(ctx)
	if err != nil {
		return fmt.Errorf("pushing the work that has not landed to %s: %w", s.Remote.Name, err)
	}
	var spent []string
	for _, task := range due {
		earlier := s.exchanged(task.ID)
		if _, newest := there.newest(s.folder(task.Spec)); task.empty && !earlier[newest] {
			continue
		}
		if failed := s.push(ctx, task); failed != nil { // the others may yet get through
			err = cmp.Or(err, fmt.Errorf("pushing %s's work to %s: %w", task.ID, s.Remote.Name, failed))
			continue
		}
		for ref, commit := range there[s.folder(task.Spec)] {
			if earlier[commit] {
				spent = append(spent, ref)
			}
		}
	}
	_ = s.Remote.Delete(ctx, spent) // or else they go once the task has landed
	return err
}

func (s *Sender) push(ctx context.Context, task offered) error {
	h := task.handover
	base, files := task.tip, task.tip
	if h.Work != nil {
		base, files = h.Work.Base, h.Work.Commit
	}
	known := slices.Collect(maps.Keys(s.exchanged(task.ID)))
	out := remote.Outgoing{Repo: s.p.Repo, Remote: s.Remote.Name, Commit: base, Branch: s.branch, Known: known}
	if err := out.RefuseUsersCommits(ctx); err != nil {
		return err
	}
	files, err := s.p.Repo.TreeOf(files)
	if err != nil {
		return err
	}
	fit, err := s.filter.Strip(base, files)
	if err != nil {
		return err
	}
	h.Digest = task.Digest
	h.Withheld = slices.Clone(h.Withheld)
	for _, path := range work.FirstFew(fit.Withheld) {
		h.Withheld = append(h.Withheld, secret.Finding(path, "in the clone that made it"))
	}
	if fit.Withheld != nil {
		s.notice(task.ID + "'s work is pushed without what looks like a secret: " + text.List(fit.Withheld))
	}
	note, err := json.Marshal(h)
	if err != nil {
		return err
	}
	note = []byte(mask.Strings(string(note), secret.Hide)) // it names the files, also those that are withheld
	message, err := remote.Message{Parent: fit.Base, Files: fit.Files, Note: note}.Store(s.p.Repo)
	if err != nil {
		return err
	}
	ref := fmt.Sprintf("%s/%d", s.folder(task.Spec), time.Now().UnixMilli())
	if err := s.Remote.Put(ctx, ref, message); err != nil {
		return err
	}
	s.Remote.Remember(task.receipt, message)
	return nil
}

// Finish returns how the last push went. Once the branch is pushed, it deletes
// the messages of the tasks that have landed.
func (s *Sender) Finish(ctx context.Context, state *core.State, trailer string, branchPushed bool) error {
	s.pusher.Request() // makes good a failure in the course of the run
	if err := s.pusher.Finish(); err != nil || !branchPushed {
		return err
	}
	if err := s.deleteLanded(ctx, state, trailer); err != nil {
		s.notice("old refs stay under " + workRefs + " on " + s.Remote.Name + " until the next build: " + err.Error())
	}
	return nil
}

func (s *Sender) deleteLanded(ctx context.Context, state *core.State, trailer string) error {
	there, err := s.list(ctx)
	if err != nil || len(there) == 0 {
		return err
	}
	landed, _ := s.p.Repo.LandedTasks(state.Tip, trailer) // at worst their messages stay
	var spent []string
	for id, t := range state.Tasks {
		if t.Mark == work.Done && landed[id] != "" {
			spent = slices.AppendSeq(spent, maps.Keys(there[s.folder(t.Spec)]))
		}
	}
	return s.Remote.Delete(ctx, spent)
}

// StartSender returns a run's. Call Finish afterwards.
func StartSender(ctx context.Context, env *project.Env, store *Store) *Sender {
	s := &Sender{
		Store: store, filter: secret.NewFilter(env, store.Remote), notice: env.Notice,
		receipts: map[string]string{}, due: map[string]offered{},
	}
	s.pusher = publish.StartPusher(ctx, s.pushDue, func() {
		env.Notice("pushing the work that has not landed failed; it is safe here")
	})
	return s
}
