package telegramtest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

func units(text string) int { return len(utf16.Encode([]rune(text))) }

func (m *Message) wire() any {
	return map[string]any{"message_id": m.ID, "date": time.Now().Unix(), "chat": chatOf(m.Chat), "text": m.Text}
}

func (s *Server) sendMessage(r *http.Request) (any, *refusal) {
	m := &Message{ID: len(s.state.Messages) + 1, Chat: number(r, "chat_id"), Text: r.FormValue("text")}
	var entities []struct {
		Type           string
		Offset, Length int
	}
	var preview struct {
		Disabled bool `json:"is_disabled"`
	}
	no := s.admit(m.Chat)
	switch {
	case no != nil:
		return nil, no
	case !utf8.ValidString(m.Text):
		return nil, badRequest("text must be encoded in UTF-8")
	case strings.TrimSpace(m.Text) == "":
		return nil, badRequest("message text is empty")
	case units(m.Text) > 4096:
		return nil, badRequest("message is too long")
	case !decoded(r, "entities", &entities) || !decoded(r, "link_preview_options", &preview):
		return nil, badRequest("can't parse JSON")
	}
	for _, e := range entities {
		if e.Offset+e.Length > units(m.Text) {
			return nil, badRequest("entity ends after the end of the text")
		}
		m.Inert = m.Inert || e.Type == "pre" && e.Length == units(m.Text) && preview.Disabled && r.FormValue("parse_mode") == ""
	}
	if m.Buttons, no = buttonsOf(r); no != nil {
		return nil, no
	}
	s.state.Messages = append(s.state.Messages, m)
	return m.wire(), nil
}

func decoded(r *http.Request, name string, into any) bool {
	return r.FormValue(name) == "" || json.Unmarshal([]byte(r.FormValue(name)), into) == nil
}

func buttonsOf(r *http.Request) ([]Button, *refusal) {
	var markup struct {
		Rows [][]Button `json:"inline_keyboard"`
	}
	if !decoded(r, "reply_markup", &markup) || r.FormValue("reply_markup") != "" && markup.Rows == nil {
		return nil, badRequest("can't parse reply keyboard markup JSON object")
	}
	buttons := append([]Button{}, slices.Concat(markup.Rows...)...)
	for _, b := range buttons {
		if b.Text == "" || b.Data == "" || len(b.Data) > 64 {
			return nil, badRequest("BUTTON_DATA_INVALID")
		}
	}
	return buttons, nil
}

func (s *Server) editMarkup(r *http.Request) (any, *refusal) {
	if no := s.admit(number(r, "chat_id")); no != nil {
		return nil, no
	}
	i := slices.IndexFunc(s.state.Messages, func(m *Message) bool {
		return m.Chat == number(r, "chat_id") && int64(m.ID) == number(r, "message_id")
	})
	buttons, no := buttonsOf(r)
	switch {
	case no != nil:
		return nil, no
	case i < 0:
		return nil, badRequest("message to edit not found")
	case slices.Equal(s.state.Messages[i].Buttons, buttons):
		return nil, badRequest("message is not modified")
	}
	s.state.Messages[i].Buttons = buttons
	return s.state.Messages[i].wire(), nil
}

func (s *Server) answerCallback(r *http.Request) (any, *refusal) {
	id, text := r.FormValue("callback_query_id"), r.FormValue("text")
	if answer, asked := s.answers[id]; !asked || answer != nil {
		return nil, badRequest("query is too old and response timeout expired or query ID is invalid")
	} else if utf8.RuneCountInString(text) > 200 {
		return nil, badRequest("MESSAGE_TOO_LONG")
	}
	s.answers[id] = &text
	return true, nil
}
