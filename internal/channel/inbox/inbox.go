// Package inbox is the channel that takes requests from files in a folder, each at most once.
package inbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleet/fleet/internal/channel"
	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/runs"
)

const (
	task = ".task.json"
	// taking marks a file from before it is renamed until it has its result.
	taking = ".taking"
	// patience is how long a half-written file may lie untouched.
	patience = 30 * time.Second
)

// An Inbox reads the folder while no other fleet does.
type Inbox struct {
	host    *runs.Host
	session *coordinator.Session
	dir     string
	lock    *flock.Flock
	trouble *channel.Trouble
}

type result struct {
	Version int       `json:"version"`
	Status  string    `json:"status"` // accepted, refused or unknown
	Error   string    `json:"error,omitempty"`
	Session string    `json:"session,omitempty"`
	Worker  string    `json:"worker,omitempty"`
	Time    time.Time `json:"time"`
}

// Prepare makes the folder of a home, closed to other users, and returns it.
func Prepare(home string) (dir string, err error) {
	dir = filepath.Join(home, "inbox")
	if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
		return "", runs.Usage(fmt.Errorf("%s must be a folder, and not a link to one, where agents might write", dir))
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return dir, os.Chmod(dir, 0o700)
}

// New returns the inbox of a session, in a folder that Prepare has made.
func New(h *runs.Host, s *coordinator.Session, dir string) *Inbox {
	return &Inbox{h, s, dir, flock.New(filepath.Join(dir, ".lock")), &channel.Trouble{Of: "inbox", Note: s.Notify}}
}

// Tell passes nothing on.
func (*Inbox) Tell(coordinator.Event) {}

// Close leaves the folder to another fleet.
func (in *Inbox) Close() error { return in.lock.Close() }

// Listen takes the files in the order of their names.
func (in *Inbox) Listen(ctx context.Context, _ channel.Session) {
	for ctx.Err() == nil {
		in.trouble.Report(in.sweep(ctx))
		select {
		case <-time.After(in.host.Config.Channels.InboxPoll):
		case <-ctx.Done():
		}
	}
}

func (in *Inbox) sweep(ctx context.Context) error {
	if mine, err := in.lock.TryLock(); err != nil {
		return err
	} else if !mine {
		return errors.New("another fleet reads it; this one takes over when that one ends")
	}
	entries, err := os.ReadDir(in.dir)
	for _, entry := range entries {
		if name, cutShort := strings.CutSuffix(entry.Name(), task+taking); cutShort {
			err = errors.Join(err, in.recover(filepath.Join(in.dir, name+task)))
		}
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), task) && ctx.Err() == nil {
			err = errors.Join(err, in.take(filepath.Join(in.dir, entry.Name())))
		}
	}
	return err
}

// recover answers for a fleet that died as it took a file. One that it had not yet renamed is taken as usual.
func (in *Inbox) recover(path string) error {
	if _, err := os.Lstat(path); err == nil {
		return nil
	} else if _, err := os.Lstat(path + ".result"); err == nil {
		return os.Remove(path + taking)
	}
	return in.answer(path, result{Status: "unknown", Error: "fleet ended as it took this, which is not repeated; `fleet --resume` carries it on if it was begun"})
}

func (in *Inbox) take(path string) error {
	if _, err := read(path); errors.Is(err, fs.ErrNotExist) || errors.Is(err, errUnfinished) && isFresh(path) {
		return nil
	}
	if err := os.Remove(path + ".result"); err != nil && !errors.Is(err, fs.ErrNotExist) { // of an earlier file of this name
		return err
	}
	if err := os.WriteFile(path+taking, nil, 0o600); err != nil {
		return err
	}
	if err := os.Rename(path, path+".processed"); err != nil {
		return errors.Join(err, os.Remove(path+taking))
	}
	if err := durable.WriteFile(path+taking, nil); err != nil { // which puts the renaming on disk too
		return err
	}
	r := result{Status: "accepted", Session: in.session.Status().ID}
	d, err := read(path + ".processed") // it may have been replaced since it was looked at
	if err == nil {
		r.Worker, err = in.do(d)
	}
	if err != nil {
		r.Status, r.Error = "refused", in.host.Redactor.String(err.Error())
		in.session.Notify("inbox: " + filepath.Base(path) + " is refused: " + r.Error)
	}
	return in.answer(path, r)
}

func isFresh(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && time.Since(info.ModTime()).Abs() < patience
}

func (in *Inbox) do(d descriptor) (worker string, err error) {
	trusted := in.host.Config.Channels.InboxTrustAll
	if d.Kind == "spawn_worker" {
		if !trusted {
			return "", errors.New("spawn_worker needs --inbox-trust-all")
		}
		w, err := in.session.Spawn(coordinator.Job{Prompt: d.Prompt, Agent: d.Agent, Name: d.Name})
		return w.Name, err
	}
	switch reach, err := channel.Judge(in.session, d.Prompt); {
	case err != nil:
		return "", err
	case reach == channel.Risks:
		return "", errors.New("that command needs a security confirmation, which a file cannot give")
	case reach == channel.Acts && !trusted:
		return "", errors.New("a command that starts or steers work needs --inbox-trust-all")
	}
	in.session.Submit(d.Prompt)
	return "", nil
}

func (in *Inbox) answer(path string, r result) error {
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
