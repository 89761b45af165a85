package worker

import "testing"

func TestListedRepositories(t *testing.T) {
	patterns := []string{"https://example.com/acme/*", "git@example.com:one/app.git"}
	for repository, want := range map[string]bool{
		"https://example.com/acme/app.git": true,
		"git@example.com:one/app":          true,
		"git@example.com:one/app2":         false,
		"https://example.com/acme/..":      false,
		"https://example.com/acme/%2e%2e":  false,
		"https://example.com/acme/a/b":     false,
		"https://example.com/acme2/app":    false,
	} {
		if lists(patterns, repository) != want || lists(nil, repository) {
			t.Errorf("%s: want %v, and false with no list", repository, want)
		}
	}
}
