package cli

type upkeepCommands struct {
	Version versionCmd `cmd:"" help:"Print fleet's version. Also: fleet --version."`
}
