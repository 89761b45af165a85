package plan

import "sync"

// A Cache remembers what is worked out of the texts that many stages share,
// such as a gate's. Its zero value is ready, and it is safe for concurrent use.
type Cache struct{ results sync.Map }

func remember[V any](c *Cache, key any, work func() V) V {
	result, ok := c.results.Load(key)
	if !ok {
		result, _ = c.results.LoadOrStore(key, work())
	}
	return result.(V)
}
