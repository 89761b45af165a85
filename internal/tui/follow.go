package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/fleet/fleet/internal/coordinator"
)

const frame = 15 * time.Millisecond

// A tick moves the clocks on the screen.
type tick struct{}

// listen waits for an event and gathers those of the same frame, so that a flood is drawn once.
func (m *model) listen() tea.Msg {
	e, ok := <-m.events
	if !ok {
		return tea.Quit()
	}
	batch, over := []coordinator.Event{e}, time.After(frame)
	for {
		select {
		case e, ok := <-m.events:
			if !ok {
				return batch
			}
			batch = append(batch, e)
		case <-over:
			return batch
		}
	}
}

// receive shows events. A person who is watching a worker gets the session's news in the status line.
func (m *model) receive(events []coordinator.Event) tea.Cmd {
	m.transcript.add(events)
	changed := false
	for _, e := range events {
		changed = changed || e.Kind != coordinator.Delta && e.Kind != coordinator.Output
		if m.watch != nil && (e.Kind == coordinator.Notice || e.Kind == coordinator.Failure || e.Kind == coordinator.Output) {
			m.flash = oneLine(e.Text)
		}
	}
	if !changed {
		return nil
	}
	return m.refresh()
}

// refresh asks the session how it stands.
func (m *model) refresh() tea.Cmd {
	wasBusy := m.status.Busy
	m.status, m.workers, m.refreshed = m.session.Status(), newRoster(m.session.Workers()), time.Now()
	if !wasBusy {
		m.busySince = m.refreshed
	}
	if m.card.update(m.session.Questions()) {
		return tea.Batch(m.readLog(), m.keepTime(), m.awaitPause())
	}
	return tea.Batch(m.readLog(), m.keepTime())
}

// keepTime asks for the next tick, but only while something is at work.
func (m *model) keepTime() tea.Cmd {
	if m.ticking || !m.thinking() && m.workers.count(coordinator.Worker.Active) == 0 {
		return nil
	}
	every := time.Second
	if m.ticking = true; m.thinking() {
		every = spinEvery
	}
	return tea.Tick(every, func(time.Time) tea.Msg { return tick{} })
}

// thinking reports whether the coordinator is at work, rather than idle or waiting for an answer.
func (m *model) thinking() bool {
	return m.status.Busy && !slices.ContainsFunc(m.card.open, func(q coordinator.Question) bool { return !q.Approval })
}

func (m *model) readLog() tea.Cmd {
	if m.watch == nil {
		return nil
	}
	return m.watch.read(m.session, m.workers[m.workers.index(m.watch.worker)])
}
