package telegram

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/durable"
)

// An Invitation pairs the first private chat that sends its code.
type Invitation struct {
	Bot  string    `json:"bot"`
	Code string    `json:"code"`
	Link string    `json:"link"` // which sends the code
	Ends time.Time `json:"ends"`
}

// Invite makes an invitation, in place of any earlier one. Only its digest is kept.
func Invite(ctx context.Context, c *config.Config, note func(string)) (Invitation, error) {
	client, err := connect(c, note)
	if err != nil {
		return Invitation{}, err
	}
	me, err := client.GetMe(ctx)
	if err != nil {
		return Invitation{}, fmt.Errorf("telegram: %w", plain(client, err))
	}
	i := Invitation{Bot: me.Username, Code: rand.Text(), Ends: time.Now().Add(shelfLife)}
	i.Link = "https://t.me/" + i.Bot + "?start=" + i.Code
	_, err = edit(c.Home, func(f *config.TelegramFile) bool {
		f.Pairing, f.PairingEnds = digest(i.Code), i.Ends
		return true
	})
	return i, err
}

func digest(code string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(code))) }

// redeem pairs a chat, if its code is that of the invitation.
func redeem(home, code string, chat int64) (paired bool, err error) {
	return edit(home, func(f *config.TelegramFile) bool {
		if f.Pairing != digest(code) || time.Now().After(f.PairingEnds) {
			return false
		}
		if f.Pairing, f.PairingEnds = "", (time.Time{}); !slices.Contains(f.Chats, chat) {
			f.Chats = append(f.Chats, chat)
		}
		return true
	})
}

// Unpair removes a chat. A fleet that is running heeds that at once.
func Unpair(home string, chat int64) (found bool, err error) {
	return edit(home, func(f *config.TelegramFile) bool {
		before := len(f.Chats)
		f.Chats = slices.DeleteFunc(f.Chats, func(id int64) bool { return id == chat })
		return len(f.Chats) < before
	})
}

// edit saves telegram.json, if change says that it has changed it.
func edit(home string, change func(*config.TelegramFile) bool) (changed bool, err error) {
	lock, err := lockOf(home, "edit")
	if err != nil {
		return false, err
	}
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		return false, err
	}
	file, err := config.ReadTelegram(home)
	if err != nil || !change(&file) {
		return false, err
	}
	data, err := json.MarshalIndent(file, "", "  ")
	if err == nil {
		err = durable.WriteFile(config.TelegramPath(home), append(data, '\n'))
	}
	return err == nil, err
}

func stateDir(home string) string { return filepath.Join(home, "telegram") }

func lockOf(home, name string) (*flock.Flock, error) {
	return flock.New(filepath.Join(stateDir(home), name+".lock")), os.MkdirAll(stateDir(home), 0o700)
}
