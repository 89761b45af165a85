package engine

import (
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/fleet/fleet/engine/machine"
)

// Memory is a Journal that lasts as long as the process.
type Memory struct {
	Events []machine.Event
	blobs  sync.Map
}

// Commit implements Journal.
func (m *Memory) Commit(events []machine.Event) error {
	m.Events = append(m.Events, events...)
	return nil
}

// Requests implements Journal. No other process can reach this one.
func (m *Memory) Requests() ([]machine.Event, error) { return nil, nil }

// Put implements Journal.
func (m *Memory) Put(content []byte) (string, error) {
	key := fmt.Sprintf("%x", sha256.Sum256(content))
	m.blobs.Store(key, content)
	return key, nil
}

// Get implements Journal.
func (m *Memory) Get(key string) ([]byte, error) {
	content, ok := m.blobs.Load(key)
	if !ok {
		return nil, fmt.Errorf("no value is stored as %s", key)
	}
	return content.([]byte), nil
}
