// Package redact makes text fit for logs and displays: it hides secrets, and
// disarms what a terminal would act on. To do both, make the text printable first,
// since an escape sequence may lie in the middle of a secret.
package redact

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
)

// Redactor hides the values of secret-looking variables, and tokens of well-known
// shapes. It never changes, so goroutines may share it.
type Redactor struct {
	secrets  []string
	longest  int
	triggers triggerSet
}

// New returns a Redactor for an environment given as NAME=value.
func New(env []string) *Redactor {
	var r Redactor
	for _, s := range shapes {
		r.triggers.add(s.prefix)
	}
	r.triggers.add(urlPrefix)
	r.triggers.add(keyPrefix)
	return r.With(env)
}

// With returns a Redactor that also hides the secrets in env.
func (r *Redactor) With(env []string) *Redactor {
	more := *r
	more.secrets = slices.Clip(r.secrets)
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		if !secretName(name) {
			continue
		}
		// Line by line, so that a log need never be held back past a line's end.
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); secretValue(line) {
				quoted, _ := json.Marshal(line)
				more.add(line)
				more.add(string(quoted[1 : len(quoted)-1]))
				more.add(strings.ReplaceAll(strings.ReplaceAll(line, `\`, `\\`), `"`, `\"`)) // most encoders leave & < > alone
			}
		}
	}
	return &more
}

// LooksSecret reports whether a variable, given as NAME=value, has a secret's name.
func LooksSecret(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return secretName(name)
}

func (r *Redactor) add(secret string) {
	if !slices.Contains(r.secrets, secret) {
		r.secrets = append(r.secrets, secret)
		r.longest = max(r.longest, len(secret))
		r.triggers.add(secret)
	}
}

// String replaces each secret in s with [redacted]. Secrets that overlap become one.
func (r *Redactor) String(s string) string {
	return string((&scanner{Redactor: r}).filter(nil, []byte(s), true))
}

// Writer returns a writer that passes on to w what String would give for the whole
// stream, in bounded memory. A line is passed on as soon as it ends.
// Close flushes the rest, and does not close w.
func (r *Redactor) Writer(w io.Writer) io.WriteCloser {
	return &stream{w: w, filter: (&scanner{Redactor: r}).filter}
}

// WordWriter is Writer for a person who reads along: a word is passed on as soon as it ends.
func (r *Redactor) WordWriter(w io.Writer) io.WriteCloser {
	return &stream{w: w, filter: (&scanner{Redactor: r, byWord: true}).filter}
}

// triggerSet tells from three bytes that no secret starts with them.
type triggerSet [1 << 16 / 8]byte

func triggerHash(a, b, c byte) uint32 {
	return (uint32(a) | uint32(b)<<8 | uint32(c)<<16) * 2654435761 >> 16
}

func (t *triggerSet) add(prefix string) {
	h := triggerHash(prefix[0], prefix[1], prefix[2])
	t[h/8] |= 1 << (h % 8)
}

// next returns the first position from i at which a secret may start, or len(text).
func (t *triggerSet) next(text []byte, i int) int {
	for ; i < len(text)-2; i++ {
		if h := triggerHash(text[i], text[i+1], text[i+2]); t[h/8]&(1<<(h%8)) != 0 {
			return i
		}
	}
	return len(text)
}
