package redact

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// Made-up secrets are put together here, so that no scanner takes them for real.
var (
	body     = strings.Repeat("aB3", 14)
	keyBegin = "-----BEGIN RSA " + "PRIVATE KEY-----"
	keyEnd   = "-----END RSA " + "PRIVATE KEY-----"
	key      = keyBegin + "\n" + body + "\nAb==\n" + keyEnd
	env      = []string{"MY_TOKEN=abcdefgh", "DB_PASSWORD=efghijkl", `API_KEY=q"u&o\te`, "A_SECRET=first line\nsecond line"}
)

func TestString(t *testing.T) {
	const unchanged = ""
	for text, want := range map[string]string{
		"a abcdefgh, abcdefgh":                                      "a *, *",
		"overlap abcdefghijkl.":                                     "overlap *.",
		`q"u&o\te "q\"u&o\\te" "q\"u\u0026o\\te"`:                   `* "*" "*"`,
		"> first line\r\n> second line\n":                           "> *\r\n> *\n",
		"x=ghp_" + body + "; github_pat_1_" + body:                  "x=*; *",
		"sk-ant-api03-" + body + ` "\nsk-` + body + `"`:             `* "\n*"`,
		"AKIA" + strings.Repeat("X2", 8) + " xoxb-1-" + body:        "* *",
		"postgres://me:p@ss@db:5432/x":                              "postgres://me:*@db:5432/x",
		"https://ghp_" + body + ":x@host redis://:pw@h":             "https://*:*@host redis://:*@h",
		"a " + key + " b\nc":                                        "a * b\nc",
		`{"k":"` + strings.ReplaceAll(key, "\n", `\n`) + `"}`:       `{"k":"*"}`,
		"db | " + strings.ReplaceAll(key, "\n", "\r\ndb | ") + "\n": "db | *\n",
		keyBegin + "\n" + body + "\nthe key was cut short\n":        "*\nthe key was cut short\n",
		keyBegin + "\n": "*\n",
		"task-" + body + " ghp_short npm_config_cache":     unchanged,
		"http://host:80/a@b ssh://git@host:22 a://b:c d@e": unchanged,
		"-----BEGIN PUBLIC KEY-----\n" + body:              unchanged,
	} {
		if want == unchanged {
			want = text
		}
		if got, want := New(env).String(text), strings.ReplaceAll(want, "*", Mark); got != want {
			t.Errorf("%q:\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestWhichVariablesAreSecret(t *testing.T) {
	for variable, want := range map[string]bool{
		"GH_TOKEN=hunter2": true, "PGPASSWORD=hunter2": true, "npm_config__authToken=hunter2": true, "OPENAI_KEY_2=hunter2": true,
		"AWS_SECRET_ACCESS_KEY=/" + body: true, "AGENTS_FLEET_WEBHOOK_SECRET_CI=hunter2": true,
		"GH_TOKEN=abc": false, "SECRET_SCAN=disabled": false, "MAX_TOKENS=128000": false, "PWD=/home/me/project": false,
		"GOOGLE_APPLICATION_CREDENTIALS=~/key.json": false, "TOKEN_FILE=token.txt": false, "GIT_AUTHOR_NAME=somebody": false,
		"TOKENIZER=wordpiece": false, "GIT_CONFIG_KEY_0=safe.directory": false, "=hunter2": false,
	} {
		_, value, _ := strings.Cut(variable, "=")
		base := New(nil)
		if got := base.With([]string{variable}).String(value) == Mark; got != want || base.String(value) != value {
			t.Errorf("%s: hidden is %t, want %t, and only by the new Redactor", variable, got, want)
		}
	}
}

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"é\t世\r\n":                                  "é\t世\n",
		"\x1b[1;31mred\x1b[0m \x1b(Bx\x1bcy":        "red xy",
		"\x1b]0;title\aa\x1b]8;;url\x1b\\b":         "ab",
		"\x1bPnever finished\nnext\x1b[1\nline\x1b": "\nnext\nline",
		"a\rb\b\x00\x7f\u009b2J\u202e\u2066":        `a\x0db\x08\x00\x7f\x9b2J\u202e\u2066`,
		"\x9b2J\xe4\xb8":                            "\ufffd2J\ufffd\ufffd",
	} {
		if got := Printable(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func textOf(t *rapid.T, parts ...string) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 40).Draw(t, "parts"), "")
}

// inChunks writes text in pieces of random sizes.
func inChunks(t *rapid.T, text string, wrap func(io.Writer) io.WriteCloser) string {
	var out strings.Builder
	w := wrap(&out)
	sizes := rapid.SliceOfN(rapid.OneOf(rapid.IntRange(1, 9), rapid.IntRange(1, 3*lookAhead)), 1, 8).Draw(t, "sizes")
	for i := 0; text != ""; i++ {
		size := min(len(text), sizes[i%len(sizes)])
		if n, err := io.WriteString(w, text[:size]); n != size || err != nil {
			t.Fatalf("wrote %d of %d: %v", n, size, err)
		}
		text = text[size:]
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestChunksDoNotMatterToRedactor(t *testing.T) {
	long := strings.Repeat("0123456789", lookAhead/8)
	for _, r := range []*Redactor{New(env), New(env).With([]string{"LONG_TOKEN=" + long})} {
		rapid.Check(t, func(t *rapid.T) {
			text := textOf(t, "\n", "\n", " ", `\`, "n", "abcd", "efgh", "ijkl", "ghp_", "sk-", body, "://", ":", "@",
				"first", " line", keyBegin, keyBegin+"\n", keyEnd, long, strings.Repeat("z", lookAhead-4), strings.Repeat(".", lookAhead-4))
			want := r.String(text)
			for _, writer := range []func(io.Writer) io.WriteCloser{r.Writer, r.WordWriter} {
				if got := inChunks(t, text, writer); got != want {
					t.Fatalf("got %.200q, want %.200q", got, want)
				}
			}
			if strings.Contains(want, "abcdefgh") || strings.Contains(want, "efghijkl") {
				t.Fatal("a secret is left")
			}
		})
	}
}

func TestChunksDoNotMatterToPrintable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := textOf(t, "\x1b", "[", "]", "(", "1", "m", `\`, "\a", "\r", "\n", "世", "\xc2", "\x9b", "\xe2\x80", "\xae")
		want := Printable(text)
		if got := inChunks(t, text, PrintableWriter); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
		if !utf8.ValidString(want) || strings.ContainsFunc(want, func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
			t.Fatalf("%q is not printable", want)
		}
	})
}

func TestWriterHoldsLittleBack(t *testing.T) {
	var out bytes.Buffer
	w := New(env).Writer(&out)
	fmt.Fprint(w, "one abcdefgh\ntwo abcd")
	if out.String() != "one [redacted]\n" {
		t.Fatalf("passed on %q", &out)
	}
	for range 1000 {
		fmt.Fprint(w, strings.Repeat(".", 1000))
	}
	if held := 1000*1000 - out.Len(); held > 2*lookAhead {
		t.Fatalf("holds %d bytes of a long line", held)
	}
}

func TestWordWriterHoldsBackOnlyWhatMayBeSecret(t *testing.T) {
	var out bytes.Buffer
	w := New(env).WordWriter(&out)
	for _, step := range [][2]string{{"one abcd", "one "}, {"efgh first ", "[redacted] "}, {"line and first ", "[redacted] and "}, {"aid ", "first aid "}} {
		out.Reset()
		if fmt.Fprint(w, step[0]); out.String() != step[1] {
			t.Errorf("after %q it passed on %q, want %q", step[0], &out, step[1])
		}
	}
}

func TestWriterReportsFailure(t *testing.T) {
	r, closed := io.Pipe()
	r.Close()
	if _, err := io.WriteString(New(nil).Writer(closed), "line\n"); !errors.Is(err, io.ErrClosedPipe) {
		t.Fatalf("got %v", err)
	}
}

func BenchmarkWriters(b *testing.B) {
	const log = "--- PASS: TestParse/task-list (0.01s)\n    parse_test.go:41: fetched https://example.com/a/b?c=1 in 12ms\nok  \texample.com/pkg\t0.214s\n"
	for _, c := range []struct {
		name, text string
		w          io.Writer
	}{
		{"redact log", log, New(env).Writer(io.Discard)},
		{"redact dashes", "-", New(env).Writer(io.Discard)},
		{"redact secrets", "abcdefgh ", New(env).Writer(io.Discard)},
		{"printable log", log, PrintableWriter(io.Discard)},
	} {
		b.Run(c.name, func(b *testing.B) {
			chunk := bytes.Repeat([]byte(c.text), 32<<10/len(c.text))
			b.SetBytes(int64(len(chunk)))
			for b.Loop() {
				if _, err := c.w.Write(chunk); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
