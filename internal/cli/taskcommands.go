package cli

type taskCommands struct {
	Tasks tasksCmd `cmd:"" help:"List, add and remove this project's tasks; /loop-target does them."`
	Loops loopsCmd `cmd:"" help:"List or stop the loops that have not ended. Also: fleet /loops."`
}
