package plan

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/fleet/fleet/definitions"
)

const (
	webhookRetries = 4
	webhookTimeout = 30 * time.Second
)

// handoffs adds a stage for each handoff. They run one after another, once
// the workflow's outcome is known.
func (c *compiler) handoffs(in scope) {
	w := in.workflow
	in.concluded = true
	for i, h := range w.Def.Handoffs {
		name := definitions.Text{Value: fmt.Sprintf("handoff:%d", i+1), Pos: h.Pos}
		s := w.addAfterOutputs(&definitions.Stage{Name: name, Workflow: h.Workflow, With: h.With, Always: true}, cmp.Or(h.On, "success"))
		if h.Webhook == nil {
			s.callee = c.callee(h.Workflow, w)
			s.Steps = []*Step{c.call(s, in)}
			w.Writes = w.Writes || s.writes()
		} else {
			s.Steps = []*Step{c.webhook(h, in)}
			s.Settings = object(Field{"retries", literal(webhookRetries)})
		}
		w.noteEffect(h.Pos, "has a handoff")
	}
}

func (c *compiler) webhook(h *definitions.Handoff, in scope) *Step {
	body := object(
		Field{"run", builtin("{{ run.id }}", in)},
		Field{"workflow", literal(in.workflow.Def.Name)},
		Field{"status", builtin("{{ status }}", in)},
		Field{"reason", builtin("{{ reason }}", in)},
		Field{"outputs", builtin("{{ outputs }}", in)},
		Field{"usage", builtin("{{ run.usage }}", in)},
	)
	url := literal(h.Webhook.Data()) // parsing has checked it, unless it is a template
	if strings.Contains(h.Webhook.Text.Value, "{{") {
		url = c.value(h.Webhook, in, asURL)
	}
	return &Step{Kind: Webhook, Name: h.Name, Inputs: object(
		Field{inURL, url},
		Field{InValue, body},
		Field{InTimeout, literal(int(webhookTimeout.Milliseconds()))},
	)}
}
