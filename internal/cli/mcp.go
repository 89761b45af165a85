package cli

type mcpCommands struct{}
