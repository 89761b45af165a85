package journal

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/durable"
)

func hash(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func (r *Run) blobFile(key string) string {
	return filepath.Join(r.Dir(), "values", filepath.Base(key))
}

// Put stores a large value under its hash. It is safe for concurrent use.
func (r *Run) Put(content []byte) (string, error) {
	key := hash(content)
	if _, err := os.Stat(r.blobFile(key)); err == nil {
		return key, nil
	}
	return key, durable.WriteFile(r.blobFile(key), content)
}

// Get returns a value that Put stored.
func (r *Run) Get(key string) ([]byte, error) {
	content, err := os.ReadFile(r.blobFile(key))
	if err == nil && hash(content) != key {
		return nil, fmt.Errorf("the stored value %s is damaged", r.blobFile(key))
	}
	return content, err
}

// SizeOf returns how many bytes a value takes as it is stored, without reading it.
func (r *Run) SizeOf(v value.Value) int64 {
	if key := value.BlobKey(v); key != "" {
		if info, err := os.Stat(r.blobFile(key)); err == nil {
			return info.Size()
		}
	}
	return int64(len(v))
}
