package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/fleet/fleet/internal/proc"
)

const (
	publicAPI      = "https://api.github.com"
	requestTimeout = time.Minute
	pageSize       = 100
)

var fullPages = gh.ListOptions{PerPage: pageSize}

// A Repository is one request's connection to GitHub. It is not safe for concurrent use.
type Repository struct {
	Caller
	Request
	api         *gh.Client
	graphQL     string
	originRepo  string // "" if origin is not on GitHub
	owner, name string
	writers     map[string]bool // the users who have been asked about
}

// Open connects to the repository that a request means.
func (c Caller) Open(ctx context.Context, q Request) (*Repository, error) {
	s, err := c.site()
	if err != nil {
		return nil, err
	}
	origin, err := c.origin(ctx, s)
	if q.Repo = cmp.Or(q.Repo, origin); q.Repo == "" {
		return nil, err
	}
	token := c.token(ctx, s)
	if token == "" {
		return nil, &Setback{Kind: LoggedOut, Message: "there is no GitHub token; " + howToLogIn}
	}
	r := &Repository{Caller: c, Request: q, graphQL: s.graphQL, originRepo: origin, writers: map[string]bool{}}
	r.owner, r.name, _ = strings.Cut(q.Repo, "/")
	r.api, err = gh.NewClient(gh.WithURLs(&s.rest, &s.rest), gh.WithAuthToken(token), gh.WithUserAgent("fleet"), gh.WithTimeout(requestTimeout))
	return r, err
}

// A site is github.com or another installation of GitHub.
type site struct {
	rest, graphQL string
	web           url.URL // its scheme and host
}

func (c Caller) site() (site, error) {
	s := site{rest: strings.TrimSuffix(cmp.Or(proc.Getenv(c.Env, "GITHUB_API_URL"), publicAPI), "/")}
	s.graphQL = cmp.Or(proc.Getenv(c.Env, "GITHUB_GRAPHQL_URL"), strings.TrimSuffix(s.rest, "/v3")+"/graphql")
	for _, address := range []string{s.graphQL, s.rest} {
		u, err := url.Parse(address)
		if err != nil || u.Host == "" || u.Scheme != "https" && (u.Scheme != "http" || !isLoopback(u.Hostname())) {
			return s, errors.New("GITHUB_API_URL and GITHUB_GRAPHQL_URL must be https addresses, or http on loopback")
		}
		s.web = url.URL{Scheme: u.Scheme, Host: strings.TrimPrefix(u.Host, "api.")}
	}
	return s, nil
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return host == "localhost" || address.IsLoopback()
}

// token returns "" if there is none.
func (c Caller) token(ctx context.Context, s site) string {
	token := cmp.Or(proc.Getenv(c.Env, "GH_TOKEN"), proc.Getenv(c.Env, "GITHUB_TOKEN"))
	if token != "" {
		return strings.TrimSpace(token)
	}
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	var out strings.Builder
	argv := []string{"gh", "auth", "token", "--hostname", s.web.Host}
	_, _ = proc.Run(ctx, proc.Spec{Argv: argv, Dir: c.Dir, Env: c.Env, Tag: c.Tag, Stdout: &out}) // gh may be absent, or logged out
	return strings.TrimSpace(out.String())
}

// origin returns the owner/name of the remote origin.
func (c Caller) origin(ctx context.Context, s site) (string, error) {
	address, err := c.git().Line(ctx, "config", "--get", "remote.origin.url")
	if err != nil {
		return "", errors.New(`the workspace has no remote "origin"; add one, or give "repo"`)
	}
	parts := strings.FieldsFunc(strings.TrimSuffix(strings.TrimRight(address, "/"), ".git"), func(c rune) bool { return c == '/' || c == ':' })
	host := len(parts) - 2
	// On github.com, the path of another forge's repository may well be a stranger's.
	if host < 1 || s.rest == publicAPI && !strings.Contains(strings.ToLower(hostOf(address)), "github") {
		return "", fmt.Errorf(`the remote "origin" is not a repository on %s; give "repo", or set GITHUB_API_URL`, s.web.Host)
	}
	return strings.Join(parts[host:], "/"), nil
}

// hostOf reads a URL or git's [user@]host:path. A local path has no host.
func hostOf(remote string) string {
	if u, err := url.Parse(remote); err == nil && u.Host != "" {
		return u.Host
	}
	return remote[:max(0, strings.Index(remote, ":"))]
}
