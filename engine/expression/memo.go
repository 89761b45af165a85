package expression

import (
	"sync"
	"weak"
)

// A memo keeps what can be made again, until the garbage collector takes it. A term's
// tree and code are a hundred times its source, and most terms are evaluated once.
type memo[T any] struct {
	mu   sync.Mutex
	kept weak.Pointer[T]
}

func (m *memo[T]) get(build func() (*T, error)) (made *T, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if made = m.kept.Value(); made == nil {
		if made, err = build(); err == nil {
			m.kept = weak.Make(made)
		}
	}
	return made, err
}
