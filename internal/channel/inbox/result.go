package inbox

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/durable"
)

// A result is what came of a file.
type result struct {
	Version int                  `json:"version"`
	OK      bool                 `json:"ok"`
	Status  machine.Status       `json:"status"` // or refused, or unknown
	Reply   string               `json:"reply,omitempty"`
	Error   string               `json:"error,omitempty"`
	Session string               `json:"session,omitempty"`
	Workers []coordinator.Worker `json:"workers,omitempty"`
	Time    time.Time            `json:"time"`
}

func resultOf(o coordinator.Outcome) result {
	if o.Status == machine.Stopped && o.Message == "" {
		o.Message = "it was cut short; `fleet --resume " + o.Session + "` carries a prompt or a worker on"
	}
	return result{OK: o.Status == machine.Succeeded, Status: o.Status, Reply: o.Reply, Error: o.Message, Session: o.Session, Workers: o.Workers}
}

func answer(path string, r result) error {
	r.Version, r.Time = 1, time.Now()
	data, err := json.Marshal(r)
	if err == nil {
		err = durable.WriteFile(path+".result", append(data, '\n'))
	}
	if err != nil {
		return err
	}
	return os.Remove(path + taking)
}

// answerForDead answers for a fleet that died with a file. One that it had not yet renamed is taken as usual.
func answerForDead(path string) error {
	session, err := os.ReadFile(path + taking)
	if errors.Is(err, fs.ErrNotExist) { // it has just been answered
		return nil
	} else if _, err := os.Lstat(path); err == nil {
		return nil
	} else if _, err := os.Lstat(path + ".result"); err == nil {
		return os.Remove(path + taking)
	}
	return answer(path, result{Status: "unknown", Session: string(session), Error: "fleet died before it answered this, which is not repeated; `fleet --resume` carries it on if it was begun"})
}
