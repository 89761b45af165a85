package cli

type scheduleCommands struct{}
