package plan

import (
	"strings"

	"github.com/fleet/fleet/definitions"
)

// checkProviders warns of a provider that is not known, or the PROVIDER of a fallback PROVIDER:MODEL.
// It is no error, since the computer that runs the definition may have other providers than this one.
func (c *compiler) checkProviders(provider, fallback definitions.Text) {
	if c.CheckProvider == nil {
		return
	}
	names := []definitions.Text{provider}
	if name, _, explicit := strings.Cut(fallback.Value, ":"); explicit {
		names = append(names, definitions.Text{Value: name, Pos: fallback.Pos})
	}
	for _, name := range names {
		if name.Value == "" {
			continue
		} else if err := c.CheckProvider(name.Value); err != nil {
			c.problems.Warnf(name.Pos, "%v", err)
		}
	}
}

// knownText is empty for a template that only a run can work out.
func (t *Template) knownText() definitions.Text {
	if text, ok := t.known().(string); ok {
		return definitions.Text{Value: text, Pos: t.pos}
	}
	return definitions.Text{}
}
