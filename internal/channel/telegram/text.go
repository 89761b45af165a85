package telegram

import (
	"strings"
	"unicode/utf16"

	"github.com/fleet/fleet/internal/redact"
)

const (
	// maxLength is the most that a message holds, counted in UTF-16 as its entities are.
	maxLength = 4096
	maxPieces = 5
	leftOut   = "[the middle is left out; the whole is at fleet's computer]"
)

func length(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

// piecesOf redacts a text before it is split, which could part a secret.
func (b *Bot) piecesOf(text string) []string {
	return split(b.host.Redactor.String(redact.Printable(text)))
}

// split makes messages of a text, none of them blank. Of a very long one it keeps the start and the end.
func split(text string) (pieces []string) {
	for text != "" {
		end, units := len(text), 0
		for i, r := range text {
			if units += utf16.RuneLen(r); units > maxLength {
				end = i
				break
			}
		}
		if line := strings.LastIndexByte(text[:end], '\n'); end < len(text) && line > end/2 {
			end = line + 1
		}
		if piece := strings.TrimRight(text[:end], " \t\n"); strings.TrimSpace(piece) != "" {
			pieces = append(pieces, piece)
		}
		text = text[end:]
	}
	if len(pieces) > maxPieces {
		return append(pieces[:maxPieces-2:maxPieces-2], leftOut, pieces[len(pieces)-1])
	}
	return pieces
}
