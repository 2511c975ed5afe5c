package forge

import (
	"context"
	"time"
)

func (c *client) Changed(ctx context.Context, since time.Time) (map[int]time.Time, error) {
	all, err := c.changedSince(ctx, since)
	times := map[int]time.Time{}
	for _, issue := range all {
		times[issue.Number] = issue.Updated
	}
	return times, err
}
