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
	// variable matches what a shell would replace with a variable.
	variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^"?\$(\{\w+\}|[A-Z_]+)"?$`) })
	// bareFlag matches a flag whose value, if it takes one, is the next argument.
	bareFlag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^--?[a-zA-Z][\w.-]*$`) })
	// namedArgument matches NAME=value or a header that is a whole argument, but not a URL.
	namedArgument = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^([\w.-]+)(?:=|: *)((?:[^/ ]|/[^/]).*)`) })
	// assignment matches NAME=value anywhere, as in a query or a script.
	assignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\w.%[\]-]+)=("[^"]+"|'[^']+'|[^&\s]+)`) })
)

// A Setting is a value in a JSON file of settings.
type Setting struct {
	*hujson.Value
	Path, Parent string // an item of a list goes by its "name", if it has one
	Key          string // for an item of a list, the flag before it or else the list's key
	Under        string // "env" or "headers" if it is within one, which makes it a secret whatever its name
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
	under := s.Under
	if under == "" && (s.Key == "env" || s.Key == "headers") {
		under = s.Key
	}
	switch v := s.Value.Value.(type) {
	case *hujson.Object:
		for i := range v.Members {
			key := stringOf(&v.Members[i].Name)
			all = Setting{&v.Members[i].Value, strings.TrimPrefix(s.Path+"."+key, "."), s.Path, key, under}.appendTo(all)
		}
	case *hujson.Array:
		for i := range v.Elements {
			item, name, key := &v.Elements[i], fmt.Sprint(i), s.Key
			if own := stringOf(item.Find("/name")); own != "" {
				name = own
			}
			if before := stringOf(&v.Elements[max(i-1, 0)]); i > 0 && bareFlag().MatchString(before) && !isLongFlag(stringOf(item)) {
				key = before
			}
			all = Setting{item, s.Path + "[" + name + "]", s.Path, key, under}.appendTo(all)
		}
	}
	return all
}

func isLongFlag(text string) bool {
	return strings.HasPrefix(text, "--") && bareFlag().MatchString(text)
}

// isArgument holds for one word of a command, but not for the script of sh -c.
func (s Setting) isArgument() bool {
	return s.Key == "args" || s.Key == "command" || strings.HasPrefix(s.Key, "-") && s.Key != "-c"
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
	text := stringOf(s.Value)
	namesVariable := strings.HasSuffix(strings.ToLower(s.Key), "env") && !strings.Contains(text, "=")
	switch {
	case s.Under != "" && s.Value.Value.Kind() == '0':
		return Mark, true
	case text == "", reference().MatchString(text):
		return text, false
	case s.Under != "", strings.HasSuffix(s.Key, "Key"), secretByName(s.Key, text) && !namesVariable:
		return Mark, true
	case s.isArgument():
		public = r.String(publicArgument(text))
	default:
		public = r.String(publicText(text))
	}
	return public, public != text
}

// WithSettings returns a Redactor that hides what these name as a secret, even where it is repeated without the name.
func (r *Redactor) WithSettings(settings []Setting) *Redactor {
	var named []string
	for _, s := range settings {
		if _, secret := r.Setting(s); secret {
			text := stringOf(s.Value)
			named = append(named, s.Key+"="+text)
			named = append(named, NamedArgs([]string{text})...)
			named = append(named, assignment().FindAllString(text, -1)...)
		}
	}
	return r.With(named)
}

// publicArgument hides all that follows a secret's name, since nothing but the argument's end ends its value.
func publicArgument(text string) string {
	if m := namedArgument().FindStringSubmatch(text); m != nil {
		return publicPair(text, m[1], m[2], publicArgument)
	}
	return publicText(text)
}

func publicText(text string) string {
	return assignment().ReplaceAllStringFunc(text, func(pair string) string {
		name, value, _ := strings.Cut(pair, "=")
		return publicPair(pair, name, value, publicText)
	})
}

// publicPair hides the value at a pair's end, or else has within look for another pair there, as in --env=TOKEN=value.
func publicPair(pair, name, value string, within func(string) string) string {
	before := strings.TrimSuffix(pair, value)
	if secretByName(name, value) && !reference().MatchString(value) && !variable().MatchString(value) {
		return before + Mark
	}
	return before + within(value)
}

// secretByName holds for a secret of any length, but not for a count such as --max-tokens 4096.
func secretByName(name, value string) bool {
	return secretName(name) && (secretValue(value) || !strings.HasSuffix(strings.ToLower(name), "tokens"))
}
