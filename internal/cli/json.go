package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"
)

func (a *app) wantsJSON() bool { return a.host.Config.JSON }

func (a *app) printJSON(v any) error { return writeJSON(a.stdout, v, "  ") }

// writeJSON also escapes the controls that JSON allows and a terminal would act on.
func writeJSON(out io.Writer, v any, indent string) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	safe := make([]byte, 0, encoded.Len())
	for _, r := range encoded.String() {
		if r > '~' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			safe = fmt.Appendf(safe, `\u%04x`, r)
		} else {
			safe = utf8.AppendRune(safe, r)
		}
	}
	_, err := out.Write(safe)
	return err
}

// conclude prints a result as JSON or as text, and has the exit code say whether all is well.
func (a *app) conclude(result any, well bool, asText func()) (err error) {
	if a.wantsJSON() {
		err = a.printJSON(result)
	} else {
		asText()
	}
	if err == nil && !well {
		return exitFailed
	}
	return err
}
