// Package flow is a run as a Temporal workflow, and the messages that it
// exchanges with commands and workers. The engine's Conductor decides what
// happens; this package has the steps done as activities and keeps the record.
//
// All of its code is replayed, and so must be deterministic. It reads no clock
// but the workflow's, and nothing outside but values that never change.
package flow

import (
	"encoding/json"
	"time"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/tasks"
	"github.com/fleet/fleet/internal/temporal/ferry"
)

// The names that Temporal knows things by.
const (
	RunWorkflow   = "fleet"
	FireWorkflow  = "fleet-fire"
	ClearWorkflow = "fleet-clear"
	ViewQuery     = "view"
	GoOnUpdate    = "go-on"
	ListingMemo   = "fleet"
)

// LongestTurn is the most that Temporal allows for one turn of a workflow.
const LongestTurn = 2 * time.Minute

// A Spec is what is fixed when a run begins.
type Spec struct {
	Run string
	journal.Header
	Files  Parcel      // its definitions
	Inputs value.Value // of its Began event
	// TaskGates are those that a task may name, if it has a tasks stage.
	TaskGates []tasks.Gate `json:",omitempty"`

	// Repository is the remote's address, and Prefix leads from its top to the workspace.
	Repository, Prefix string
	// Run names its refs, and its folder of the Bucket if it has one. Shelf names
	// those that have its Files and Inputs, which may be a schedule's.
	Shelf, Bucket string
	// Secret encrypts its files and large values, so that reading them takes its history.
	Secret string
	// Keep is how long they and its refs outlast it; 0 is for ever.
	Keep time.Duration
	// Start is zero for a scheduled run, which begins from the tip of its branch.
	Start ferry.Snapshot

	Budget     plan.Budget
	MaxWorkers int
	Heartbeat  time.Duration
}

// Ferry returns what carries the run's files to and from a repository here.
func (s Spec) Ferry(gitDir string) ferry.Repo {
	return ferry.Repo{GitDir: gitDir, URL: s.Repository, Shelf: s.Run, Secret: s.Secret}
}

// TurnTimeout is how long a worker may take over one turn of the workflow, in which it may fetch large values.
func (s Spec) TurnTimeout() time.Duration { return min(max(s.Heartbeat, 10*time.Second), LongestTurn) }

// Plan compiles the run's definitions under a policy.
func (s Spec) Plan(blobs value.Blobs, policy permission.Policy) (*plan.Plan, error) {
	var files []*definitions.File
	if err := s.Files.Unpack(blobs, &files); err != nil {
		return nil, err
	}
	s.Policy = policy
	return runs.Thaw(s.Header, files)
}

// Place returns the path that stands for one of the run's folders in expressions.
// A worker puts its own in its place as a step begins.
func Place(run, name string) string { return "/fleet-" + run + "/" + name }

// The places that every run has.
const (
	Workspace = "workspace"
	Scratch   = "scratch"
)

// An Input starts a run's workflow, or with a Checkpoint continues it as new.
type Input struct {
	Spec       Spec
	Checkpoint *Parcel `json:",omitempty"`
}

// A Listing is the memo by which runs are listed with no worker's help.
type Listing struct {
	runs.Listing
	Repository, Prefix string
}

// Listing returns the run's listing as it begins.
func (s Spec) Listing() Listing {
	return Listing{runs.Listing{Run: s.Run, Workflow: s.Workflow, Status: machine.Running, Workspace: s.Workspace, Started: s.Started}, s.Repository, s.Prefix}
}

// An Entry is one item of a run's record. It has one of Event, Step and Head.
type Entry struct {
	Event *machine.Event `json:",omitempty"`
	Step  *Traces        `json:",omitempty"`
	Head  *Head          `json:",omitempty"`
}

// Traces are what a step left besides its result, whose event comes next.
type Traces struct {
	At      machine.Address
	Log     value.Value     `json:",omitempty"`
	Patch   value.Value     `json:",omitempty"` // reapplies the protected files that were put back
	Notices []engine.Notice `json:",omitempty"`
}

// A Head is the latest snapshot of a Space, or of a draft, which has none once it is merged. Stage is the call or step that has it.
type Head struct {
	Space engine.Space `json:",omitzero"`
	Stage string       `json:",omitempty"`
	ferry.Snapshot
}

// A View is how a run stands, and its record from some entry on. It answers ViewQuery, and is the workflow's result.
type View struct {
	Listing runs.Listing
	// Live says that it goes on by itself.
	Live bool
	// Refusal says why a worker would not begin it, and Trouble why it is interrupted.
	Refusal, Trouble string `json:",omitempty"`

	// The record is that of the Segments, then the Entries, each a Parcel. More says that others follow.
	Segments []Segment `json:",omitempty"`
	Entries  []Parcel  `json:",omitempty"`
	More     bool      `json:",omitempty"`
}

// A Segment is the entries from First up to End.
type Segment struct {
	First, End int
	Entries    Parcel
}

// From returns those of the entries that a reader lacks, who has so many.
func (s Segment) From(blobs value.Blobs, read int) (entries []Parcel, err error) {
	if s.End <= read {
		return nil, nil
	} else if err := s.Entries.Unpack(blobs, &entries); err != nil {
		return nil, err
	}
	return entries[max(read-s.First, 0):], nil
}

// maxInline is where Temporal begins to warn of a payload; it refuses one of 2 MB.
const maxInline = 256 << 10

// A Parcel is JSON that travels as it is, or by reference if it is large.
type Parcel struct {
	Data json.RawMessage `json:",omitempty"`
	Key  string          `json:",omitempty"`
}

// Pack makes a parcel of data.
func Pack(blobs value.Blobs, data any) (Parcel, error) { return pack(blobs, data, maxInline) }

func pack(blobs value.Blobs, data any, inline int) (p Parcel, err error) {
	if p.Data, err = json.Marshal(data); err == nil && len(p.Data) > inline {
		p.Key, err = blobs.Put(p.Data)
		p.Data = nil
	}
	return p, err
}

// Unpack reads a parcel into what data points to.
func (p Parcel) Unpack(blobs value.Blobs, data any) (err error) {
	if p.Key != "" {
		if p.Data, err = blobs.Get(p.Key); err != nil {
			return err
		}
	}
	return json.Unmarshal(p.Data, data)
}

// Has reports whether a plan has a step of some kind.
func Has(p *plan.Plan, kind plan.StepKind) bool {
	for _, step := range runs.Steps(p) {
		if step.Kind == kind {
			return true
		}
	}
	return false
}
