package retention

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// conversations is where providers keep what agents said, in order to go on from it.
const conversations = "agents"

// logsIn returns the logs and transcripts of a run's folder.
func logsIn(dir string) []string {
	return []string{filepath.Join(dir, "logs"), filepath.Join(dir, "transcripts"), filepath.Join(dir, conversations), filepath.Join(dir, "progress.log")}
}

// folders returns the names of the runs' folders.
func (p *pass) folders() (ids []string) {
	entries, _ := os.ReadDir(p.dir("")) // there is none until the first run
	for _, e := range entries {
		if e.IsDir() {
			ids = append(ids, e.Name())
		}
	}
	return ids
}

func (p *pass) dir(id string) string { return filepath.Join(p.home, "runs", id) }

// trimLogs removes the logs that are due, oldest first and a run's all together.
func (p *pass) trimLogs(ctx context.Context) (err error) {
	type logs struct {
		run string
		usage
	}
	var all []logs
	var total int64
	for _, id := range p.folders() {
		if u := measure(logsIn(p.dir(id))...); u.bytes > 0 {
			all, total = append(all, logs{id, u}), total+u.bytes
		}
	}
	slices.SortFunc(all, func(a, b logs) int { return a.written.Compare(b.written) })
	for _, l := range all {
		why := p.due(l.written, total)
		if why == "" || ctx.Err() != nil {
			break
		}
		if r, unknown := p.store.Find(l.run, ""); unknown != nil || !r.Over() {
			continue
		}
		if failure := p.remove(logsIn(p.dir(l.run))...); failure != nil {
			err = errors.Join(err, failure)
			continue
		}
		total -= l.bytes
		p.trimmed[l.run] = Removal{What: "logs", Run: l.run, Why: why, Bytes: l.bytes}
		p.report.Removed = append(p.report.Removed, p.trimmed[l.run])
	}
	return errors.Join(err, ctx.Err())
}
