package cli

type storeCommands struct {
	GC gcCmd `cmd:"" name:"gc" help:"Remove old runs that have ended, and give their room back to the disk."`
}
