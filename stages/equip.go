package stages

import (
	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/internal/provider"
)

// equip gives an agent what the project and the settings provide for it.
func (x *Executor) equip(req *provider.Request, _ *engine.Task) (err error) {
	req.Instructions, err = provider.ProjectInstructions(x.Dir)
	return err
}
