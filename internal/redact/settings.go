package redact

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/tailscale/hujson"
)

var (
	// reference matches a value that only says which variable has the secret.
	reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\w+ )?\$\{[\w:]+\}$`) })
	// named matches a header that is a whole text, and NAME=value anywhere in one.
	named = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\w-]+): *([^/\s].*)|([\w-]+)=([^&\s]+)`) })
)

// A Setting is a value in a JSON file of settings.
type Setting struct {
	*hujson.Value
	Path, Parent string // an item of a list goes by its "name", if it has one
	Key          string // for an item of a list, the flag before it or else the list's key
}

// Settings lists a file's values, each before those within it, so the whole comes first.
// The file may be empty, or have comments.
func Settings(text []byte) ([]Setting, error) {
	if text = bytes.TrimPrefix(text, []byte("\ufeff")); len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	document, err := hujson.Parse(text)
	if err != nil {
		return nil, err
	}
	return Setting{Value: &document}.appendTo(nil), nil
}

func (s Setting) appendTo(all []Setting) []Setting {
	all = append(all, s)
	switch v := s.Value.Value.(type) {
	case *hujson.Object:
		for i := range v.Members {
			key := stringOf(&v.Members[i].Name)
			all = Setting{&v.Members[i].Value, strings.TrimPrefix(s.Path+"."+key, "."), s.Path, key}.appendTo(all)
		}
	case *hujson.Array:
		for i := range v.Elements {
			item, name, key := &v.Elements[i], fmt.Sprint(i), s.Key
			if own := stringOf(item.Find("/name")); own != "" {
				name = own
			}
			if before := stringOf(&v.Elements[max(i-1, 0)]); i > 0 && strings.HasPrefix(before, "-") && !strings.Contains(before, "=") {
				key = before
			}
			all = Setting{item, s.Path + "[" + name + "]", s.Path, key}.appendTo(all)
		}
	}
	return all
}

// Set makes the setting a text.
func (s Setting) Set(text string) { s.Value.Value = hujson.String(text) }

// stringOf returns "" for anything but a string.
func stringOf(v *hujson.Value) string {
	if v == nil || v.Value.Kind() != '"' {
		return ""
	}
	return v.Value.(hujson.Literal).String()
}

// Setting returns a setting's text with Mark for each secret, and whether it had any.
// It is the one rule for what is not shown, not backed up, and not for agents to read.
func (r *Redactor) Setting(s Setting) (public string, secret bool) {
	text, holder := stringOf(s.Value), s.Parent[strings.LastIndex(s.Parent, ".")+1:]
	switch {
	case text == "", reference().MatchString(text), strings.HasSuffix(strings.ToLower(s.Key), "env") && holder != "env" && !strings.Contains(text, "="):
		return text, false
	case secretByName(s.Key, text), strings.HasSuffix(s.Key, "Key"), holder == "headers", holder == "env":
		return Mark, true
	}
	public = r.String(withoutNamedSecrets(text))
	return public, public != text
}

func withoutNamedSecrets(text string) string {
	return named().ReplaceAllStringFunc(text, func(pair string) string {
		m := named().FindStringSubmatch(pair)
		name, value := m[1]+m[3], m[2]+m[4]
		before := strings.TrimSuffix(pair, value)
		if secretByName(name, value) && !reference().MatchString(value) {
			return before + Mark
		}
		return before + withoutNamedSecrets(value) // as in --env=TOKEN=value
	})
}

// secretByName holds for a secret of any length, but not for a count such as --max-tokens 4096.
func secretByName(name, value string) bool {
	return secretName(name) && (secretValue(value) || !strings.HasSuffix(strings.ToLower(name), "tokens"))
}
