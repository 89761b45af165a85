package cli

import "slices"

type scheduleCmd struct {
	Add  scheduleAddCmd  `cmd:"" help:"Run a workflow or a loop on a cron expression or an interval."`
	List scheduleListCmd `cmd:"" help:"List the schedules of every project, with their next times and last results."`
	Rm   scheduleRmCmd   `cmd:"" help:"Remove schedules."`
}

// cutScheduleAdd returns the words that follow "schedule add", unless they ask for help.
func (a *app) cutScheduleAdd(args []string) (words []string, isAdd bool) {
	before := a.flags
	rest, err := a.takeLeadingFlags(args[1:])
	if err == nil && len(rest) > 0 && rest[0] == "add" && !slices.ContainsFunc(rest, isHelp) {
		return rest[1:], true
	}
	a.flags = before
	return nil, false
}
