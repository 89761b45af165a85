package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/fleet/fleet/internal/config"
)

// A siteAnswer is what a script's site says at one pattern.
type siteAnswer struct {
	Status                int
	Body                  json.RawMessage
	File, Location, Token string
}

func serveSite(ts *testscript.TestScript, args []string) {
	work, routes := ts.MkAbs("."), ts.MkAbs(args[1])
	log, err := os.Create(filepath.Join(work, args[0]+".requests"))
	ts.Check(err)
	ts.Defer(func() { _ = log.Close() })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(log, strings.TrimSpace(r.Method+" "+r.RequestURI+" "+r.Header.Get("Authorization")+r.Header.Get("X-Key")))
		var answers map[string]siteAnswer
		if text, err := os.ReadFile(routes); err != nil || json.Unmarshal(text, &answers) != nil {
			http.Error(w, "the routes cannot be read", http.StatusTeapot)
			return
		}
		mux := http.NewServeMux()
		for pattern, a := range answers {
			mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { a.give(w, r, work) })
		}
		mux.ServeHTTP(w, r)
	}))
	ts.Defer(server.Close)
	ts.Setenv(args[0], server.URL)
	ts.Setenv(args[0]+"_PORT", fmt.Sprint(server.Listener.Addr().(*net.TCPAddr).Port))
}

func (a siteAnswer) give(w http.ResponseWriter, r *http.Request, dir string) {
	switch {
	case a.Token != "" && r.Header.Get("Authorization") != "Bearer "+a.Token:
		w.WriteHeader(http.StatusUnauthorized)
	case a.Location != "":
		http.Redirect(w, r, a.Location, http.StatusFound)
	case a.File != "":
		http.ServeFile(w, r, filepath.Join(dir, a.File))
	default:
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(cmp.Or(a.Status, http.StatusOK))
		_, _ = w.Write(a.Body)
	}
}

// serveCrowd answers nobody until all 200 are waiting. So if 180 are online, every probe,
// hanging or not, was in flight at one instant, and the whole took one timeout.
func serveCrowd(ts *testscript.TestScript, args []string) {
	const all, hanging = 200, 20
	var waiting atomic.Int64
	together := make(chan struct{})
	releaseAll := sync.OnceFunc(func() { close(together) })
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if waiting.Add(1) == all {
			releaseAll()
		}
		defer waiting.Add(-1)
		release := together
		if r.URL.Path == "/hang" {
			release = nil
		}
		select {
		case <-release:
		case <-r.Context().Done():
		}
	}))
	ts.Defer(server.Close)
	endpoints := make([]config.Endpoint, all)
	for i := range endpoints {
		if endpoints[i] = (config.Endpoint{Name: fmt.Sprint("e", i), URL: server.URL + "/"}); i < hanging {
			endpoints[i].URL += "hang"
		}
	}
	text, err := json.Marshal(map[string]any{"endpoints": endpoints})
	ts.Check(cmp.Or(err, os.WriteFile(ts.MkAbs(args[0]), text, 0o600)))
}
