package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

type jsonObject = map[string]json.RawMessage

// Path returns the path of config.json: FLEET_CONFIG, or else its place in fleet's home.
func Path(home string) string {
	return cmp.Or(expandHome(os.Getenv(fileVariable)), filepath.Join(home, "config.json"))
}

func readFile(path string) (file jsonObject, err error) {
	text, err := readObject(path)
	if err == nil {
		err = json.Unmarshal(text, &file)
	}
	return file, err
}

// readObject returns the JSON object in a file. One that is missing or empty holds {}.
func readObject(path string) (json.RawMessage, error) {
	text, err := os.ReadFile(path)
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(text)) == 0 {
		return json.RawMessage("{}"), nil
	} else if err != nil {
		return nil, err
	}
	err = json.Unmarshal(text, &struct{}{})
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := text[:max(syntax.Offset-1, 0)]
		return nil, fmt.Errorf("%s:%d:%d: %w", path, bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n'), err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: it must hold a JSON object", path)
	}
	return text, nil
}

// lookup returns the value at a dotted path, or nil if it is absent or null.
func lookup(object jsonObject, key string) (json.RawMessage, error) {
	name, rest, nested := strings.Cut(key, ".")
	raw := object[name]
	if key == "" || raw == nil || string(raw) == "null" {
		return nil, nil
	} else if !nested {
		return raw, nil
	}
	var inner jsonObject
	if json.Unmarshal(raw, &inner) != nil {
		return nil, fmt.Errorf("%s must be an object", name)
	}
	return lookup(inner, rest)
}
