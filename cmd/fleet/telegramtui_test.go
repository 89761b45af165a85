package main

import (
	"testing"

	"github.com/fleet/fleet/internal/telegramtest"
)

// A question outlasts its session, is put to both the screen and the chat, and is closed in both by one tap.
func TestTelegramBesideTheTerminal(t *testing.T) {
	t.Parallel()
	double := telegramtest.Start()
	t.Cleanup(func() { double.CloseClientConnections(); double.Close() })
	person := func(action string, words ...string) {
		t.Helper()
		if _, err := double.Act(action, words...); err != nil {
			t.Fatal(err)
		}
	}
	w := openTmux(t, 100, []string{"AGENTS_FLEET_TELEGRAM_TOKEN=" + telegramtest.Token}, map[string]string{
		".fleet/workflows/sure.workflow.md": "---\nstages: [{ name: sure, ask: 'Ship it today?' }]\n---\n",
	})
	w.run("sh", "-c", `echo '{"chats": [1]}' >"$FLEET_HOME/telegram.json"; fleet -p /sure --name asked; test $? = 8`)
	person("join")
	w.press("FLEET_TELEGRAM_API_URL="+double.URL+" fleet --resume --telegram; echo exit $?", "Enter")
	w.awaits("Ship it today?")
	person("tap", "Approve")
	w.awaits("↳ approved", "sure: succeeded")

	w.press("/crew ", "Enter")
	w.awaits("research-crew")
	person("say", "/effort high")
	w.awaits("❯ /effort high")
	person("expect", "effort is high")
	if double.HasSent("research-crew") {
		t.Error("the output of a command that was typed at the terminal went to the chat")
	}
	w.press("/exit", "Enter")
	w.awaits("exit 0") // until then it may write to the folders that the test removes
}
