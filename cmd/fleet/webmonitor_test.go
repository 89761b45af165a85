package main

import (
	"fmt"

	"github.com/fleet/fleet/internal/gatewaytest"
)

// tryMonitoring changes the settings under a running server.
func (c *contract) tryMonitoring() {
	gateway := gatewaytest.Start(gatewaytest.Params{})
	defer gateway.Close()
	c.fleet("config", "set", "agents", fmt.Sprintf(`[{"name": "watched", "port": %d}]`, gateway.Port))
	c.fleet("config", "set", "repos", `[{"name": "app", "repo": "acme/app"}]`)
	c.contains(c.call(200, "GET", "/agents", ""), `"name":"watched"`, `"status":"online"`)
	c.contains(c.call(200, "GET", "/ci?filter=app", ""), `"ok":false,"status":"unknown"`)
	for range 2 { // the first moves no baseline
		c.contains(c.call(200, "GET", "/sitrep?hours=1", ""), `"previous":null`, `"name":"watched","from":"","to":"online"`, `"workflow":"editing"`)
	}
}
