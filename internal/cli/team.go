package cli

type teamCommands struct{}
