package config

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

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
		if text, _ := os.ReadFile(path); holdsSecret(string(text)) { // what fleet cannot read, no step can
			places = append(places, path)
		}
	}
	return places
}

// textMember matches the name and value of a JSON member that is a string.
var textMember = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"([^"]+)"\s*:\s*"([^"]+)"`) })

// holdsSecret reports whether JSON has a well-known shape of token, or a value
// with a secret's name that does not just say which variable has it.
func holdsSecret(text string) bool {
	return text != "" && (redact.New(nil).String(text) != text || slices.ContainsFunc(textMember().FindAllStringSubmatch(text, -1), func(m []string) bool {
		name, value := m[1], m[2]
		return redact.LooksSecret(name) && !strings.HasSuffix(name, "Env") && !strings.Contains(value, "${")
	}))
}
