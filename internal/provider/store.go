package provider

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"github.com/fleet/fleet/internal/durable"
)

// Store durably saves data in a Request's StateDir, under its hash followed by
// suffix, and returns the file's absolute path.
func Store(stateDir, suffix string, data []byte) (string, error) {
	path, err := filepath.Abs(filepath.Join(stateDir, fmt.Sprintf("%x%s", sha256.Sum256(data), suffix)))
	if err != nil {
		return "", err
	}
	return path, durable.WriteFile(path, data)
}
