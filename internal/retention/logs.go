package retention

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// The folders of a run that hold logs. Conversations are what providers keep of what agents said, in order to go on from it.
const stepLogs, transcripts, conversations = "logs", "transcripts", "agents"

// logsIn returns the logs and transcripts of a run's folder.
func logsIn(dir string) []string {
	return []string{filepath.Join(dir, stepLogs), filepath.Join(dir, transcripts), filepath.Join(dir, conversations), filepath.Join(dir, "progress.log")}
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

// logs are some of a run's that go together.
type logs struct {
	run   string
	paths []string
	usage
}

func logsOf(run string, paths ...string) logs { return logs{run, paths, measure(paths...)} }

func (p *pass) isOver(run string) bool {
	r, err := p.store.Find(run, "")
	return err == nil && r.Over()
}

// trimLogs removes the logs that are due, oldest first: an ended run's all together, and another's past visits one by one.
func (p *pass) trimLogs(ctx context.Context) (err error) {
	var all []logs
	var total int64
	unfinished := map[string]bool{} // of those with past visits
	for _, id := range p.folders() {
		whole := logsOf(id, logsIn(p.dir(id))...)
		if total += whole.bytes; whole.bytes == 0 {
			continue
		}
		past := slices.Concat(pastVisits(filepath.Join(p.dir(id), stepLogs)), pastVisits(filepath.Join(p.dir(id), transcripts)))
		if unfinished[id] = len(past) > 0 && !p.isOver(id); !unfinished[id] {
			all = append(all, whole)
			continue
		}
		for _, path := range past {
			all = append(all, logsOf(id, path))
		}
	}
	slices.SortFunc(all, func(a, b logs) int { return a.written.Compare(b.written) })
	var trimmed []string
	for _, l := range all {
		why := p.due(l.written, total)
		if why == "" || ctx.Err() != nil {
			break
		} else if !unfinished[l.run] && !p.isOver(l.run) {
			continue
		}
		if failure := p.remove(l.paths...); failure != nil {
			err = errors.Join(err, failure)
			continue
		}
		total -= l.bytes
		sofar, seen := p.trimmed[l.run]
		if p.trimmed[l.run] = (Removal{What: "logs", Run: l.run, Why: why, Bytes: sofar.Bytes + l.bytes}); !seen {
			trimmed = append(trimmed, l.run)
		}
	}
	for _, id := range trimmed {
		p.report.Removed = append(p.report.Removed, p.trimmed[id])
	}
	return errors.Join(err, ctx.Err())
}
