package telegram

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"
	"golang.org/x/time/rate"
)

const (
	// burst is how many messages may go at once. After that, Telegram takes one a second.
	burst = 3
	// maxBacklog bounds the messages that wait for a chat, but for cards.
	maxBacklog = 30
)

// A chat has what waits to be sent to it, under the Bot's lock.
type chat struct {
	id      int64
	end     context.CancelFunc
	wake    chan struct{}
	letters []letter
	stale   []*card // whose buttons have changed
	dropped int

	// numbering is held, without the Bot's lock, while a card is sent: it can be replied to before its id is known.
	numbering sync.Mutex
}

// A letter is one message. That of a card is never joined to another, or dropped.
type letter struct {
	text       string
	card       *card
	hasButtons bool
}

func (b *Bot) newChat(id int64) *chat {
	ctx, end := context.WithCancel(b.ctx)
	c := &chat{id: id, end: end, wake: make(chan struct{}, 1)}
	b.senders.Go(func() { b.deliver(ctx, c) })
	return c
}

func (b *Bot) say(c *chat, text string) {
	pieces := b.piecesOf(text)
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, piece := range pieces {
		c.post(letter{text: piece})
	}
}

func (c *chat) post(l letter) {
	last := len(c.letters) - 1
	if last >= 0 && l.card == nil && c.letters[last].card == nil && length(c.letters[last].text)+1+length(l.text) <= maxLength {
		c.letters[last].text += "\n" + l.text
		return
	}
	if oldest := slices.IndexFunc(c.letters, func(l letter) bool { return l.card == nil }); last+1 >= maxBacklog && oldest >= 0 {
		c.letters = slices.Delete(c.letters, oldest, oldest+1)
		c.dropped++
	}
	c.letters = append(c.letters, l)
	c.rouse()
}

func (c *chat) redraw(k *card) {
	c.stale = append(c.stale, k)
	c.rouse()
}

func (c *chat) rouse() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// deliver makes a chat's requests one at a time, until the Bot closes and none is left.
func (b *Bot) deliver(ctx context.Context, c *chat) {
	pace := rate.NewLimiter(1, burst)
	for closing := false; pace.Wait(ctx) == nil; {
		request := b.next(c)
		for ; request == nil; request = b.next(c) {
			if closing {
				return
			}
			select {
			case <-c.wake:
			case <-b.closing:
				closing = true
			case <-ctx.Done():
				return
			}
		}
		b.persist(ctx, request)
	}
}

type request func(context.Context) error

// next returns nil if there is nothing to do. Buttons come first, as a person is waiting to tap them.
func (b *Bot) next(c *chat) request {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(c.stale) > 0 {
		k := c.stale[0]
		if c.stale = c.stale[1:]; k.message == 0 || k.drawn == k.nonce || len(k.buttons) == 0 {
			continue
		}
		k.drawn = k.nonce
		edit := &bot.EditMessageReplyMarkupParams{ChatID: c.id, MessageID: k.message, ReplyMarkup: k.keyboard()}
		return func(ctx context.Context) error {
			_, err := b.client.EditMessageReplyMarkup(ctx, edit)
			return err
		}
	}
	if dropped := c.dropped; dropped > 0 && len(c.letters) < maxBacklog {
		c.dropped = 0
		return b.send(c, letter{text: fmt.Sprintf("Messages came faster than Telegram takes them; %d were left out.", dropped)})
	}
	for len(c.letters) > 0 {
		l := c.letters[0]
		if c.letters = c.letters[1:]; l.card == nil || l.card.nonce != "" {
			return b.send(c, l)
		}
	}
	return nil
}

// send marks the whole text as preformatted, so that nothing in it becomes a link, a mention or a
// command to tap, and has Telegram fetch no preview. The lock is held.
func (b *Bot) send(c *chat, l letter) request {
	params := &bot.SendMessageParams{
		ChatID: c.id, Text: l.text, LinkPreviewOptions: &models.LinkPreviewOptions{IsDisabled: bot.True()},
		Entities: []models.MessageEntity{{Type: models.MessageEntityTypePre, Length: length(l.text)}},
	}
	if l.hasButtons && len(l.card.buttons) > 0 {
		params.ReplyMarkup, l.card.drawn = l.card.keyboard(), l.card.nonce
	}
	return func(ctx context.Context) error {
		if l.hasButtons {
			c.numbering.Lock()
			defer c.numbering.Unlock()
		}
		sent, err := b.client.SendMessage(ctx, params)
		if err == nil && l.hasButtons {
			b.mu.Lock()
			defer b.mu.Unlock()
			l.card.message = sent.ID
		}
		return err
	}
}

// persist repeats a request until Telegram takes it, or refuses it for good.
func (b *Bot) persist(ctx context.Context, do request) {
	for pause := time.Second; ; pause = min(2*pause, time.Minute) {
		err := do(ctx)
		if limited, is := errors.AsType[*bot.TooManyRequestsError](err); is {
			pause = max(time.Second, time.Duration(limited.RetryAfter)*time.Second)
		} else if ctx.Err() != nil {
			return
		} else if b.sending.Report(plain(b.client, err)); err == nil || errors.Is(err, bot.ErrorBadRequest) || errors.Is(err, bot.ErrorForbidden) {
			return
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}
