// Package shorten cuts text down for a message, a label or a column.
package shorten

import (
	"fmt"
	"strings"
)

// To keeps the first characters of a text, and adds the mark if that is not all of it.
func To(text string, most int, mark string) string {
	if start := fmt.Sprintf("%.*s", most, text); len(start) < len(text) {
		return start + mark
	}
	return text
}

// Line gives the start of a text on one line, in at most so many characters, an ellipsis included.
func Line(text string, most int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return string(runes)
}
