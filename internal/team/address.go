package team

import (
	"errors"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// protocols are the transports that git may use. Any other is a program that the address would name.
const protocols = "https:ssh:file:http:git"

var (
	errNotAddress = errors.New("url must be an https, ssh, http, git or file URL, user@host:path, or a folder's path")
	errEncode     = errors.New("url is malformed; write any @, /, ? or # in a name or a password as %40, %2F, %3F or %23")
)

// An address says where a repository is.
type address struct {
	full   string // for git alone
	shown  string // without credentials
	secret string // the password or token in full, if any
	local  bool
}

func (a *address) UnmarshalText(raw []byte) error {
	text := string(raw)
	*a = address{full: text, shown: text}
	before, after, hasColon := strings.Cut(text, ":")
	switch {
	case strings.HasPrefix(text, "-"), strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsPrint(c) }):
		return errNotAddress
	case hasColon && strings.HasPrefix(after, "//"):
		return a.parseURL(before)
	case !hasColon || strings.Contains(before, "/") || filepath.IsAbs(text):
		a.local = true
	case !regexp.MustCompile(`^(\w[\w.+-]*@)?\w[\w.-]*:[^:@-][^@]*$`).MatchString(text):
		return errNotAddress
	}
	return nil
}

func (a *address) parseURL(scheme string) error {
	if !slices.Contains(strings.Split(protocols, ":"), scheme) {
		return errNotAddress
	}
	if a.local = scheme == "file"; a.local {
		return nil
	}
	u, err := url.Parse(a.full)
	switch {
	case err != nil, strings.ContainsAny(a.full, "?#"), strings.Contains(u.EscapedPath(), "@"):
		return errEncode
	case u.Hostname() == "", strings.HasPrefix(u.Host, "-"), strings.HasPrefix(u.User.Username(), "-"):
		return errNotAddress
	}
	password, hasPassword := u.User.Password()
	if a.secret = password; scheme == "ssh" && !hasPassword {
		return nil
	}
	if !hasPassword {
		a.secret = u.User.Username() // a token often stands there
	}
	u.User = nil
	a.shown = u.String()
	return nil
}

// from makes a relative path absolute.
func (a address) from(dir string) address {
	if a.local && !strings.HasPrefix(a.full, "file://") && !filepath.IsAbs(a.full) {
		a.full = filepath.Join(dir, a.full)
		a.shown = a.full
	}
	return a
}

// hide takes the address's credentials out of something that git said.
func (a address) hide(text string) string {
	if a.full == a.shown {
		return text
	}
	text = regexp.MustCompile(`://[^/\s]*@`).ReplaceAllString(text, "://")
	if a.secret != "" {
		text = strings.ReplaceAll(text, a.secret, "***")
	}
	return text
}
