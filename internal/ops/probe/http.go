package probe

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/runs"
)

// shownURL leaves out the parts that may be secret. It is "" for what is not an HTTP address.
func shownURL(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return ""
	}
	return origin(u) + u.EscapedPath()
}

func origin(u *url.URL) string { return u.Scheme + "://" + u.Host }

// A request is one exchange with a target.
type request struct {
	method, url string
	want        int // the status of a healthy answer; by default 200
	bearer      config.Secret
	headers     map[string]config.Secret
	direct      bool // it stays at its own origin, as does any with credentials
}

// send returns how the target answered, and for a version the start of the body.
func (q request) send(ctx context.Context, body io.Writer) finding {
	req, err := http.NewRequestWithContext(ctx, strings.ToUpper(q.method), q.url, nil)
	if err != nil {
		return finding{Status: Error, Message: withoutURL(err)}
	}
	if req.Header.Set("User-Agent", "fleet"); q.bearer != "" {
		req.Header.Set("Authorization", "Bearer "+string(q.bearer))
	}
	for name, value := range q.headers {
		req.Header.Set(name, string(value))
	}
	req.Host = req.Header.Get("Host")
	q.direct = q.direct || q.bearer != "" || len(q.headers) > 0 || req.URL.User != nil
	resp, err := q.client().Do(req)
	if err != nil {
		return finding{Status: Unreachable, Message: withoutURL(err)}
	}
	defer resp.Body.Close()
	f, want := finding{Status: Offline, Message: fmt.Sprint("HTTP ", resp.StatusCode), Verified: true}, cmp.Or(q.want, http.StatusOK)
	switch code := resp.StatusCode; {
	case code == want:
		if f.Status = Online; body != nil {
			_, _ = io.CopyN(body, resp.Body, 64<<10) // a version is a courtesy
		}
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		f.Status = AuthFailed
	case code/100 == 3 && want/100 != 3:
		f.Status, f.Message = Unknown, f.Message+", a redirect that is not followed"
	default:
		f.Message += fmt.Sprint(", not ", want)
	}
	return f
}

func (q request) client() *http.Client {
	transport := &http.Transport{DisableKeepAlives: true}
	if !q.direct {
		transport.Proxy = http.ProxyFromEnvironment
	}
	return &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if next.Header.Del("Referer"); q.want/100 == 3 || len(via) >= 10 || q.direct && origin(next.URL) != origin(via[0].URL) {
			return http.ErrUseLastResponse
		}
		return nil
	}}
}

func withoutURL(err error) string {
	if outer, ok := errors.AsType[*url.Error](err); ok {
		err = outer.Err
	}
	return err.Error()
}

// version reads one from a JSON object, or from a short line of plain text.
func (q request) version(ctx context.Context) string {
	var body strings.Builder
	q.send(ctx, &body)
	var said struct{ Version, Build string }
	text := strings.TrimSpace(body.String())
	if json.Unmarshal([]byte(text), &said) == nil || len(text) > 64 || strings.ContainsAny(text, "<{\n") {
		return cmp.Or(said.Version, said.Build)
	}
	return text
}

func probeURL(ctx context.Context, _ *runs.Host, t Target) finding {
	f := request{method: t.Method, url: t.URL, want: t.ExpectedStatus, bearer: t.Bearer, headers: t.Headers}.send(ctx, nil)
	if t.Thorough && f.Status == Online && t.VersionURL != "" {
		q := request{url: t.VersionURL}
		if own, err := url.Parse(t.URL); err == nil && strings.HasPrefix(t.VersionURL+"/", origin(own)+"/") {
			q.bearer, q.headers = t.Bearer, t.Headers
		}
		f.Version = q.version(ctx)
	}
	return f
}

func probeGateway(ctx context.Context, _ *runs.Host, t Target) finding {
	f := request{url: t.Origin() + "/health", direct: true}.send(ctx, nil)
	if f.Verified && (f.Status == Online && t.Thorough || f.Status != Online && t.Bearer != "") {
		models := request{url: t.Origin() + "/v1/models", bearer: t.Bearer, direct: true}.send(ctx, nil)
		// Listing models does not make up for a /health that reports a fault.
		if models.Status == AuthFailed || models.Status == Online && !strings.HasPrefix(f.Message, "HTTP 5") {
			f = models
		}
	}
	if t.Thorough && f.Status == Online {
		f.Version = request{url: t.Origin() + "/version", bearer: t.Bearer, direct: true}.version(ctx)
	}
	return f
}
