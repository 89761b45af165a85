package temporal

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/schedule"
	"github.com/fleet/fleet/internal/temporal/flow"
)

// schedulePrefix keeps fleet's schedules apart from others in the namespace.
const schedulePrefix = "fleet/"

// How late Temporal may be with a fire. It takes no shorter window.
const (
	noCatchUp = 10 * time.Second
	catchUp   = 365 * 24 * time.Hour
)

// AddSchedule has a run that has not begun repeated, with its definitions as they are now.
func (s *Service) AddSchedule(l schedule.Listing, when schedule.Spec, r *runs.Run) (added bool, err error) {
	c := r.Course.(*course)
	here, err := s.project()
	if err != nil {
		return false, err
	}
	if there, err := c.spec.Ferry(here.GitDir).HasBranch(s.ctx, c.spec.Branch); err != nil {
		return false, err
	} else if !there {
		return false, runs.Usage(fmt.Errorf("a scheduled run begins from this branch as %s has it, so push the branch first", s.Settings.Remote))
	}
	if err := c.pack(); err != nil {
		return false, err
	}
	options := client.ScheduleOptions{
		ID: schedulePrefix + l.ID, Spec: specOf(when, time.Now()), Memo: map[string]any{flow.ListingMemo: l},
		Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP, CatchupWindow: noCatchUp,
		Action: &client.ScheduleWorkflowAction{ID: schedulePrefix + l.ID, Workflow: flow.FireWorkflow, Args: []any{c.spec}, TaskQueue: s.Settings.TaskQueue},
	}
	if l.Overlap == "queue" {
		options.Overlap = enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ONE
	}
	if l.CatchUp == "once" {
		options.CatchupWindow = catchUp
	}
	if _, err = s.ScheduleClient().Create(s.ctx, options); errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		return false, nil
	}
	return err == nil, err
}

// specOf gives Temporal calendars, since it reads six fields, and days of both kinds, otherwise than cron does.
func specOf(when schedule.Spec, now time.Time) client.ScheduleSpec {
	spec := client.ScheduleSpec{TimeZoneName: when.Zone.String()}
	if when.Every != 0 {
		offset := time.Duration(now.Unix()) * time.Second % when.Every
		spec.Intervals, spec.StartAt = []client.ScheduleIntervalSpec{{Every: when.Every, Offset: offset}}, now
	}
	ranges := func(bits uint64, least, most int) (list []client.ScheduleRange) {
		for n := least; n <= most; n++ {
			if bits&(1<<n) != 0 {
				list = append(list, client.ScheduleRange{Start: n})
			}
		}
		return list
	}
	for _, c := range when.Calendars() {
		spec.Calendars = append(spec.Calendars, client.ScheduleCalendarSpec{
			Second: ranges(c[0], 0, 59), Minute: ranges(c[1], 0, 59), Hour: ranges(c[2], 0, 23),
			DayOfMonth: ranges(c[3], 1, 31), Month: ranges(c[4], 1, 12), DayOfWeek: ranges(c[5], 0, 6),
		})
	}
	return spec
}

// Schedules describes the schedules of every project, by their ids.
func (s *Service) Schedules() ([]schedule.Listing, error) {
	listings := []schedule.Listing{}
	entries, err := s.ScheduleClient().List(s.ctx, client.ScheduleListOptions{})
	for err == nil && entries.HasNext() {
		entry, err := entries.Next()
		if err != nil {
			return nil, err
		}
		if id, ours := strings.CutPrefix(entry.ID, schedulePrefix); !ours {
			continue
		} else if l, err := s.Schedule(id); err == nil {
			listings = append(listings, l)
		} else if !errors.Is(err, journal.ErrNoSchedule) { // the index lags behind a removal
			return nil, err
		}
	}
	slices.SortFunc(listings, func(a, b schedule.Listing) int { return strings.Compare(a.ID, b.ID) })
	return listings, err
}

// Schedule describes one schedule.
func (s *Service) Schedule(id string) (l schedule.Listing, err error) {
	described, err := s.ScheduleClient().GetHandle(s.ctx, schedulePrefix+id).Describe(s.ctx)
	if errors.As(err, new(*serviceerror.NotFound)) {
		return l, journal.ErrNoSchedule
	} else if err != nil {
		return l, err
	}
	if err := s.Converter.FromPayload(described.Memo.GetFields()[flow.ListingMemo], &l); err != nil {
		return l, fmt.Errorf("cannot read the schedule %s: %w", id, err)
	}
	zone, err := time.LoadLocation(l.Zone)
	if err != nil {
		return l, err
	}
	info := described.Info
	if len(info.NextActionTimes) > 0 {
		l.Next = info.NextActionTimes[0].In(zone)
	}
	l.Totals[journal.Started], l.Totals[journal.Skipped], l.Totals[journal.Missed] = info.NumActions, info.NumActionsSkippedOverlap, info.NumActionsMissedCatchupWindow
	for _, action := range slices.Backward(info.RecentActions) {
		result := schedule.Result{At: action.ScheduleTime.In(zone), Outcome: journal.Started, Count: 1, Run: flow.RunOf(action.StartWorkflowResult.WorkflowID)}
		if run, err := s.describe(result.Run); err == nil { // no worker may have begun it yet
			result.Status, result.Reason = run.Status, run.Reason
		}
		if l.Recent = append(l.Recent, result); l.Last == nil {
			l.Last = &result
		}
	}
	return l, nil
}

// RemoveSchedule removes one. The runs that it has started go on.
func (s *Service) RemoveSchedule(id string) error {
	return s.ScheduleClient().GetHandle(s.ctx, schedulePrefix+id).Delete(s.ctx)
}
