package access

import (
	"crypto/rand"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/fleet/fleet/internal/web/api"
)

// A Guard checks the requests to one server. Tokens come only in the Authorization
// header: an address ends up in logs, and a cookie goes to every port of its host.
type Guard struct {
	Tokens Tokens
	// Names are the host names that the server answers to, beside localhost.
	Names []string

	granted sync.Map // the Right of each digest, for as long as the server lasts
}

// Grant returns a new token that dies with the server.
func (g *Guard) Grant(right Right) string {
	token := rand.Text()
	g.granted.Store(digest(token), right)
	return token
}

// CheckSite refuses a request that another site has caused: by a name of its own
// that it has pointed at this server, or from one of its pages.
func (g *Guard) CheckSite(r *http.Request) error {
	name := (&url.URL{Host: r.Host}).Hostname()
	if !g.answersTo(name, r) {
		return api.Errorf(http.StatusForbidden, "this server does not answer to the host %q; server.hosts lists the names that it does", name)
	}
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host {
		return api.Errorf(http.StatusForbidden, "requests from the origin %q are refused", origin)
	}
	return nil
}

func (g *Guard) answersTo(name string, r *http.Request) bool {
	if slices.ContainsFunc(append([]string{"localhost"}, g.Names...), func(ours string) bool { return strings.EqualFold(ours, name) }) {
		return true
	}
	ip, err := netip.ParseAddr(name)
	reached, _ := r.Context().Value(http.LocalAddrContextKey).(interface{ AddrPort() netip.AddrPort })
	return err == nil && (ip.IsLoopback() || reached != nil && reached.AddrPort().Addr().Unmap() == ip)
}

// CheckToken refuses a request whose token does not have a right. It uses a ticket up.
func (g *Guard) CheckToken(r *http.Request, need Right) error {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	key := digest(token)
	switch has := g.rightOf(key); {
	case !strings.EqualFold(scheme, "Bearer"):
		return api.Errorf(http.StatusUnauthorized, "give a token as \"Authorization: Bearer TOKEN\"; `fleet token` prints one")
	case need == Exchange && (has != Exchange || g.Tokens.remove(key) != nil):
		return api.Errorf(http.StatusUnauthorized, "this link has been used or has expired; `fleet dashboard` prints another")
	case has == need, has == Act:
		return nil
	case has == Read:
		return api.Errorf(http.StatusForbidden, "this token can only read; `fleet token` prints one that can act, and `fleet dashboard` a link")
	}
	return api.Errorf(http.StatusUnauthorized, "this token is not known; `fleet token` prints one")
}

func (g *Guard) rightOf(digest string) Right {
	if right, ok := g.granted.Load(digest); ok {
		return right.(Right)
	}
	if stored := g.Tokens.read(digest); !stored.expired() {
		return stored.Right
	}
	return ""
}
