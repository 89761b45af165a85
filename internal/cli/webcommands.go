package cli

type webCommands struct {
	Status    statusCmd    `cmd:"" help:"Say whether the server is up, and where."`
	Dashboard dashboardCmd `cmd:"" help:"Print a link that signs a browser in to the dashboard, starting that if no server is up."`
	Token     tokenCmd     `cmd:"" help:"Print a new token for the API."`
}
