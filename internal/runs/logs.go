package runs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/suggest"
	"github.com/fleet/fleet/stages"
)

const maxPiece = 1 << 20

// A LogPiece is a part of one step's log. It is never empty.
type LogPiece struct {
	Stage string `json:"stage"`
	Step  string `json:"step"` // its address
	Text  string `json:"text"`
}

// Logs reads a run's logs in the order that its steps began.
type Logs struct {
	run     *Run
	only    string
	pending []machine.Address // the steps that may have more to read
	offsets map[machine.Address]int64
	buffer  []byte
}

// Logs returns a reader for a run that has had no events yet. Only, unless
// empty, names the stage to read, as Address.Within takes it.
func (r *Run) Logs(only string) (*Logs, error) {
	name := only[strings.LastIndexByte(only, '/')+1:]
	if end := strings.IndexAny(name, "@[#."); end >= 0 {
		name = name[:end]
	}
	var names []string
	for _, s := range everyStage(r.Machine.Plan) {
		names = append(names, s.Name)
	}
	if only != "" && !slices.Contains(names, name) {
		return nil, Usage(fmt.Errorf("run %s has no stage %q%s", r.ID, name, suggest.Hint(name, names)))
	}
	if r.Course != nil {
		r.Course.KeepLogs()
	}
	return &Logs{run: r, only: only, offsets: map[machine.Address]int64{}, buffer: make([]byte, maxPiece)}, nil
}

// Next passes on all that has been logged since it was last called.
func (l *Logs) Next(emit func(LogPiece) error) error {
	err := l.run.CatchUp(func(e machine.Event) {
		if e.Kind == machine.Started && (l.only == "" || e.Within(l.only)) {
			l.pending = append(l.pending, e.Address)
		}
	})
	for _, at := range l.pending {
		if err == nil {
			err = l.read(at, emit)
		}
	}
	l.pending = slices.DeleteFunc(l.pending, func(at machine.Address) bool {
		step := l.run.Machine.Locate(at).Step
		return step == nil || step.Phase != machine.StepStarted
	})
	return err
}

func (l *Logs) read(at machine.Address, emit func(LogPiece) error) error {
	file, err := os.Open(stages.LogPath(l.run.Dir(), at))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	for {
		n, err := file.ReadAt(l.buffer, l.offsets[at])
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		} else if n == 0 {
			return nil
		}
		if end := bytes.LastIndexByte(l.buffer[:n], '\n'); n == maxPiece && end >= 0 {
			n = end + 1
		}
		l.offsets[at] += int64(n)
		if err := emit(LogPiece{at.Stage, at.String(), string(l.buffer[:n])}); err != nil {
			return err
		}
	}
}
