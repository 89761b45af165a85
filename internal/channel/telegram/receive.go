package telegram

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-telegram/bot/models"

	"github.com/fleet/fleet/internal/channel"
	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/shorten"
)

// A lastUpdate is the latest that was acted on. Telegram gives it again if fleet ends before its next poll.
type lastUpdate struct {
	Bot    int64     `json:"bot"`
	Update int64     `json:"update"`
	Time   time.Time `json:"time"`
}

func lastPath(home string) string { return filepath.Join(stateDir(home), "last.json") }

func readLast(home string) (last lastUpdate) {
	data, _ := os.ReadFile(lastPath(home)) // without it, a message's date still tells
	_ = json.Unmarshal(data, &last)
	return last
}

// isNew puts an update on record, unless it is there already. Telegram keeps one
// for a day, and after a quiet week numbers them afresh.
func (b *Bot) isNew(u *models.Update) bool {
	if b.last.Bot == b.client.ID() && u.ID <= b.last.Update && time.Since(b.last.Time) < 48*time.Hour {
		return false
	}
	b.last = lastUpdate{b.client.ID(), u.ID, time.Now()}
	data, err := json.Marshal(b.last)
	if err == nil {
		err = durable.WriteFile(lastPath(b.host.Config.Home), data)
	}
	b.reading.Report(err)
	return err == nil
}

// chatOf returns the private chat of a person who is paired, or nil.
func (b *Bot) chatOf(person int64) *chat {
	chats := b.paired()
	if i := slices.IndexFunc(chats, func(c *chat) bool { return c.id == person }); i >= 0 {
		return chats[i]
	}
	return nil
}

// receive gives a stranger no sign that anything listens.
func (b *Bot) receive(ctx context.Context, u *models.Update) {
	b.polling.Report(nil)
	if tap := u.CallbackQuery; tap != nil {
		if c := b.chatOf(tap.From.ID); c != nil && b.isNew(u) {
			b.tapped(ctx, c, tap)
		}
		return
	}
	m := u.Message
	if m == nil || m.Chat.Type != models.ChatTypePrivate || m.From == nil || m.From.ID != m.Chat.ID {
		return
	}
	code, isStart := strings.CutPrefix(m.Text+" ", "/start ")
	if isStart && b.pair(m, strings.TrimSpace(code)) {
		b.isNew(u)
		return
	}
	c, sent := b.chatOf(m.Chat.ID), time.Unix(int64(m.Date), 0)
	switch {
	case c == nil || !b.isNew(u):
	case sent.Unix() < b.began.Unix() || time.Since(sent) > shelfLife:
		if !b.excused {
			b.say(c, "Messages that were sent while fleet was not listening are passed over. Send again what you still want.")
		}
		b.excused = true
	case m.ForwardOrigin != nil || m.Text == "":
		b.say(c, "Only text that you write yourself is taken.")
	case isStart:
		b.say(c, "This chat is paired. /help lists the commands.")
	default:
		b.excused = false
		b.request(c, m)
	}
}

func (b *Bot) pair(m *models.Message, code string) bool {
	paired, err := redeem(b.host.Config.Home, code, m.Chat.ID)
	if b.reading.Report(err); !paired {
		return false
	}
	b.note(fmt.Sprintf("telegram: chat %d (%s) is paired", m.Chat.ID, shorten.Line(m.From.FirstName+" @"+m.From.Username, 80)))
	if c := b.chatOf(m.Chat.ID); c != nil {
		b.say(c, "This chat is now paired with fleet. /help lists the commands.")
		for _, q := range b.session.Questions() {
			b.ask(c, q)
		}
	}
	return true
}

func (b *Bot) request(c *chat, m *models.Message) {
	text := m.Text
	if name, rest := coordinator.CommandOf(text); name != "" {
		name, _, _ = strings.Cut(name, "@") // a menu may add the bot's name
		text = strings.TrimSpace("/" + name + " " + rest)
	} else if m.ReplyToMessage != nil && b.replied(c, m.ReplyToMessage.ID, text) {
		return
	}
	switch reach, err := channel.Judge(b.session, text); {
	case err != nil:
		b.say(c, err.Error())
	case reach == channel.Risks:
		b.confirm(c, text)
	default:
		b.submit(text)
	}
}

func (b *Bot) submit(text string) {
	if name, _ := coordinator.CommandOf(text); name != "" {
		b.mu.Lock()
		b.commands++
		b.mu.Unlock()
	}
	b.session.Submit(text)
}
