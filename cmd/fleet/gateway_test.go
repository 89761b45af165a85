package main

import (
	"cmp"
	"encoding/json"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/gatewaytest"
	"github.com/fleet/fleet/internal/modeltest"
)

// gateways are the doubles of every script, by the file of their chats.
var gateways sync.Map

func startGateway(ts *testscript.TestScript, args []string) {
	chatsOf := func(name string) string { return ts.Getenv("WORK") + "/" + name + ".json" }
	if args[0] == "stop" {
		server, _ := gateways.Load(chatsOf(args[1]))
		modeltest.KeepPort(server.(*gatewaytest.Server).URL)
		server.(*gatewaytest.Server).Close()
		return
	}
	file := chatsOf(args[0])
	p := gatewaytest.Params{Heard: func(chats []gatewaytest.Chat) {
		encoded, _ := json.Marshal(chats)
		_ = durable.WriteFile(file, encoded) // the script checks what it holds
	}}
	if len(args) > 1 && args[1] != "-" {
		p.Token = args[1]
	}
	if len(args) > 2 {
		var err error
		p.Script, err = modeltest.Parse([]byte(ts.ReadFile(args[2])))
		ts.Check(err)
	}
	server := gatewaytest.Start(p)
	gateways.Store(file, server)
	ts.Defer(server.Close)
	ts.Setenv(strings.ToUpper(args[0])+"_PORT", strconv.Itoa(server.Port))
}

func expandFile(ts *testscript.TestScript, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
}

// timeAgo counts back from one instant in each script, so that the times between are exact.
func timeAgo(ts *testscript.TestScript, args []string) {
	ts.Setenv("NOW", cmp.Or(ts.Getenv("NOW"), time.Now().UTC().Format(time.RFC3339)))
	now, err := time.Parse(time.RFC3339, ts.Getenv("NOW"))
	ts.Check(err)
	age, err := time.ParseDuration(args[1])
	ts.Check(err)
	ts.Setenv(args[0], now.Add(-age).Format(time.RFC3339))
}
