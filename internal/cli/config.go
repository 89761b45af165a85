package cli

type settingsCommands struct{}
