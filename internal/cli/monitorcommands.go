package cli

type monitorCommands struct{}
