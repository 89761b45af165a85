package telegram

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/fleet/fleet/internal/channel"
	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/shorten"
)

const (
	securityTaps = 3
	maxChoices   = 40
)

// A card is a message with buttons: a question, or a command to confirm.
type card struct {
	chat     *chat
	question *coordinator.Question
	command  string
	made     time.Time
	buttons  []button

	// nonce is in every button. Each tap changes it, so no tap counts twice; "" takes the buttons away.
	nonce   string
	taps    int    // so far, on a button that needs several
	message int    // its id, once it is sent
	drawn   string // the nonce that the message shows
}

type button struct {
	label  string
	answer coordinator.Answer
	guards bool // it is a security confirmation
}

func (b *Bot) ask(c *chat, q coordinator.Question) {
	k, text := &card{chat: c, question: &q}, q.From+" asks:\n"+q.Text
	for _, choice := range q.Choices[:min(len(q.Choices), maxChoices)] {
		k.buttons = append(k.buttons, button{label: choice, answer: coordinator.Answer{Choice: choice}, guards: q.Repeats})
	}
	if len(q.Choices) > maxChoices {
		text += fmt.Sprintf("\n\nOnly the first %d choices have buttons.", maxChoices)
	}
	if q.Approval && len(q.Choices) == 0 {
		k.buttons = append(k.buttons, button{label: "Approve", guards: q.Repeats})
	}
	if q.Approval {
		k.buttons = append(k.buttons, button{label: "Reject", answer: coordinator.Answer{Reject: true}})
	} else {
		text += "\n\nTo answer in words, reply to this message."
	}
	b.offer(k, text)
}

func (b *Bot) confirm(c *chat, command string) {
	buttons := []button{{label: "Run it", guards: true}, {label: "Cancel", answer: coordinator.Answer{Reject: true}}}
	b.offer(&card{chat: c, command: command, buttons: buttons}, "Security confirmation. Run this?\n"+command)
}

func (b *Bot) offer(k *card, text string) {
	pieces := b.piecesOf(text)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.withdraw((*card).expired)
	k.made = time.Now().Round(0) // by the wall clock, which runs on while a computer sleeps
	k.nonce, b.cards = rand.Text(), append(b.cards, k)
	for i, piece := range pieces {
		k.chat.post(letter{text: piece, card: k, hasButtons: i == len(pieces)-1})
	}
}

func (k *card) expired() bool { return k.question == nil && time.Since(k.made) > shelfLife }

// withdraw ends cards. The lock is held.
func (b *Bot) withdraw(which func(*card) bool) {
	b.cards = slices.DeleteFunc(b.cards, func(k *card) bool {
		if !which(k) {
			return false
		}
		k.nonce = ""
		k.chat.redraw(k)
		return true
	})
}

// keyboard returns the buttons as they are now. The lock is held.
func (k *card) keyboard() *models.InlineKeyboardMarkup {
	rows := [][]models.InlineKeyboardButton{}
	for i, button := range k.buttons {
		label := shorten.Line(button.label, 60)
		if button.guards {
			label += fmt.Sprintf(" (tap %d of %d)", k.taps+1, securityTaps)
		} else if label == "" {
			label = "(blank)"
		}
		if k.nonce != "" {
			rows = append(rows, []models.InlineKeyboardButton{{Text: label, CallbackData: k.nonce + ":" + strconv.Itoa(i)}})
		}
	}
	return &models.InlineKeyboardMarkup{InlineKeyboard: rows}
}

func (b *Bot) tapped(ctx context.Context, c *chat, tap *models.CallbackQuery) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	// The chat shows what came of the tap, even if this does not get through.
	_, _ = b.client.AnswerCallbackQuery(ctx, &bot.AnswerCallbackQueryParams{CallbackQueryID: tap.ID, Text: b.press(c, tap.Data)})
}

// press counts a tap, and returns what to say of it.
func (b *Bot) press(c *chat, data string) string {
	nonce, place, _ := strings.Cut(data, ":")
	n, err := strconv.ParseUint(place, 10, 8)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.withdraw((*card).expired)
	i := slices.IndexFunc(b.cards, func(k *card) bool { return k.chat == c && k.nonce == nonce && int(n) < len(k.buttons) })
	if i < 0 || err != nil {
		return "That button no longer works."
	}
	k := b.cards[i]
	pressed := k.buttons[n]
	if k.taps++; pressed.guards && k.taps < securityTaps {
		k.nonce = rand.Text()
		c.redraw(k)
		return fmt.Sprintf("Tap %d of %d. Tap again to confirm.", k.taps, securityTaps)
	}
	b.settle(k, pressed.answer)
	return shorten.Line(pressed.label, 60)
}

// replied takes a reply to one of the coordinator's questions as its answer.
func (b *Bot) replied(c *chat, message int, text string) bool {
	c.numbering.Lock()
	defer c.numbering.Unlock()
	b.mu.Lock()
	defer b.mu.Unlock()
	i := slices.IndexFunc(b.cards, func(k *card) bool {
		return k.chat == c && k.message == message && k.question != nil && !k.question.Approval
	})
	if i >= 0 {
		b.settle(b.cards[i], coordinator.Answer{Comment: text})
	}
	return i >= 0
}

// settle ends a card, and acts on it apart from the polling, since a run may have to wait for its checkout. The lock is held.
func (b *Bot) settle(k *card, a coordinator.Answer) {
	b.withdraw(func(other *card) bool { return other == k })
	go func() {
		err := b.act(k, a)
		if err == nil {
			return
		}
		b.say(k.chat, "Failed: "+err.Error())
		for _, q := range b.session.Questions() {
			if k.question != nil && q.ID == k.question.ID {
				b.ask(k.chat, q)
			}
		}
	}()
}

func (b *Bot) act(k *card, a coordinator.Answer) error {
	if k.question != nil {
		return b.session.Answer(k.question.ID, a)
	} else if a.Reject {
		return nil
	}
	_, err := channel.Judge(b.session, k.command) // its name may mean something else by now
	if err == nil {
		b.submit(k.command)
	}
	return err
}
