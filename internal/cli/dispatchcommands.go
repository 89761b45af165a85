package cli

type dispatchCommands struct{}
