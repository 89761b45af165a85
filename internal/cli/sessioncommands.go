package cli

type sessionCommands struct{}
