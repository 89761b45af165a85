package cli

import (
	"github.com/fleet/fleet/internal/channel/telegram"
	"github.com/fleet/fleet/internal/config"
)

type telegramCmd struct {
	Pair   telegramPairCmd   `cmd:"" help:"Print a link that pairs one Telegram chat with --telegram."`
	Chats  telegramChatsCmd  `cmd:"" help:"List the Telegram chats that are paired."`
	Unpair telegramUnpairCmd `cmd:"" help:"Take a Telegram chat's access away."`
}

type telegramPairCmd struct{}

func (*telegramPairCmd) Run(a *app) error {
	i, err := telegram.Invite(a.ctx, a.host.Config, a.note)
	if err != nil {
		return err
	} else if a.wantsJSON() {
		return a.printJSON(i)
	}
	a.printf("%s", i.Link)
	a.notef("Open that, or send @%s: /start %s\nIt works once, until %s, with a fleet that has --telegram. Whoever uses it can steer fleet.", i.Bot, i.Code, i.Ends.Format("15:04"))
	return nil
}

type telegramChatsCmd struct{}

func (*telegramChatsCmd) Run(a *app) error {
	file, err := config.ReadTelegram(a.host.Config.Home)
	if err != nil {
		return err
	} else if a.wantsJSON() {
		return a.printJSON(append([]int64{}, file.Chats...))
	}
	for _, chat := range file.Chats {
		a.printf("%d", chat)
	}
	return nil
}

type telegramUnpairCmd struct {
	Chat int64 `arg:"" help:"The chat's id."`
}

func (c *telegramUnpairCmd) Run(a *app) error {
	found, err := telegram.Unpair(a.host.Config.Home, c.Chat)
	if err == nil && !found {
		return usagef("chat %d is not paired; `fleet telegram chats` lists those that are", c.Chat)
	}
	return err
}
