package journal

import "github.com/fleet/fleet/engine/machine"

// Elsewhere returns a run that no store here holds. It has only a header, a
// status and a folder under home: nothing that needs the database may be called.
func Elsewhere(home, id string, h Header) *Run {
	return &Run{ID: id, Header: h, Status: machine.Running, store: &Store{home: home}, seq: -1}
}
