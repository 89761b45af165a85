//go:build linux || darwin

package proc

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	termGrace = time.Second     // between SIGTERM and SIGKILL
	killWait  = 5 * time.Second // for a process stuck in the kernel
)

// A process is one live row of the system's process table.
type process struct {
	identity
	parent, session int
	marks           string // its value of markVariable
}

// An identity tells a process from a later one with the same pid.
type identity struct {
	pid     int
	started int64
}

// Sweep ends every process marked with tag or with a tag under it (tag+"/..."),
// their descendants, and what is left in the process groups of such children of
// this process. It waits until they are gone and returns how many there were.
// It spares this process and its ancestors.
func Sweep(tag string) int { return endAll(tag) }

// endAll is Sweep, and also ends the given sessions.
func endAll(tag string, sessions ...int) int {
	t := tree{tag: tag, sessions: map[int]bool{}, known: map[identity]bool{}}
	for _, session := range append(sessions, leftovers.under(tag)...) {
		t.sessions[session] = true
	}
	signalled := map[identity]bool{}
	start := time.Now()
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		alive := false
		for _, p := range t.members(processes()) {
			signal := unix.Signal(0)
			if time.Since(start) > termGrace {
				signal = unix.SIGKILL
			} else if !signalled[p.identity] {
				signal = unix.SIGTERM
			}
			// Another user's process cannot be ended. One that has just gone
			// may have forked first, and calls for another look.
			if !errors.Is(unix.Kill(p.pid, signal), unix.EPERM) {
				signalled[p.identity], alive = true, true
			}
		}
		if !alive || time.Since(start) > termGrace+killWait {
			return len(signalled)
		}
		time.Sleep(pause)
	}
}

// A tree is a set of processes to end. It remembers them, because once a parent
// has died nothing may link its children to the tag.
type tree struct {
	tag      string
	sessions map[int]bool
	known    map[identity]bool
}

// members picks the tree's processes from the table, oldest first: a shell that
// outlived its command would go on to the next one.
func (t *tree) members(table []process) []process {
	parents := make(map[int]int, len(table))
	followers := map[int][]process{}
	var queue, members []process
	for _, p := range table {
		parents[p.pid] = p.parent
		followers[p.parent] = append(followers[p.parent], p)
		followers[p.session] = append(followers[p.session], p)
		if t.known[p.identity] || t.sessions[p.session] || marked(p.marks, t.tag) {
			queue = append(queue, p)
		}
	}
	seen := map[int]bool{}
	for pid := os.Getpid(); !seen[pid]; pid = parents[pid] {
		seen[pid] = true
	}
	for ; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if seen[p.pid] {
			continue
		}
		seen[p.pid], t.known[p.identity] = true, true
		if p.session == p.pid {
			t.sessions[p.pid] = true
		}
		members = append(members, p)
		queue = append(queue, followers[p.pid]...)
	}
	slices.SortFunc(members, func(a, b process) int { return cmp.Or(cmp.Compare(a.started, b.started), a.pid-b.pid) })
	return members
}

// leftovers holds the process groups that outlived the child that led them.
var leftovers groups

type groups struct{ tags sync.Map } // by group id

// note keeps the group of a child that has exited, if anything is left in it,
// and only for that long: afterwards its id may come to name a stranger.
func (g *groups) note(id int, tag string) {
	if unix.Kill(-id, 0) != nil {
		return
	}
	g.tags.Store(id, tag)
	go func() {
		for unix.Kill(-id, 0) == nil {
			time.Sleep(200 * time.Millisecond)
		}
		g.tags.Delete(id)
	}()
}

func (g *groups) under(tag string) (ids []int) {
	for id, its := range g.tags.Range {
		if marked(its.(string), tag) {
			ids = append(ids, id.(int))
		}
	}
	return ids
}

// marksIn finds the value of markVariable among NUL-separated entries.
func marksIn(env []byte) string {
	for entry := range bytes.SplitSeq(env, []byte{0}) {
		if marks, ok := bytes.CutPrefix(entry, []byte(markVariable+"=")); ok {
			return string(marks)
		}
	}
	return ""
}
