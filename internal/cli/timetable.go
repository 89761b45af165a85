package cli

import (
	"errors"

	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/schedule"
)

// A timetable keeps schedules: this computer's store, or a Service.
type timetable interface {
	add(s journal.Schedule) (added bool, err error)
	list() ([]schedule.Listing, error)
	find(id string) (schedule.Listing, error)
	remove(id string) error
}

// timetable returns where the schedules are. Tried is the run of one that is to be added.
func (a *app) timetable(when schedule.Spec, tried *runs.Run) (timetable, error) {
	if a.service != nil {
		return servedTimetable{a, when, tried}, nil
	}
	store, err := a.host.Store()
	return storedTimetable{a, store}, err
}

func noSchedule(id string) error {
	return usagef("there is no schedule %q; `fleet schedule list` lists them", id)
}

type storedTimetable struct {
	*app
	store *journal.Store
}

func (t storedTimetable) add(s journal.Schedule) (bool, error) { return t.store.AddSchedule(s) }
func (t storedTimetable) remove(id string) error               { return t.store.RemoveSchedule(id) }
func (t storedTimetable) list() ([]schedule.Listing, error) {
	return schedule.List(t.store, t.host.Redactor)
}

func (t storedTimetable) find(id string) (schedule.Listing, error) {
	s, err := t.store.Schedule(id)
	if errors.Is(err, journal.ErrNoSchedule) {
		err = noSchedule(id)
	}
	if err != nil {
		return schedule.Listing{}, err
	}
	return schedule.Describe(t.store, s, t.host.Redactor)
}

type servedTimetable struct {
	*app
	when  schedule.Spec
	tried *runs.Run
}

func (t servedTimetable) add(s journal.Schedule) (bool, error) {
	return t.service.AddSchedule(schedule.Brief(s, t.host.Redactor), t.when, t.tried)
}
func (t servedTimetable) remove(id string) error            { return t.service.RemoveSchedule(id) }
func (t servedTimetable) list() ([]schedule.Listing, error) { return t.service.Schedules() }

func (t servedTimetable) find(id string) (schedule.Listing, error) {
	l, err := t.service.Schedule(id)
	if errors.Is(err, journal.ErrNoSchedule) {
		err = noSchedule(id)
	}
	return l, err
}
