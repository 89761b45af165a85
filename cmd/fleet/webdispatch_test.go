package main

import (
	"fmt"

	"github.com/fleet/fleet/internal/gatewaytest"
)

// tryDispatch uses the routes of standing agents, with one that is configured after the server began.
func (c *contract) tryDispatch() {
	gateway := gatewaytest.Start(gatewaytest.Params{Token: planted})
	defer gateway.Close()
	c.fleet("config", "set", "agents", fmt.Sprintf(`[{"name": "bot", "port": %d, "tokenEnv": "DEPLOY_TOKEN"}]`, gateway.Port))
	c.call(400, "POST", "/task", `{"agent": "nobody", "prompt": "x"}`)
	id := c.runOf(c.call(200, "POST", "/task", `{"agent": "bot", "prompt": "--yolo", "type": "qa", "timeout": 5}`))
	c.reaches(id, "task", "succeeded")
	c.contains(c.call(200, "POST", "/steer", `{"agent": "bot", "message": "--help"}`), `"reply":"heard: --help"`)
	c.contains(c.call(200, "GET", "/log?agent=bot&outcome=success", ""), id, `"prompt":"--yolo"`)
	c.call(400, "GET", "/log?outcome=fine", "")
	c.contains(c.call(200, "GET", "/trust", ""), `"agent":"bot","score":1,"tasks":1`)
	c.fleet("policy", "require")
	c.call(403, "POST", "/task", `{"agent": "bot", "prompt": "x"}`)
	c.call(403, "POST", "/steer", `{"agent": "bot", "message": "x"}`)
	c.fleet("config", "unset", "agents")
}
