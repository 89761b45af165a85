package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/fleet/fleet/internal/durable"
)

// Update changes the value at a dotted key of config.json, and keeps every other
// key in its order. Change is given nil for an absent key, and returns nil to
// remove it. Updates are atomic and happen one at a time. A link stays a link.
func Update(home, key string, change func(old json.RawMessage) (json.RawMessage, error)) error {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(home, "config.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	path := Path(home)
	if _, err := os.Readlink(path); err == nil {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return fmt.Errorf("%s is a link that leads nowhere: %w", Path(home), err)
		}
	}
	text, err := readObject(path)
	if err != nil {
		return err
	}
	if text, err = edit(text, strings.Split(key, "."), change); err != nil {
		return err
	} else if text == nil {
		text = json.RawMessage("{}")
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, text, "", "  "); err != nil {
		return err
	}
	return durable.WriteFile(path, append(indented.Bytes(), '\n'))
}

// edit returns an object with the value at a path changed, or nil if that leaves it empty.
func edit(object json.RawMessage, path []string, change func(json.RawMessage) (json.RawMessage, error)) (json.RawMessage, error) {
	if string(object) == "null" {
		object = nil
	}
	if len(path) == 0 {
		return change(object)
	}
	names, values, ok := members(object)
	if !ok {
		return nil, fmt.Errorf("there is no place for %q in %s, which is not an object", path[0], object)
	}
	value, err := edit(values[path[0]], path[1:], change)
	if err != nil {
		return nil, err
	}
	if values[path[0]] = value; !slices.Contains(names, path[0]) {
		names = append(names, path[0])
	}
	var written [][]byte
	for _, name := range names {
		if values[name] != nil {
			quoted, _ := json.Marshal(name) // a string always can be
			written = append(written, fmt.Appendf(nil, "%s:%s", quoted, values[name]))
		}
	}
	if written == nil {
		return nil, nil
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(written, []byte(","))), nil
}

// members takes valid JSON apart, if it is an object or absent. Of two equal names the last counts.
func members(object json.RawMessage) (names []string, values jsonObject, ok bool) {
	values = jsonObject{}
	decoder := json.NewDecoder(bytes.NewReader(object))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return nil, values, object == nil
	}
	for decoder.More() {
		token, _ := decoder.Token()
		name, _ := token.(string)
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			return nil, nil, false
		}
		if values[name] == nil {
			names = append(names, name)
		}
		values[name] = value
	}
	return names, values, true
}
