package definitions

import (
	"net/url"

	"github.com/google/jsonschema-go/jsonschema"
)

// A Handoff starts a workflow or calls a webhook when a run ends.
type Handoff struct {
	Pos      Pos
	On       string // "success", "failure" or "always"
	Workflow Text
	With     []Entry
	Webhook  *Value
	Name     string // of the webhook
}

func handoff() form[*Handoff] {
	type H = Handoff
	keys := table[H]{
		field("on", oneOf("success", "failure", "always"), func(h *H) *string { return &h.On }, "The outcome that sets it off. By default, success."),
		field("workflow", text(), func(h *H) *Text { return &h.Workflow }, "The workflow to start."),
		field("with", entries(), func(h *H) *[]Entry { return &h.With }, "That workflow's params."),
		field("webhook", textTemplate(), func(h *H) **Value { return &h.Webhook }, "The URL to post the result to."),
		field("name", prose(), func(h *H) *string { return &h.Name }, "The webhook's name, which selects its signing secret."),
	}
	return form[*H]{func(r *reader, e Entry) *H {
		v := e.Value
		h := &H{Pos: v.Pos, On: "success"}
		known := keys.fill(r, "a handoff", v, h)
		if r.onlyOne(v, "a handoff", "workflow", "webhook") != "" {
			r.idleWithout(v, []string{"workflow"}, "with")
			r.idleWithout(v, []string{"webhook"}, "name")
		} else if known {
			r.Errorf(v.Pos, `a handoff needs "workflow" or "webhook"`)
		}
		if h.Webhook != nil && !h.Webhook.isTemplate() && !isWebURL(h.Webhook.Text.Value) {
			r.mustBe(Entry{Text{Value: "webhook"}, h.Webhook}, "an http or https URL")
		}
		if h.Webhook == nil && !h.Workflow.present() {
			return nil
		}
		return h
	}, func() *jsonschema.Schema { return keys.schema() }}
}

func isWebURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}
