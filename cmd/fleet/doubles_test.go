package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"sync"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
)

// atTerminal runs a program on a terminal of its own, with keys typed ahead.
func atTerminal(ts *testscript.TestScript, args []string) {
	keys, err := strconv.Unquote(`"` + args[0] + `"`)
	ts.Check(err)
	cmd := exec.Command(args[2], args[3:]...)
	cmd.Dir = ts.MkAbs(".")
	for _, name := range []string{"PATH", "HOME", "FLEET_HOME", "TMPDIR", "WORK", "GIT_CONFIG_NOSYSTEM", "GORACE", "FLEET_SANDBOX_WRITABLE"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	screen, err := os.Create(ts.Getenv("WORK") + "/screen")
	ts.Check(err)
	defer screen.Close()
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 60})
	ts.Check(err)
	defer tty.Close()
	_, err = tty.WriteString(keys)
	ts.Check(err)
	_, _ = io.Copy(screen, tty) // the end of a terminal's output is an error
	ts.Logf("%s", ts.ReadFile(screen.Name()))
	checkExit(ts, cmd.Wait(), args[1])
}

// A delivery is one request that the webhook got.
type delivery struct {
	ID        string          `json:"id"`
	Signature string          `json:"signature"` // none, good or bad, by the secret in $SECRET
	Body      json.RawMessage `json:"body"`
}

// startWebhook answers with each status in turn; the last repeats, and 0 is no answer.
func startWebhook(ts *testscript.TestScript, statuses []string) {
	file, secret := ts.MkAbs("deliveries.json"), ts.Getenv("SECRET")
	var mu sync.Mutex
	var got []delivery
	record := func(d delivery) (status int) {
		mu.Lock()
		defer mu.Unlock()
		got = append(got, d)
		encoded, _ := json.Marshal(got)
		_ = os.WriteFile(file, encoded, 0o600) // the script checks what it holds
		status, _ = strconv.Atoi(statuses[min(len(got), len(statuses))-1])
		return status
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write(body)
		d := delivery{r.Header.Get("X-Fleet-Delivery"), "bad", body}
		switch r.Header.Get("X-Fleet-Signature-256") {
		case "":
			d.Signature = "none"
		case fmt.Sprintf("sha256=%x", mac.Sum(nil)):
			d.Signature = "good"
		}
		if status := record(d); status == 0 {
			<-r.Context().Done()
		} else {
			w.WriteHeader(status)
		}
	}))
	ts.Defer(server.Close)
	ts.Setenv("WEBHOOK", server.URL)
}
