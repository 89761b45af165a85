// Package access decides who may use fleet's server.
//
// A confined agent can read every file and reach loopback, but cannot write to fleet's home.
// So fleet stores no secret that can act: a token counts because its hash has been written there.
package access

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/fleet/fleet/internal/durable"
)

// A Right is what a token is good for.
type Right string

// The rights. Act includes Read.
const (
	Read     Right = "read"
	Act      Right = "act"
	Exchange Right = "exchange" // a ticket: it buys one session, and nothing else
)

// TicketLife is how long a ticket can be exchanged.
const TicketLife = 15 * time.Minute

// Tokens are the grants kept in fleet's home. They hold for every server there.
type Tokens struct{ Home string }

type grant struct {
	Right   Right     `json:"right"`
	Expires time.Time `json:"expires,omitzero"`
}

func (g grant) expired() bool { return !g.Expires.IsZero() && time.Now().After(g.Expires) }

func digest(token string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(token))) }

func (t Tokens) dir() string { return filepath.Join(t.Home, "tokens") }

// Issue returns a new token, and forgets the tickets that were never used.
func (t Tokens) Issue(right Right) (string, error) {
	names, _ := os.ReadDir(t.dir()) // writing reports a folder that cannot be used
	for _, name := range names {
		if t.read(name.Name()).expired() {
			_ = t.remove(name.Name())
		}
	}
	token, g := rand.Text(), grant{Right: right}
	if right == Exchange {
		g.Expires = time.Now().Add(TicketLife)
	}
	content, err := json.Marshal(g)
	if err == nil {
		err = durable.WriteFile(filepath.Join(t.dir(), digest(token)), content)
	}
	return token, err
}

// RevokeAll ends every token and ticket, and returns how many there were.
func (t Tokens) RevokeAll() (int, error) {
	names, err := os.ReadDir(t.dir())
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	return len(names), errors.Join(err, os.RemoveAll(t.dir()))
}

// read returns the zero grant, which allows nothing, if there is none.
func (t Tokens) read(digest string) (g grant) {
	if content, err := os.ReadFile(filepath.Join(t.dir(), digest)); err != nil || json.Unmarshal(content, &g) != nil {
		return grant{}
	}
	return g
}

func (t Tokens) remove(digest string) error { return os.Remove(filepath.Join(t.dir(), digest)) }
