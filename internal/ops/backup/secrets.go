package backup

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tailscale/hujson"

	"github.com/fleet/fleet/internal/redact"
)

// placeholder stands for a secret within a longer text. A URL may have it anywhere.
const placeholder = "REDACTED"

var (
	// reference matches a value that only says which variable has the secret.
	reference  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\w+ )?\$\{[\w:]+\}$`) })
	assignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w-]+=[^&\s]+`) })
)

// A spot is a value in a JSON document.
type spot struct {
	*hujson.Value
	path, parent string // an item of a list goes by its "name", if it has one
	key          string // for an item of a list, the flag before it or else the list's key
}

// spots lists a document's values, each before those within it.
func spots(s spot) []spot {
	all := []spot{s}
	switch v := s.Value.Value.(type) {
	case *hujson.Object:
		for i := range v.Members {
			key := textOf(&v.Members[i].Name)
			all = append(all, spots(spot{&v.Members[i].Value, strings.TrimPrefix(s.path+"."+key, "."), s.path, key})...)
		}
	case *hujson.Array:
		for i := range v.Elements {
			item, name, key := &v.Elements[i], fmt.Sprint(i), s.key
			if own := textOf(item.Find("/name")); own != "" {
				name = own
			}
			if before := textOf(&v.Elements[max(i-1, 0)]); i > 0 && strings.HasPrefix(before, "-") && !strings.Contains(before, "=") {
				key = before
			}
			all = append(all, spots(spot{item, s.path + "[" + name + "]", s.path, key})...)
		}
	}
	return all
}

// textOf returns "" for anything but a string.
func textOf(v *hujson.Value) string {
	if v == nil || v.Value.Kind() != '"' {
		return ""
	}
	return v.Value.(hujson.Literal).String()
}

// public returns a string without its secrets.
func (h Home) public(s spot) string {
	text, name := textOf(s.Value), strings.ToLower(s.key)
	holder := s.parent[strings.LastIndex(s.parent, ".")+1:]
	switch {
	case reference().MatchString(text), strings.HasSuffix(name, "env") && !strings.Contains(text, "="):
		return text
	case redact.LooksSecret(name), strings.HasSuffix(s.key, "Key"), holder == "headers", holder == "env":
		return ""
	}
	text = assignment().ReplaceAllStringFunc(text, func(pair string) string {
		if name, value, _ := strings.Cut(pair, "="); redact.LooksSecret(pair) && !reference().MatchString(value) {
			return name + "=" + placeholder
		}
		return pair
	})
	return strings.ReplaceAll(h.Redactor.String(text), "[redacted]", placeholder)
}

func (h Home) isSecret(s spot) bool { return h.public(s) != textOf(s.Value) }

func parse(text []byte) (*hujson.Value, error) {
	if text = bytes.TrimPrefix(text, []byte("\ufeff")); len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	document, err := hujson.Parse(text)
	return &document, err
}

// withhold returns a JSON file as it is written but for its secrets, and where they were.
func (h Home) withhold(text []byte) (_ []byte, paths []string, err error) {
	document, err := parse(text)
	if err != nil {
		return nil, nil, err
	}
	for _, s := range spots(spot{Value: document}) {
		if h.isSecret(s) {
			s.Value.Value, paths = hujson.String(h.public(s)), append(paths, s.path)
		}
	}
	if !document.IsStandard() { // a comment may hold an old secret
		document.Standardize()
	}
	return document.Pack(), paths, nil
}

// refill puts the secrets of the current settings into restored ones, and returns those of withheld that it lacks.
func (h Home) refill(restored, current []byte, withheld []string) (_ []byte, missing []string, err error) {
	document, err := parse(restored)
	if err != nil {
		return nil, nil, err
	}
	now, err := parse(current)
	if err != nil {
		return restored, withheld, nil //nolint:nilerr // broken settings are a reason to restore, and are kept
	}
	places := map[string]spot{}
	for _, s := range spots(spot{Value: document}) {
		places[s.path] = s
	}
	var added []func()
	for _, s := range spots(spot{Value: now}) {
		place, there := places[s.path]
		switch parent := places[s.parent]; {
		case !h.isSecret(s):
			continue
		case there && place.Value.Value.Kind() == '"' && (h.public(place) == h.public(s) || h.public(s) == ""):
			place.Value.Value = s.Value.Value
		case !there && h.public(s) == "" && parent.Value != nil && parent.Value.Value.Kind() == '{':
			object := parent.Value.Value.(*hujson.Object)
			added = append(added, func() { // later, as it may move the other members
				object.Members = append(object.Members, hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(s.key)}, Value: hujson.Value{Value: s.Value.Value}})
			})
		default:
			continue
		}
		withheld = slices.DeleteFunc(withheld, func(path string) bool { return path == s.path })
	}
	for _, add := range added {
		add()
	}
	return document.Pack(), withheld, nil
}
