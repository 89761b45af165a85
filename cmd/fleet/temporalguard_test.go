//go:build unix

package main

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

// guardService puts a proxy before the server, which speaks only TLS and wants an API key.
// It becomes the script's address, and its certificate is $WORK/ca.pem.
func guardService(ts *testscript.TestScript, args []string) {
	plain := &http.Transport{Protocols: new(http.Protocols)}
	plain.Protocols.SetUnencryptedHTTP2(true)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: ts.Getenv("FLEET_TEMPORAL")})
	proxy.Transport, proxy.ErrorLog = plain, log.New(io.Discard, "", 0)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+args[0] {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	server.EnableHTTP2, server.Config.ErrorLog = true, proxy.ErrorLog
	server.StartTLS()
	ts.Defer(func() { _ = server.Config.Close(); server.Close(); plain.CloseIdleConnections() }) // workers are still polling
	ts.Setenv("FLEET_TEMPORAL", server.Listener.Addr().String())
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("WORK"), "ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
}
