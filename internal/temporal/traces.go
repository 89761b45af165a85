package temporal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/temporal/flow"
	"github.com/fleet/fleet/stages"
)

// keep passes on a step's notices, and writes its files where a local run would have them.
func (c *course) keep(t *flow.Traces) error {
	echo := c.watcher != nil && c.host.Config.Verbose
	if t.Log != nil && (echo || c.logs != nil) {
		text, err := c.text(t.Log)
		if err == nil && c.logs != nil {
			err = c.writeLog(t.At, text)
		}
		if err != nil {
			return err
		} else if echo {
			c.watcher.Notice(engine.Notice{Kind: engine.Printed, At: t.At, Message: text})
		}
	}
	for i := 0; i < len(t.Notices) && c.watcher != nil; i++ {
		c.watcher.Notice(t.Notices[i])
	}
	if t.Patch == nil {
		return nil
	}
	patch, err := c.text(t.Patch)
	path := filepath.Join(c.stored.Dir(), "reverted", fmt.Sprint(c.read, ".patch"))
	c.reapply = shellquote.Join("git", "-C", strings.TrimSuffix(c.spec.Workspace+"/", c.spec.Prefix), "apply", "--whitespace=nowarn", path)
	if err != nil {
		return err
	}
	return durable.WriteFile(path, []byte(patch))
}

// writeLog adds to a step's log, after what its earlier tries printed.
func (c *course) writeLog(at machine.Address, text string) error {
	path, earlier := stages.LogPath(c.stored.Dir(), at), []byte(nil)
	if !filepath.IsLocal(at.String()) {
		return errors.New("the record of the run is damaged")
	} else if c.logs[at] {
		earlier, _ = os.ReadFile(path)
	}
	c.logs[at] = true
	return durable.WriteFile(path, append(earlier, text...))
}

func (c *course) text(v value.Value) (string, error) {
	data, err := c.run.Decode(v)
	return value.Text(data), err
}
