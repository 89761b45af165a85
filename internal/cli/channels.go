package cli

import (
	"context"
	"slices"

	"github.com/fleet/fleet/internal/channel"
	"github.com/fleet/fleet/internal/channel/inbox"
	"github.com/fleet/fleet/internal/channel/outbox"
	"github.com/fleet/fleet/internal/channel/telegram"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/files"
)

func isChannelFlag(f config.Flag) bool {
	return slices.Contains([]string{"telegram", "inbox", "inbox-trust-all"}, f.Setting.Flag)
}

// heedChannels refuses a channel's flag on a command that has no such channel.
func (a *app) heedChannels() error {
	for _, f := range a.flags {
		switch name := f.Setting.Flag; {
		case !isChannelFlag(f) || a.isCommand("config", "diagnose"):
		case name == "telegram" && a.isCommand("serve"):
		case name == "telegram" && (a.startsRun || len(a.words) > 0):
			return usagef("--telegram has no effect here; it goes with a conversation (fleet --telegram) or with fleet serve")
		case a.isCommand("serve"):
			return usagef("--%s has no effect here: the inbox feeds a conversation, and fleet serve holds none. Run fleet --inbox in the project, beside it; that needs no terminal", name)
		case a.startsRun || len(a.words) > 0:
			return usagef("--%s has no effect here; it goes with a conversation (fleet --inbox)", name)
		case name == "inbox-trust-all" && !a.host.Config.Channels.Inbox:
			return usagef("--inbox-trust-all needs --inbox")
		}
	}
	return nil
}

// isSteered reports whether a conversation has a channel that brings it requests.
func (a *app) isSteered() bool {
	return a.host.Config.Channels.Telegram || a.host.Config.Channels.Inbox
}

// checkChannels refuses channels for a conversation that could not use them.
func (a *app) checkChannels(line sessionLine, text string) error {
	switch c := a.host.Config.Channels; {
	case c.Telegram && (text != "" || line.has("no-coordinator")):
		return usagef("--telegram cannot go with -p/--prompt, a /command or --no-coordinator")
	case c.Inbox && text != "":
		return usagef("--inbox cannot go with -p/--prompt or a /command: it needs a conversation that lasts. fleet --inbox alone holds one open, even without a terminal")
	}
	return nil
}

// openSession opens a session and its channels. End closes them all.
func (a *app) openSession(o coordinator.Options) (s *coordinator.Session, end func() error, err error) {
	c, dir := a.host.Config, ""
	if a.isSteered() && files.Within(a.host.Workspace(), files.Physical(c.Home)) {
		return nil, nil, usagef("fleet's home (%s) lies in the workspace, where agents could feed its inbox or pair a chat; work in a project, or set FLEET_HOME", c.Home)
	}
	if c.Channels.Inbox {
		if dir, err = inbox.Prepare(c.Home); err != nil {
			return nil, nil, err
		}
	}
	note := a.note // until the session is open
	channels, err := a.openTelegram(func(text string) { note(text) })
	if err != nil {
		return nil, nil, err
	}
	o.Flags = slices.DeleteFunc(slices.Clone(o.Flags), isChannelFlag)
	if s, err = coordinator.Open(o); err != nil {
		_ = channel.CloseAll(channels) // nothing has used them
		return nil, nil, err
	}
	if note = s.Notify; c.Channels.Inbox {
		channels = append(channels, inbox.New(a.host, s, dir))
	}
	if c.Channels.Outbox {
		channels = append(channels, outbox.New(c.Home, s.Status().ID, note))
	}
	if len(channels) == 0 {
		return s, s.Close, nil
	}
	return s, channel.Attach(s, channels), nil
}

func (a *app) note(text string) { a.notef("%s", text) }

func (a *app) openTelegram(note func(string)) ([]channel.Channel, error) {
	if !a.host.Config.Channels.Telegram {
		return nil, nil
	}
	bot, err := telegram.Open(a.ctx, a.host, note)
	if err != nil {
		return nil, err
	}
	return []channel.Channel{bot}, nil
}

// channelService returns the daemon's service for its channels. It is made before any other starts a run.
func (a *app) channelService() (service, error) {
	a.flags = slices.DeleteFunc(a.flags, isChannelFlag) // they are not for its runs
	channels, err := a.openTelegram(a.note)
	if a.host.Config.Channels.Outbox {
		channels = append(channels, outbox.New(a.host.Config.Home, "serve", a.note))
	}
	if err != nil {
		return nil, err
	} else if len(channels) == 0 {
		return func(context.Context) error { return channel.Unwatch(a.host.Config.Home) }, nil
	}
	served, err := channel.Watch(a.host, a.note)
	if err != nil {
		_ = channel.CloseAll(channels) // nothing has used them
		return nil, err
	}
	return func(ctx context.Context) error {
		detach := channel.Attach(served, channels)
		<-ctx.Done()
		return detach()
	}, nil
}
