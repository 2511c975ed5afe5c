package forge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"ralph/internal/text"
)

var (
	blockerPhrase = text.Regexp(`(?i)\b(?:blocked\s+by|depends\s+on)((?:[\s,:*&-]*(?:and\s+)?#\d{1,9}\b)+)`)
	digits        = text.Regexp(`\d+`)
)

// maxNamedBlockers bounds the requests that one issue's text can cause.
const maxNamedBlockers = 50

func namedBlockers(body string) (all []Blocker) {
	for _, phrase := range blockerPhrase().FindAllStringSubmatch(body, -1) {
		for _, number := range digits().FindAllString(phrase[1], -1) {
			n, _ := strconv.Atoi(number) // nine digits at most
			all = append(all, Blocker{Number: n})
		}
	}
	return all[:min(len(all), maxNamedBlockers)]
}

// blockerStates remembers which blockers are open, so that one request a poll keeps them all up to date.
type blockerStates struct {
	sync.Mutex
	open  map[int]bool
	since time.Time // nothing that changed before this is missed
}

func (c *client) addBlockers(ctx context.Context, issues []Issue) error {
	c.states.Lock()
	defer c.states.Unlock()
	refresh := sync.OnceValue(func() error { return c.refreshStates(ctx) })
	open := map[Blocker]bool{}
	for _, issue := range issues {
		open[Blocker{Number: issue.Number}] = issue.Open
	}
	for i, issue := range issues {
		recorded, err := c.recordedBlockers(ctx, issue)
		if err != nil {
			return err
		}
		for _, b := range slices.Concat(recorded, namedBlockers(issue.Body)) {
			if strings.EqualFold(b.Repo, c.repo) {
				b.Repo = ""
			}
			if _, known := open[b]; !known {
				if err := refresh(); err != nil {
					return err
				}
				if open[b], err = c.isOpen(ctx, b); err != nil {
					return err
				}
			}
			itself := b == Blocker{Number: issue.Number}
			if open[b] && !itself && !slices.Contains(issues[i].Blockers, b) {
				issues[i].Blockers = append(issues[i].Blockers, b)
			}
		}
	}
	return nil
}

// recordedBlockers asks for an issue's dependencies only when the issue has changed.
func (c *client) recordedBlockers(ctx context.Context, issue Issue) ([]Blocker, error) {
	key := fmt.Sprint(c.repo, "#", issue.Number, issue.Updated, issue.dependencies)
	if known, ok := c.conn.dependencies.get(key); ok || issue.dependencies == 0 {
		return known, nil
	}
	// Times are in seconds, so an issue that changed in this one can change again unseen.
	settled := c.conn.forgeTime().After(issue.Updated)
	all, err := c.blockedBy(ctx, issue.Number)
	if errors.Is(err, ErrNotFound) { // the repository has dependencies turned off
		err = nil
	}
	if err == nil && settled {
		c.conn.dependencies.put(key, all, 0)
	}
	return all, err
}

func (c *client) refreshStates(ctx context.Context) error {
	s, now := &c.states, c.conn.forgeTime().Add(-time.Second)
	if len(s.open) == 0 {
		s.open, s.since = map[int]bool{}, now
		return nil
	}
	changed, err := c.changedSince(ctx, s.since)
	if err != nil || len(changed) == 0 { // the same request next time can be "not modified"
		return err
	}
	for _, issue := range changed {
		if _, ok := s.open[issue.Number]; ok {
			s.open[issue.Number] = issue.Open
		}
	}
	s.since = now
	return nil
}

func (c *client) isOpen(ctx context.Context, b Blocker) (bool, error) {
	if b.Repo != "" {
		issue, err := c.in(b.Repo).issue(ctx, b.Number)
		if errors.Is(err, ErrNotFound) || errors.Is(err, ErrAccess) { // it is there, but not for us to see
			return true, nil
		}
		return issue.Open, err
	}
	if open, ok := c.states.open[b.Number]; ok {
		return open, nil
	}
	issue, err := c.issue(ctx, b.Number)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return false, err
	}
	c.states.open[b.Number] = issue.Open
	return issue.Open, nil
}
