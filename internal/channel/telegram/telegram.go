// Package telegram is the channel that steers a session from private Telegram chats.
package telegram

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"
	"github.com/gofrs/flock"

	"github.com/fleet/fleet/internal/channel"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/shorten"
)

const (
	// shelfLife is how long an invitation, a message or a command's confirmation is good for.
	shelfLife = 10 * time.Minute
	// lastWords is how long Close waits for what has not been sent.
	lastWords = 3 * time.Second
)

// A Bot is the channel. Only one of a home is open at a time.
type Bot struct {
	host   *runs.Host
	note   func(string)
	client *bot.Bot
	lock   *flock.Flock
	began  time.Time

	reading, polling, sending *channel.Trouble

	ctx     context.Context // of the senders
	end     context.CancelFunc
	closing chan struct{}
	senders sync.WaitGroup

	// These are Listen's alone.
	session channel.Session
	last    lastUpdate
	excused bool // it has been said that old messages are passed over

	mu       sync.Mutex
	chats    map[int64]*chat
	cards    []*card
	commands int  // that were submitted, and are yet to be taken up
	relaying bool // the latest command came from here, so its output goes back
}

// Open checks the token. If Telegram cannot be reached, Listen goes on trying.
func Open(ctx context.Context, h *runs.Host, note func(string)) (_ *Bot, err error) {
	trouble := func() *channel.Trouble { return &channel.Trouble{Of: "telegram", Note: note} }
	b := &Bot{host: h, note: note, began: time.Now(), reading: trouble(), polling: trouble(), sending: trouble(), closing: make(chan struct{}), chats: map[int64]*chat{}}
	b.client, err = connect(h.Config, note,
		bot.WithNotAsyncHandlers(), bot.WithAllowedUpdates(bot.AllowedUpdates{"message", "callback_query"}),
		bot.WithDefaultHandler(func(ctx context.Context, _ *bot.Bot, u *models.Update) { b.receive(ctx, u) }),
		bot.WithErrorsHandler(func(err error) { b.polling.Report(plain(b.client, err)) }))
	if err != nil {
		return nil, runs.Usage(err)
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if _, err := b.client.GetMe(ctx); isBadToken(err) {
		return nil, runs.Usage(fmt.Errorf("telegram: %w", plain(b.client, err)))
	}
	if b.lock, err = lockOf(h.Config.Home, "bot"); err != nil {
		return nil, err
	}
	if mine, err := b.lock.TryLock(); err != nil {
		return nil, err
	} else if !mine {
		return nil, runs.Usage(errors.New("another fleet of this home has --telegram, and a bot can serve only one"))
	}
	b.last = readLast(h.Config.Home)
	b.ctx, b.end = context.WithCancel(context.Background())
	return b, nil
}

// Listen polls for updates.
func (b *Bot) Listen(ctx context.Context, s channel.Session) {
	if b.session = s; len(b.paired()) == 0 {
		b.note("telegram: no chat is paired; `fleet telegram pair` prints a link that pairs one")
	}
	b.client.Start(ctx)
}

// paired returns the chats that telegram.json lists now. If it cannot be read, there are none.
func (b *Bot) paired() (chats []*chat) {
	file, err := config.ReadTelegram(b.host.Config.Home)
	if b.reading.Report(err); err != nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for id, c := range b.chats {
		if !slices.Contains(file.Chats, id) {
			c.end()
			delete(b.chats, id)
		}
	}
	for _, id := range file.Chats {
		if b.chats[id] == nil {
			b.chats[id] = b.newChat(id)
		}
		if id > 0 && !slices.Contains(chats, b.chats[id]) { // a group's id is below 0
			chats = append(chats, b.chats[id])
		}
	}
	return chats
}

// Tell passes on what a person who is away would want to know.
func (b *Bot) Tell(e coordinator.Event) {
	if e.Kind == coordinator.QuestionOpened {
		for _, c := range b.paired() {
			b.ask(c, *e.Question)
		}
	} else if text := b.textFor(e); strings.TrimSpace(text) != "" {
		for _, c := range b.paired() {
			b.say(c, text)
		}
	}
}

func (b *Bot) textFor(e coordinator.Event) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e.Kind {
	case coordinator.User:
		if name, _ := coordinator.CommandOf(e.Text); name != "" {
			b.relaying, b.commands = b.commands > 0, max(0, b.commands-1)
		}
	case coordinator.Output:
		if b.relaying {
			return e.Text
		}
	case coordinator.Reply:
		return e.Text
	case coordinator.Failure:
		return "Failed: " + e.Text
	case coordinator.Queued:
		return "The coordinator is busy; that prompt waits its turn."
	case coordinator.Stuck:
		if e.Text != "" {
			return "Stuck: " + e.Text
		}
	case coordinator.WorkerChanged:
		if w := e.Worker; !w.Active() {
			return fmt.Sprintf("%s: %s\n%s", w.Name, w.Status, w.Result)
		} else if w.Task != "" { // a daemon's runs begin all the time
			return e.Text
		}
	case coordinator.QuestionClosed:
		b.withdraw(func(c *card) bool { return c.question != nil && c.question.ID == e.Question.ID })
		return fmt.Sprintf("%s\n→ %s", shorten.Line(e.Question.From+": "+e.Question.Text, 200), e.Text)
	}
	return ""
}

// Close sends what is left, as far as it can in a moment.
func (b *Bot) Close() error {
	b.mu.Lock()
	b.withdraw(func(*card) bool { return true })
	b.mu.Unlock()
	close(b.closing)
	defer time.AfterFunc(lastWords, b.end).Stop()
	b.senders.Wait()
	b.end()
	return b.lock.Close()
}
