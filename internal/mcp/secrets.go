package mcp

import (
	"net/url"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/fleet/fleet/internal/redact"
)

const (
	// asSecret names a value so that a Redactor hides it.
	asSecret = "SECRET="
	// minPathKey is the length from which a part of a URL's path is taken for a key.
	minPathKey = 20
)

// Redactor returns a Redactor that also hides the servers' secrets.
func (set *Set) Redactor(base *redact.Redactor) *redact.Redactor {
	var secrets []string
	for _, s := range set.Servers {
		secrets = append(secrets, s.secrets()...)
	}
	return base.With(secrets)
}

// secrets lists, as NAME=value, what a server is started with that may be secret.
func (s *Server) secrets() []string {
	secrets := redact.NamedArgs(s.launch.Args)
	for name, value := range s.launch.Env {
		secrets = append(secrets, name+"="+value)
	}
	for name, value := range s.launch.Headers {
		if !strings.EqualFold(name, "Accept") && !strings.EqualFold(name, "Content-Type") {
			secrets = append(secrets, asSecret+redact.Credential(value))
		}
	}
	for _, word := range append([]string{s.launch.URL}, s.launch.Args...) {
		if IsURL(word) {
			maskURL(word, func(part string) string {
				plain, _ := url.QueryUnescape(part)
				secrets = append(secrets, asSecret+part, asSecret+plain)
				return ""
			})
		}
	}
	return secrets
}

// hide makes what a server said of its failure fit to show. It hides all of
// its variables, whatever their names.
func (s *Server) hide(base *redact.Redactor, text string) string {
	secrets := s.secrets()
	for _, value := range s.launch.Env {
		secrets = append(secrets, asSecret+value)
	}
	if s.launch.URL != "" {
		text = strings.ReplaceAll(text, s.launch.URL, s.Target(base))
	}
	return base.With(secrets).String(redact.Printable(text))
}

// Target returns the server's command line or URL as written, without secrets.
func (s *Server) Target(base *redact.Redactor) string {
	mask := func(part string) string {
		if onlyVariable(part) {
			return part
		}
		return redact.Mark
	}
	if s.Command == "" {
		return base.String(maskURL(s.URL, mask))
	}
	literal := slices.DeleteFunc(redact.NamedArgs(s.Args), func(arg string) bool { return onlyVariable(arg[strings.IndexByte(arg, '=')+1:]) })
	redactor := base.With(literal)
	words := append([]string{s.Command}, s.Args...)
	for i, word := range words {
		if IsURL(word) {
			word = maskURL(word, mask)
		}
		if words[i] = redactor.String(word); word == "" || strings.ContainsAny(word, " \t\n") {
			words[i] = shellquote.Join(words[i])
		}
	}
	return strings.Join(words, " ")
}

// onlyVariable reports whether text names a variable, and so gives no value away.
func onlyVariable(text string) bool {
	return text != "" && variable().FindString(text) == text && !strings.Contains(text, ":-")
}

// maskURL replaces the parts of a URL that may be secret: its user, the long
// parts of its path, and the values of its query. It need not be valid.
func maskURL(address string, mask func(string) string) string {
	address, query, hasQuery := strings.Cut(address, "?")
	parts := strings.Split(address, "/")
	for i, part := range parts {
		if at := strings.LastIndexByte(part, '@'); i == 2 && at >= 0 {
			parts[i] = mask(part[:at]) + part[at:]
		} else if len(part) >= minPathKey && (i > 2 || i > 0 && !IsURL(address)) {
			parts[i] = mask(part)
		}
	}
	if address = strings.Join(parts, "/"); !hasQuery {
		return address
	}
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		value := strings.IndexByte(pair, '=') + 1
		pairs[i] = pair[:value] + mask(pair[value:])
	}
	return address + "?" + strings.Join(pairs, "&")
}
