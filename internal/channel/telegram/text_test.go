package telegram

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestSplitFitsAndLosesNothingUnsaid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var text string
		for _, part := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "é", "😀", "\n", " ", "word\n"}), 0, 8).Draw(t, "parts") {
			text += strings.Repeat(part, rapid.IntRange(1, 4200).Draw(t, "times"))
		}
		pieces := split(text)
		for _, piece := range pieces {
			if length(piece) > maxLength || !utf8.ValidString(piece) || strings.TrimSpace(piece) == "" {
				t.Fatalf("Telegram would refuse a piece of %d units", length(piece))
			}
		}
		visible := func(s string) string { return strings.Join(strings.Fields(s), "") }
		start, end, cut := strings.Cut(strings.Join(pieces, ""), leftOut)
		whole := visible(text)
		if len(pieces) > maxPieces || !cut && visible(start) != whole || !strings.HasPrefix(whole, visible(start)) || !strings.HasSuffix(whole, visible(end)) {
			t.Fatalf("%d pieces do not give the text back", len(pieces))
		}
	})
}

func TestFloodDropsNoCard(t *testing.T) {
	c, question := new(chat), new(card)
	c.post(letter{text: "Ship it?", card: question})
	for range 100 {
		c.post(letter{text: strings.Repeat("x", maxLength)})
	}
	if len(c.letters) != maxBacklog || c.dropped != 101-maxBacklog || c.letters[0].card != question {
		t.Errorf("%d wait and %d were dropped; the first is %.20q", len(c.letters), c.dropped, c.letters[0].text)
	}
}
