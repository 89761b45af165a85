package redact

import (
	"slices"
	"strings"
	"unicode"
)

// minSecret is the length below which hiding a value would mostly garble other text.
const minSecret = 6

// secretName reports whether a variable's name says that it holds a secret.
func secretName(name string) bool {
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(words) == 0 {
		return false
	}
	switch words[len(words)-1] {
	case "FILE", "PATH", "DIR", "NAME", "USER", "USERNAME", "TYPE", "HELPER":
		return false
	case "KEY", "KEYS":
		return !strings.HasPrefix(name, "GIT_CONFIG_KEY_")
	case "PASS", "PWD", "PAT", "AUTH", "AUTHORIZATION", "COOKIE", "DSN":
		return true
	}
	joined := strings.Join(words, "")
	return slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(word, "TOKEN") || word == "TOKENS" }) ||
		slices.ContainsFunc([]string{"SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "APIKEY", "ACCESSKEY", "PRIVATEKEY", "WEBHOOKURL"},
			func(part string) bool { return strings.Contains(joined, part) })
}

// secretValue rules out settings: short values, switches, small numbers, paths, and
// the public lines that frame a key.
func secretValue(value string) bool {
	switch strings.ToLower(value) {
	case "enable", "enabled", "disable", "disabled", "default", "required", "optional":
		return false
	}
	smallNumber := len(value) < 8 && strings.Trim(value, "0123456789") == ""
	frame := strings.HasPrefix(value, "-----") && strings.Count(value, "-----") == 2 && strings.HasSuffix(value, "-----")
	return len(value) >= minSecret && !smallNumber && !frame && !isPath(value)
}

func isPath(value string) bool {
	if value[0] == '/' { // so does one base64 secret in 64
		return len(value) < 32 || run([]byte(value), isBase64) < len(value) || value == strings.ToLower(value)
	}
	return value[1:3] == `:\` || slices.ContainsFunc([]string{"./", "../", "~/"},
		func(prefix string) bool { return strings.HasPrefix(value, prefix) })
}
