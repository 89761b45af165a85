// Package inbox is the channel that takes requests from files in a folder, each at most once.
package inbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleet/fleet/internal/channel"
	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/runs"
)

const (
	task = ".task.json"
	// taking marks a file from before it is renamed until it has its result. It holds the session's id.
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

	underWay  sync.Map // the paths that await their results
	answering sync.WaitGroup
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
	return &Inbox{host: h, session: s, dir: dir, lock: flock.New(filepath.Join(dir, ".lock")), trouble: &channel.Trouble{Of: "inbox", Note: s.Notify}}
}

// Tell passes nothing on.
func (*Inbox) Tell(coordinator.Event) {}

// Close leaves the folder to another fleet.
func (in *Inbox) Close() error { return in.lock.Close() }

// Listen takes the files in the order of their names. When it returns, each has its result.
func (in *Inbox) Listen(ctx context.Context, _ channel.Session) {
	defer in.answering.Wait()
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
		path, marked := strings.CutSuffix(filepath.Join(in.dir, entry.Name()), taking)
		if marked && in.isFree(path) {
			err = errors.Join(err, answerForDead(path))
		}
	}
	for _, entry := range entries {
		if path := filepath.Join(in.dir, entry.Name()); in.isFree(path) && ctx.Err() == nil {
			err = errors.Join(err, in.take(ctx, path))
		}
	}
	return err
}

// isFree reports whether a path is that of a task, and no earlier one of its name awaits its result.
func (in *Inbox) isFree(path string) bool {
	_, underWay := in.underWay.Load(path)
	return strings.HasSuffix(path, task) && !underWay
}

func (in *Inbox) take(ctx context.Context, path string) error {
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
	session := in.session.Status().ID
	if err := durable.WriteFile(path+taking, []byte(session)); err != nil { // which puts the renaming on disk too
		return err
	}
	receipt, err := in.do(path + ".processed") // it may have been replaced since it was looked at
	if err != nil {
		why := in.host.Redactor.String(err.Error())
		in.session.Notify("inbox: " + filepath.Base(path) + " is refused: " + why)
		return answer(path, result{Status: "refused", Error: why, Session: session})
	}
	in.underWay.Store(path, true)
	in.answering.Go(func() {
		defer in.underWay.Delete(path)
		in.trouble.Report(answer(path, resultOf(receipt(ctx))))
	})
	return nil
}

func isFresh(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && time.Since(info.ModTime()).Abs() < patience
}

func (in *Inbox) do(path string) (coordinator.Receipt, error) {
	d, err := read(path)
	if err != nil {
		return nil, err
	}
	trusted := in.host.Config.Channels.InboxTrustAll
	if d.Kind == "spawn_worker" {
		if !trusted {
			return nil, errors.New("spawn_worker needs --inbox-trust-all")
		}
		w, err := in.session.Spawn(coordinator.Job{Prompt: d.Prompt, Agent: d.Agent, Name: d.Name})
		return in.session.ReceiptOf(w), err
	}
	switch reach, err := channel.Judge(in.session, d.Prompt); {
	case err != nil:
		return nil, err
	case reach == channel.Risks:
		return nil, errors.New("that command needs a security confirmation, which a file cannot give")
	case reach == channel.Acts && !trusted:
		return nil, errors.New("a command that starts or steers work needs --inbox-trust-all")
	}
	return in.session.Request(d.Prompt), nil
}
