package telegram

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fleet/fleet/internal/config"
)

func TestInvitationsAndConfirmationsLastTenMinutes(t *testing.T) {
	for wait, good := range map[time.Duration]bool{10*time.Minute - time.Second: true, 10*time.Minute + time.Second: false} {
		synctest.Test(t, func(t *testing.T) {
			home, c := t.TempDir(), &chat{}
			if _, err := edit(home, func(f *config.TelegramFile) bool {
				f.Pairing, f.PairingEnds = digest("code"), time.Now().Add(shelfLife)
				return true
			}); err != nil {
				t.Fatal(err)
			}
			b := &Bot{cards: []*card{{chat: c, made: time.Now(), nonce: "n", buttons: []button{{guards: true}}}}}
			time.Sleep(wait)
			if paired, err := redeem(home, "code", 1); paired != good || err != nil {
				t.Errorf("after %v: paired is %v, with the error %v", wait, paired, err)
			}
			if said := b.press(c, "n:0"); strings.HasPrefix(said, "Tap 1") != good {
				t.Errorf("after %v a tap gives %q", wait, said)
			}
		})
	}
}
