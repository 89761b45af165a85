package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/fleet/fleet/internal/redact"
)

// DescriptorPath returns the file that says where the server is, and has a token for it.
func (c *Config) DescriptorPath() string {
	return cmp.Or(c.Server.Descriptor, filepath.Join(c.Home, "forensics", "viewer-server.json"))
}

// Credentials returns those of fleet's own files that hold a secret now, or may if they exist.
func (c *Config) Credentials() []string {
	places := []string{filepath.Join(c.Home, "replaced")}
	for _, path := range []string{Path(c.Home), TelegramPath(c.Home)} {
		if text, _ := os.ReadFile(path); holdsSecret(text) { // what fleet cannot read, no step can
			places = append(places, path)
		}
	}
	return places
}

// holdsSecret takes it that a file does if it is broken, or has a comment, which may be an old line.
func holdsSecret(text []byte) bool {
	settings, err := redact.Settings(text)
	r := redact.New(nil)
	return err != nil || !settings[0].IsStandard() || slices.ContainsFunc(settings, func(s redact.Setting) bool {
		if s.Under == "env" {
			s.Under = "" // its server runs beside the agent, so NODE_ENV and the like are not worth what hiding costs
		}
		_, secret := r.Setting(s)
		return secret
	})
}
