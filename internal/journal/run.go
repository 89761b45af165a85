package journal

import (
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/permission"
)

// A Header is what is fixed when a run begins.
type Header struct {
	Workflow  string    `json:"workflow"`
	Started   time.Time `json:"started"`
	Workspace string    `json:"workspace"`
	Branch    string    `json:"branch,omitempty"`
	Base      string    `json:"base,omitempty"`
	Tree      string    `json:"tree,omitempty"` // a snapshot, if the run reads run.diff
	Crew      string    `json:"crew,omitempty"`
	Team      string    `json:"team,omitempty"` // the commit of the team's repository that was in use
	// Starter names what started it, such as "schedule/nightly/…". It is "" for a person's command.
	Starter string `json:"starter,omitempty"`
	// Solo says that fleet wrote its workflow, around one prompt for one agent.
	Solo bool `json:"solo,omitempty"`
	// Apart says that its one agent works in a worktree, and holds the checkout only to merge.
	Apart bool `json:"apart,omitempty"`
	// Dispatch is set if it is a task that was given to one agent.
	Dispatch *Dispatch `json:"dispatch,omitempty"`
	// Flags are the settings given on its command line, which resuming keeps.
	Flags []string `json:"flags,omitempty"`
	// FreeCalls says that it began under format 1, when a called workflow's own budget did not apply.
	FreeCalls bool `json:"freeCalls,omitempty"`
	// Policy is the permission settings that its plan was compiled under.
	Policy permission.Policy `json:"policy,omitzero"`
	// Definitions is the hash under which its definitions are stored.
	Definitions string `json:"definitions"`
	// File is the absolute path of a workflow that was named by its path.
	File string `json:"file,omitempty"`
	// Printed are the files that fleet's own output was redirected to.
	Printed []string `json:"printed,omitempty"`
	Fork    *Fork    `json:"fork,omitempty"`
	// Gates are those that its data may name, and DoD is what they decide of its tasks.
	Gates []string `json:"gates,omitempty"`
	DoD   string   `json:"dod,omitempty"`
	// DefaultGate is the gate of its tasks that have none.
	DefaultGate string `json:"defaultGate,omitempty"`
	Loop        *Loop  `json:"loop,omitempty"`
}

// A Fork says where a run branched off from another.
type Fork struct {
	Run    string `json:"run"`
	At     string `json:"at"`
	Commit string `json:"commit"`
	Tree   string `json:"tree"` // with Commit, what its worktree begins as
	// Before and After are snapshots around the changes of the stages that it reuses.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	Seed   string `json:"seed"` // the key of the value that holds their results
}

// A Summary is what a listing shows of a run without reading its events.
type Summary struct {
	Reason  string        `json:"reason,omitempty"`
	Usage   machine.Usage `json:"usage"`
	Stopped time.Time     `json:"stopped,omitzero"`
}

// A Run is one run's part of the store. Only its owner may Commit.
type Run struct {
	ID string
	Header
	Summary
	// Status is as last recorded; Stopped if it was running and its owner is gone.
	Status machine.Status

	store   *Store
	seq     int64 // 0 until its first commit
	commits int64 // read or written so far
	files   []byte
	lock    *flock.Flock
	insert  *sql.Stmt

	alongside []statement // for the transaction of the next commit
}

const idBytes = 6

// ErrOwned says that a live process owns the run.
var ErrOwned = errors.New("another process is running it")

// Create returns a new run that this process owns. It is stored with its first commit.
func (s *Store) Create(h Header, files []*definitions.File) (*Run, error) {
	id := make([]byte, idBytes)
	_, _ = rand.Read(id) // it never fails
	r := &Run{ID: hex.EncodeToString(id), Header: h, Status: machine.Running, store: s}
	var err error
	if r.files, err = json.Marshal(files); err != nil {
		return nil, err
	}
	r.Definitions = hash(r.files)
	return r, r.Own()
}

// Dir returns the run's private folder.
func (r *Run) Dir() string { return filepath.Join(r.store.home, "runs", r.ID) }

func (r *Run) lockFile() string { return filepath.Join(r.Dir(), "lock") }

// Own makes this process the run's only writer until Close, or returns ErrOwned.
// The lock dies with its process, so there is never a stale one.
func (r *Run) Own() error {
	if err := os.MkdirAll(r.Dir(), 0o700); err != nil {
		return err
	}
	// Whoever asks whether the run is live holds the lock for an instant.
	lock := flock.New(r.lockFile())
	for range 30 {
		if got, err := lock.TryLock(); got || err != nil {
			r.lock = lock
			return err
		}
		time.Sleep(5 * time.Millisecond)
	}
	return ErrOwned
}

// Live reports whether a process owns the run.
func (r *Run) Live() bool { return files.Locked(r.lockFile()) }

// Close gives up ownership.
func (r *Run) Close() {
	if r.insert != nil {
		_ = r.insert.Close()
	}
	if r.lock != nil {
		_ = r.lock.Close()
	}
	if r.seq == 0 {
		_ = os.RemoveAll(r.Dir())
	}
	r.insert, r.lock = nil, nil
}

// Record sets the status and the summary that listings show.
func (r *Run) Record(status machine.Status, summary Summary) error {
	r.Status, r.Summary = status, summary
	_, err := r.store.db.Exec("UPDATE runs SET status = ?, summary = ? WHERE seq = ?", string(status), jsonColumn{summary}, r.seq)
	r.ring()
	return r.store.wrap(err)
}

// SaveHeader stores a change to the header of a run that has begun.
func (r *Run) SaveHeader() error {
	_, err := r.store.db.Exec("UPDATE runs SET header = ? WHERE seq = ?", jsonColumn{r.Header}, r.seq)
	return r.store.wrap(err)
}

// Files returns the definitions as they were when the run began.
func (r *Run) Files() (files []*definitions.File, err error) {
	var encoded []byte
	err = r.store.db.QueryRow("SELECT files FROM definitions WHERE hash = ?", r.Definitions).Scan(&encoded)
	if errors.Is(err, sql.ErrNoRows) || err == nil && hash(encoded) != r.Definitions {
		err = errors.New("they are damaged")
	} else if err == nil {
		err = json.Unmarshal(encoded, &files)
	}
	return files, r.store.wrap(err)
}
