package cli

type scheduleCommands struct {
	Serve serveCmd `cmd:"" help:"Run the daemon, until it is interrupted."`
}
