package redact

import (
	"bytes"
	"strings"
)

// shape is a token: a prefix, then at least so many bytes of a kind.
type shape struct {
	prefix string
	least  int
	body   func(byte) bool
	// wordStart is set where the prefix also ends common words, as sk- does in task-.
	wordStart bool
}

var shapes = []shape{
	{"ghp_", 20, isAlnum, false}, // GitHub
	{"gho_", 20, isAlnum, false},
	{"ghu_", 20, isAlnum, false},
	{"ghs_", 20, isAlnum, false},
	{"ghr_", 20, isAlnum, false},
	{"github_pat_", 20, isToken, false},
	{"glpat-", 20, isToken, false},  // GitLab
	{"sk-ant-", 16, isToken, false}, // Anthropic
	{"sk-proj-", 20, isToken, false},
	{"sk-", 20, isToken, true},        // OpenAI
	{"AIza", 35, isToken, true},       // Google
	{"AKIA", 16, isUpperDigit, false}, // AWS
	{"ASIA", 16, isUpperDigit, true},
	{"xoxa-", 10, isToken, false}, // Slack
	{"xoxb-", 10, isToken, false},
	{"xoxe-", 10, isToken, false},
	{"xoxp-", 10, isToken, false},
	{"xoxr-", 10, isToken, false},
	{"xoxs-", 10, isToken, false},
	{"xapp-1-", 20, isToken, false},
	{"npm_", 36, isAlnum, false},
	{"sk_live_", 20, isAlnum, false}, // Stripe
}

// lookBehind is how much of the text before a token is needed to judge it.
const lookBehind = 2

// token returns the length of the token that text starts with, or 0.
func token(before, text []byte) int {
	n := len(before)
	inWord := n > 0 && isAlnum(before[n-1]) && (n < 2 || before[n-2] != '\\') // \n in JSON is no letter
	for _, s := range shapes {
		if hasPrefix(text, s.prefix) && (!s.wordStart || !inWord) {
			if body := run(text[len(s.prefix):], s.body); body >= s.least {
				return len(s.prefix) + body
			}
		}
	}
	return 0
}

const urlPrefix = "://"

// urlPassword returns where the password is, if text starts with ://user:password@.
func urlPassword(text []byte) (span, bool) {
	if !hasPrefix(text, urlPrefix) {
		return span{}, false
	}
	rest := text[len(urlPrefix):]
	authority := rest[:run(rest, func(c byte) bool { return c > ' ' && strings.IndexByte(`/"<>\`, c) < 0 })]
	start, end := bytes.IndexByte(authority, ':')+1, bytes.LastIndexByte(authority, '@')
	return span{len(urlPrefix) + start, len(urlPrefix) + end}, 0 < start && start < end
}

const keyPrefix = "-----BEGIN "

// opensKey reports whether text starts with the first line of a private key.
func opensKey(text []byte) bool {
	if !hasPrefix(text, keyPrefix) {
		return false
	}
	label := text[len(keyPrefix):]
	label = label[:run(label, func(c byte) bool { return c == ' ' || isUpperDigit(c) })]
	return bytes.Contains(label, []byte("PRIVATE KEY"))
}

// closesKey returns where a key's closing marker ends in a line, or -1.
func closesKey(line []byte) int {
	_, rest, opened := bytes.Cut(line, []byte("-----END "))
	_, rest, closed := bytes.Cut(rest, []byte("-----"))
	if !opened || !closed {
		return -1
	}
	return len(line) - len(rest)
}

// continuesKey reports whether a line could be part of a key, perhaps behind a
// log's or a diff's prefix. A key that is cut short must not hide all that follows.
func continuesKey(line []byte) bool {
	line = bytes.TrimSpace(bytes.TrimLeft(line, "+-"))
	if run(line, isBase64) == len(line) || line[len(line)-1] == '=' {
		return true
	}
	for _, header := range []string{"Proc-Type: ", "DEK-Info: ", "Version: ", "Comment: "} {
		if hasPrefix(line, header) {
			return true
		}
	}
	for len(line) > 0 {
		n := run(line, isBase64)
		if n >= 40 {
			return true
		}
		line = line[min(n+1, len(line)):]
	}
	return false
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && text[0] == prefix[0] && string(text[:len(prefix)]) == prefix
}

// run returns how many bytes at the start of text are of a kind.
func run(text []byte, is func(byte) bool) int {
	for i, c := range text {
		if !is(c) {
			return i
		}
	}
	return len(text)
}

func isUpperDigit(c byte) bool { return 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' }
func isAlnum(c byte) bool      { return 'a' <= c && c <= 'z' || isUpperDigit(c) }
func isToken(c byte) bool      { return isAlnum(c) || c == '-' || c == '_' }
func isBase64(c byte) bool     { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
