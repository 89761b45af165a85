package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
)

const routingKey = "modelRouting"

type routingCmd struct {
	Show     routingShowCmd     `cmd:"" default:"1" help:"Show the model of each agent type."`
	Set      routingSetCmd      `cmd:"" help:"Give an agent type a model."`
	Clear    routingClearCmd    `cmd:"" help:"Give an agent type the usual model again."`
	ClearAll routingClearAllCmd `cmd:"" help:"Give every agent type the usual model again."`
}

type routingShowCmd struct{}

func (routingShowCmd) Run(a *app) error {
	c := a.host.Config
	if a.wantsJSON() {
		routes := map[string]string{}
		maps.Copy(routes, c.ModelRouting)
		return a.printJSON(routes)
	}
	t := newTable(a.stdout)
	for _, agentType := range definitions.AgentTypes {
		t.row(agentType, cmp.Or(c.ModelRouting[agentType], "("+cmp.Or(c.Model, "the provider's default")+")"))
	}
	t.flush()
	return nil
}

type routingSetCmd struct {
	AgentType string `arg:"" help:"An agent type."`
	Model     string `arg:"" help:"The model's name."`
}

func (c routingSetCmd) Run(a *app) error {
	return configSetCmd{routingKey + "." + c.AgentType, c.Model}.Run(a)
}

type routingClearCmd struct {
	AgentType string `arg:"" help:"An agent type."`
}

func (c routingClearCmd) Run(a *app) error {
	if !slices.Contains(definitions.AgentTypes, c.AgentType) {
		return usagef("%q is not one of %s", c.AgentType, strings.Join(definitions.AgentTypes, ", "))
	}
	return configUnsetCmd{routingKey + "." + c.AgentType}.Run(a)
}

type routingClearAllCmd struct{}

func (routingClearAllCmd) Run(a *app) error { return configUnsetCmd{routingKey}.Run(a) }
