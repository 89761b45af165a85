package cli

type upkeepCommands struct {
	Init    initCmd    `cmd:"" help:"Write a first config.json, with the gateways that are running."`
	Backup  backupCmd  `cmd:"" help:"Copy the settings without their secrets, the definitions, and the journal with its schedules."`
	Restore restoreCmd `cmd:"" help:"Put a backup in place, and keep what it replaces."`
	Update  updateCmd  `cmd:"" help:"Look for a newer release, and with --install install it."`
	Version versionCmd `cmd:"" help:"Print fleet's version. Also: fleet --version."`
}
