package main

import (
	"encoding/json"
	"fmt"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/fleet/fleet/internal/telegramtest"
)

// noTelegram is an address that fleet refuses before it opens any connection.
const noTelegram = "FLEET_TELEGRAM_API_URL=none"

type telegramKey struct{}

// withTelegram gives a script a place for its double.
func withTelegram(env *testscript.Env) { env.Values[telegramKey{}] = new(*telegramtest.Server) }

func onTelegram(ts *testscript.TestScript, args []string) {
	double := ts.Value(telegramKey{}).(**telegramtest.Server)
	switch server := *double; {
	case args[0] == "serve":
		server = telegramtest.Start()
		*double = server
		ts.Defer(func() { server.CloseClientConnections(); server.Close() })
		ts.Setenv("FLEET_TELEGRAM_API_URL", server.URL)
		ts.Setenv("AGENTS_FLEET_TELEGRAM_TOKEN", telegramtest.Token)
	case server == nil:
		ts.Fatalf("`telegram serve` must come first")
	case args[0] == "state":
		ts.Check(server.WriteState(json.NewEncoder(ts.Stdout())))
	case args[0] == "redeem" && len(args) > 1:
		var invitation struct{ Code string }
		ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[1])), &invitation))
		onTelegram(ts, append(append([]string{"say"}, args[2:]...), "/start", invitation.Code))
	default:
		shown, err := server.Act(args[0], args[1:]...)
		ts.Check(err)
		fmt.Fprintln(ts.Stdout(), shown)
	}
}
