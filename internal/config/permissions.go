package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/suggest"
)

// setPermissions takes all of the entries or none: a slip there could leave a right in place.
func setPermissions(field *map[string]permission.Overrides, raw json.RawMessage) error {
	var entries map[string]jsonObject
	if err := decode(&entries, raw, `an object of agent types and their overrides, like {"explorer": {"canShell": true}}`); err != nil {
		return err
	}
	types := map[string]permission.Overrides{}
	for _, agentType := range slices.Sorted(maps.Keys(entries)) {
		if err := checkAgentType(agentType); err != nil && agentType != permission.AnyType {
			return err
		}
		o, err := readOverrides(entries[agentType])
		if err != nil {
			return fmt.Errorf("%s: %w", agentType, err)
		}
		types[agentType] = o
	}
	*field = types
	return nil
}

func readOverrides(entry jsonObject) (o permission.Overrides, err error) {
	const flag = "true or false"
	fields := map[string]struct {
		to   any
		want string
	}{
		"canWrite": {&o.CanWrite, flag}, "canShell": {&o.CanShell, flag}, "canMeta": {&o.CanMeta, flag}, "fullTrust": {&o.FullTrust, flag},
		"privilegeLevel": {&o.PrivilegeLevel, "a whole number"}, "writeScopes": {&o.WriteScopes, "a list of strings"},
	}
	for _, name := range slices.Sorted(maps.Keys(entry)) {
		if field, known := fields[name]; !known {
			return o, fmt.Errorf("unknown key %q%s", name, suggest.Hint(name, slices.Sorted(maps.Keys(fields))))
		} else if json.Unmarshal(entry[name], field.to) != nil {
			return o, fmt.Errorf("%s must be %s", name, field.want)
		}
	}
	return o, o.Check()
}
