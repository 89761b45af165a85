package runs

import (
	"bytes"
	"fmt"
	"path/filepath"

	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/durable"
)

// maxEagerArtifacts bounds the cost of looking for new ones as each stage
// settles. Any more are written when the run stops.
const maxEagerArtifacts = 1000

func (r *Run) artifactPath(name string) string { return filepath.Join(r.Dir(), "artifacts", name) }

// saveArtifacts writes out the artifacts that are new to this process. The journal is their source.
func (r *Run) saveArtifacts() error {
	if r.saved == nil {
		r.saved = map[string]value.Value{}
	}
	for name, v := range r.Machine.Artifacts {
		if saved, ok := r.saved[name]; ok && bytes.Equal(saved, v) {
			continue
		}
		text, err := r.Decode(v)
		if err == nil {
			err = durable.WriteFile(r.artifactPath(name), []byte(r.Redactor().String(value.Text(text))))
		}
		if err != nil {
			return fmt.Errorf("artifact %s: %w", name, err)
		}
		r.saved[name] = v
	}
	return nil
}
