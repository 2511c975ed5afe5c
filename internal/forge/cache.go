package forge

import "sync"

// cacheBytes bounds each half of a cache.
const cacheBytes = 16 << 20

// A cache forgets what has gone unused while cacheBytes of other things were used.
type cache[V any] struct {
	mu           sync.Mutex
	newer, older map[string]cached[V]
	bytes        int // in newer
}

type cached[V any] struct {
	value V
	bytes int
}

func (c *cache[V]) get(key string) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	item, ok := c.newer[key]
	if !ok {
		item, ok = c.older[key]
		if ok {
			c.keep(key, item)
		}
	}
	return item.value, ok
}

// put is told the value's size, or 0 if that is small.
func (c *cache[V]) put(key string, value V, bytes int) {
	const overhead = 1024
	c.mu.Lock()
	defer c.mu.Unlock()
	c.keep(key, cached[V]{value, bytes + overhead})
}

func (c *cache[V]) keep(key string, item cached[V]) {
	c.bytes += item.bytes - c.newer[key].bytes
	if c.newer == nil || c.bytes > cacheBytes {
		c.older, c.newer = c.newer, map[string]cached[V]{}
		c.bytes = item.bytes
	}
	c.newer[key] = item
}
