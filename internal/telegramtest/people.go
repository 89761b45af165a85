package telegramtest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const patience = time.Minute

type update struct {
	ID       int64          `json:"update_id"`
	Message  map[string]any `json:"message,omitempty"`
	Callback map[string]any `json:"callback_query,omitempty"`
}

func chatOf(id int64) map[string]any {
	if id < 0 {
		return map[string]any{"id": id, "type": "group"}
	}
	return map[string]any{"id": id, "type": "private"}
}

func person(id int64) map[string]any {
	return map[string]any{"id": id, "is_bot": false, "first_name": "tester"}
}

// Act does what a person, or the service, might: testdata/README.md lists the
// actions. Words like from=2 come first. It returns what the person is shown.
func (s *Server) Act(action string, words ...string) (string, error) {
	with := map[string]int64{"from": 1}
	for ; len(words) > 0; words = words[1:] {
		name, value, _ := strings.Cut(words[0], "=")
		n, err := strconv.ParseInt(value, 10, 64)
		if err != nil {
			break
		}
		with[name] = n
	}
	text, chat := strings.Join(words, " "), cmp.Or(with["chat"], with["from"])
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.flood[chat] == nil { // a bot can write only to a chat that has addressed it
		s.flood[chat] = new(flood)
	}
	switch action {
	case "join":
	case "listening":
		return "", s.expect("a poll", func() bool { return s.polls > 0 })
	case "say":
		s.say(chat, with, text)
	case "replay":
		s.again = append(s.again, s.latest)
		s.signal()
	case "rival":
		s.polls++
		s.signal()
	case "fail":
		s.failing = append(s.failing, int(with["status"]))
	case "lag":
		s.lagging = true
	case "expect":
		return "", s.expect(text, func() bool {
			return slices.ContainsFunc(s.state.Messages, func(m *Message) bool { return m.Chat == chat && strings.Contains(m.Text, text) })
		})
	case "see", "tap":
		if err := s.expect("the button "+text, func() bool { return s.find(chat, text) }); err != nil || action == "see" {
			return "", err
		}
		return s.tap(with["from"])
	case "retap":
		return s.tap(with["from"])
	case "bare":
		return "", s.expect("the buttons to go", func() bool {
			return !slices.ContainsFunc(s.state.Messages, func(m *Message) bool { return len(m.Buttons) > 0 })
		})
	default:
		return "", fmt.Errorf("there is no action %q", action)
	}
	return "", nil
}

// HasSent reports whether any message so far holds a text.
func (s *Server) HasSent(text string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.state.Messages, func(m *Message) bool { return strings.Contains(m.Text, text) })
}

func (s *Server) expect(what string, met func() bool) error {
	if s.await(patience, nil, met) {
		return nil
	}
	var seen []Message
	for _, m := range s.state.Messages {
		seen = append(seen, *m)
	}
	return fmt.Errorf("gave up on %s; the bot sent %+v, with the faults %q", what, seen, s.state.Faults)
}

func (s *Server) push(u update) update {
	s.serial++
	u.ID = s.serial
	s.updates = append(s.updates, u)
	s.signal()
	return u
}

func (s *Server) say(chat int64, with map[string]int64, text string) {
	date := time.Now().Unix() - with["age"]
	m := map[string]any{"message_id": 1000 + s.serial, "date": date, "chat": chatOf(chat), "from": person(with["from"]), "text": text}
	if id := with["forwarded"]; id != 0 {
		m["forward_origin"] = map[string]any{"type": "user", "date": date, "sender_user": person(id)}
	}
	if id := with["reply"]; id != 0 {
		m["reply_to_message"] = s.state.Messages[id-1].wire()
	}
	s.latest = s.push(update{Message: m})
}

// find picks the newest button with a label, for the next tap.
func (s *Server) find(chat int64, label string) bool {
	for _, m := range slices.Backward(s.state.Messages) {
		if i := slices.IndexFunc(m.Buttons, func(b Button) bool { return b.Text == label }); i >= 0 && m.Chat == chat {
			s.tapped = m.Buttons[i].Data
			return true
		}
	}
	return false
}

// tap waits for the answer only for person 1, as a stranger is to get none.
func (s *Server) tap(from int64) (string, error) {
	id := fmt.Sprint("query", s.serial)
	s.answers[id] = nil
	if s.push(update{Callback: map[string]any{"id": id, "from": person(from), "chat_instance": "1", "data": s.tapped}}); from != 1 {
		return "", nil
	}
	if err := s.expect("the answer to a tap", func() bool { return s.answers[id] != nil }); err != nil {
		return "", err
	}
	return *s.answers[id], nil
}
