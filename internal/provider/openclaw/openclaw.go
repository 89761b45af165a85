// Package openclaw talks to an OpenClaw gateway: an agent that runs by itself,
// with its own workspace, model and tools. Fleet cannot confine it.
package openclaw

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/provider"
)

// A Gateway is a provider.Provider. All that fleet sends it joins one conversation.
type Gateway struct{ config.Agent }

// Session returns the key of that conversation.
func (g Gateway) Session() string { return "fleet-" + g.Name }

// Traits implements provider.Provider.
func (Gateway) Traits([]string) provider.Traits { return provider.Traits{OwnModel: true} }

// Admit refuses a profile with limits, which nothing could hold a gateway to.
func Admit(name string, p permission.Profile) error {
	if p.CanWrite && p.CanShell && p.WriteScopes == nil {
		return nil
	}
	return fmt.Errorf("fleet cannot confine the gateway %q to this agent's rights (%s); use another provider, or a role that may write and run commands", name, p)
}

// Turn implements provider.Provider. It never asks to be tried again, since the gateway may have begun the work.
func (g Gateway) Turn(ctx context.Context, req provider.Request) (provider.Reply, error) {
	if err := Admit(g.Name, req.Profile); err != nil {
		return provider.Reply{}, &provider.Error{Class: provider.Unusable, Message: err.Error()}
	}
	messages := []message{{"user", req.Prompt}}
	if req.System != "" {
		messages = append([]message{{"system", req.System}}, messages...)
	}
	steering, giveUp := context.WithCancel(ctx)
	defer giveUp()
	var later string
	var unheard error
	stop := req.OnSteer(func(text string) {
		answer, err := g.Send(steering, text, func(string) { _, _ = req.Log.Write(nil) })
		fmt.Fprintf(req.Log, "\n--- message\n%s\n--- reply\n%s\n", text, answer)
		later, unheard = later+"\n\n"+answer, cmp.Or(unheard, err)
	})
	text, err := g.chat(ctx, func(piece string) {
		if _, _ = io.WriteString(req.Log, piece); req.Audience != nil {
			req.Audience.Saying(piece)
		}
	}, messages...)
	if err != nil {
		giveUp()
	}
	if stop(); req.Schema == nil { // else the reply must end with its value
		text += later
	}
	return provider.Reply{Text: text, Session: g.Session()}, cmp.Or(err, unheard)
}
