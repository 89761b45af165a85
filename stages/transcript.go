package stages

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/internal/redact"
)

// TranscriptPath returns where an agent step's provider.Entry values are kept in its run's folder, one a line.
func TranscriptPath(stateDir string, at machine.Address) string {
	return filepath.Join(stateDir, "transcripts", strings.ReplaceAll(at.String(), ":", "=")+".ndjson")
}

// Transcribe implements provider.Transcriber. It redacts before it clips, so that no secret is cut in two.
// An entry that would take the file past the limit on a log is left out.
func (l *stepLog) Transcribe(e provider.Entry) {
	kept := l.x.Config.Retention
	if kept.TranscriptsOff {
		return
	}
	hide := l.x.Redactor.With(l.task.Inputs.Env)
	for _, text := range []*string{&e.Text, &e.Tool, &e.Why} {
		*text = hide.String(redact.Printable(*text))
	}
	if e.Time = time.Now().UnixMilli(); e.Kind == provider.Called || e.Kind == provider.Returned {
		e.Text = provider.Clip(e.Text)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	path := TranscriptPath(l.x.StateDir, l.task.At)
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil { // as with the log, the step goes on without
		line, _ := json.Marshal(e) // it is plain
		if info, err := file.Stat(); err == nil && (kept.LogMB == 0 || info.Size()+int64(len(line)) < kept.LogBytes()) {
			_, _ = file.Write(append(line, '\n'))
		}
		_ = file.Close()
	}
}
