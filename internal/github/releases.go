package github

import (
	"context"
	"io"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v93/github"
)

// A Release is a published version of a repository.
type Release struct {
	Tag, URL string
	// Assets opens each of its files, by name.
	Assets map[string]func() (io.ReadCloser, error)
}

// LatestRelease reads a repository of github.com, or of a mirror on loopback. It needs no token.
func (c Caller) LatestRelease(ctx context.Context, repo string) (Release, error) {
	s, err := c.site()
	if err != nil {
		return Release{}, err
	}
	options := []gh.ClientOptionsFunc{gh.WithUserAgent("fleet")}
	if s.rest == publicAPI || isLoopback(s.web.Hostname()) { // on another installation, the name and the token are someone else's
		options = append(options, gh.WithURLs(&s.rest, &s.rest))
		if token := c.token(ctx, s); token != "" {
			options = append(options, gh.WithAuthToken(token))
		}
	}
	api, err := gh.NewClient(options...)
	if err != nil {
		return Release{}, err
	}
	owner, name, _ := strings.Cut(repo, "/")
	latest, _, err := api.Repositories.GetLatestRelease(ctx, owner, name)
	if err != nil {
		return Release{}, err
	}
	release := Release{latest.GetTagName(), latest.GetHTMLURL(), map[string]func() (io.ReadCloser, error){}}
	for _, asset := range latest.Assets {
		release.Assets[asset.GetName()] = func() (io.ReadCloser, error) {
			body, _, err := api.Repositories.DownloadReleaseAsset(ctx, owner, name, asset.GetID(), http.DefaultClient) // which has no token
			return body, err
		}
	}
	return release, nil
}
