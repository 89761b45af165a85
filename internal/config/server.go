package config

// Server says how the dashboard and the API are reached.
type Server struct {
	Listen     string
	Hosts      []string
	Descriptor string // "" for its place in fleet's home
	Viewer     bool
	Sweep      bool
}

var serverSettings = []Setting{
	{Flag: "listen", Env: "FLEET_LISTEN", Key: "server.listen", Default: "127.0.0.1:0", Value: "ADDR", Strict: true, Help: "Where the dashboard and API listen: PORT or HOST:PORT; port 0 is any free one.", field: func(c *Config) any { return &c.Server.Listen }},
	{Key: "server.hosts", Strict: true, Help: "More host names that the server answers to, as behind a proxy.", field: func(c *Config) any { return &c.Server.Hosts }},
	{Flag: "forensic-viewer", Help: "Start the dashboard in the background, unless a server is up, and say where it is.", field: func(c *Config) any { return &c.Server.Viewer }},
	{Env: prefix + "FORENSIC_VIEWER_DESCRIPTOR", Help: "The file that says where the server is, in place of forensics/viewer-server.json in fleet's home.", field: func(c *Config) any { return &c.Server.Descriptor }},
	{Env: prefix + "FORENSIC_VIEWER_SWEEP", Default: "true", Help: "At start-up, remove that file if its server has gone.", field: func(c *Config) any { return &c.Server.Sweep }},
}
