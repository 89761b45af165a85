package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/suggest"
)

// restraints are the keys of config.json that hold a run back. Passing over a misspelt one would lift a limit.
var restraints = []string{"budget", "sandbox", "permissions"}

// misspeltRestraint returns an error if a key that is not read lies in a restraint, or is close to one.
func misspeltRestraint(key string) error {
	top, _, _ := strings.Cut(key, ".")
	names := slices.Clone(restraints)
	for _, known := range Keys() {
		if section, _, _ := strings.Cut(known, "."); slices.Contains(restraints, section) {
			names = append(names, known)
		}
	}
	hint := suggest.Hint(key, names)
	switch {
	case slices.Contains(names, key):
		return fmt.Errorf("the key %q must be written as an object within an object", key)
	case hint != "" || slices.Contains(restraints, top):
		return fmt.Errorf("unknown key %q%s", key, hint)
	}
	return nil
}
