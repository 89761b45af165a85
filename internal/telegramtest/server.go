// Package telegramtest is a loopback double of Telegram's Bot API, for one bot. It
// follows the API's reference, and refuses what that does not allow.
package telegramtest

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Token is the only one that the double knows.
const Token = "424242:test-token_of-the-double"

// A Server is the double. Its texts are in State.
type Server struct {
	*httptest.Server

	mu      sync.Mutex
	changed chan struct{} // closed and replaced by each change
	state   State
	updates []update // that are not yet confirmed
	again   []update // to give once more, whatever the offset
	latest  update   // of a message
	serial  int64
	polls   int
	answers map[string]*string // to callback queries; nil until one is given
	tapped  string             // the data of the latest
	failing []int
	lagging bool // the next message is shown well before the bot is told so
	flood   map[int64]*flood
}

// State is what the bot has done.
type State struct {
	Messages []*Message `json:"messages"`
	// Faults are the requests that broke a rule, as by coming before retry_after had passed.
	Faults []string `json:"faults"`
}

// A Message is one that the bot has sent.
type Message struct {
	ID      int      `json:"id"`
	Chat    int64    `json:"chat"`
	Text    string   `json:"text"`
	Inert   bool     `json:"inert"` // no markup, link or preview can come of it
	Buttons []Button `json:"buttons"`
}

// A Button is one of an inline keyboard.
type Button struct {
	Text string `json:"text"`
	Data string `json:"callback_data"`
}

type refusal struct {
	code       int
	why        string
	retryAfter int
}

func badRequest(why string) *refusal {
	return &refusal{code: http.StatusBadRequest, why: "Bad Request: " + why}
}

// Start serves a double until it is closed.
func Start() *Server {
	s := &Server{changed: make(chan struct{}), answers: map[string]*string{}, flood: map[int64]*flood{}, state: State{Messages: []*Message{}, Faults: []string{}}}
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	return s
}

// WriteState gives the State as JSON.
func (s *Server) WriteState(out *json.Encoder) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return out.Encode(s.state)
}

func (s *Server) signal() {
	close(s.changed)
	s.changed = make(chan struct{})
}

// await waits, with the lock held, until a condition is met or it is too late.
func (s *Server) await(limit time.Duration, gone <-chan struct{}, met func() bool) bool {
	for late := time.After(limit); !met(); {
		changed, over := s.changed, false
		s.mu.Unlock()
		select {
		case <-changed:
		case <-late:
			over = true
		case <-gone:
			over = true
		}
		if s.mu.Lock(); over {
			return false
		}
	}
	return true
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseMultipartForm(1 << 20) // a request may have no body
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.signal()
	result, no := s.call(r)
	if no == nil {
		_ = json.NewEncoder(w).Encode(map[string]any{"ok": true, "result": result})
		return
	}
	if w.WriteHeader(no.code); no.code == http.StatusBadGateway { // a proxy's page
		fmt.Fprintf(w, "<h1>Cannot reach %s</h1>", strings.ReplaceAll(r.URL.Path, ":", "%3A"))
		return
	} else if no.code == http.StatusBadRequest {
		s.state.Faults = append(s.state.Faults, no.why)
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"ok": false, "error_code": no.code, "description": no.why, "parameters": map[string]int{"retry_after": no.retryAfter}})
}

func (s *Server) call(r *http.Request) (any, *refusal) {
	if path.Dir(r.URL.Path) != "/bot"+Token {
		return nil, &refusal{code: http.StatusUnauthorized, why: "Unauthorized"}
	}
	switch path.Base(r.URL.Path) {
	case "getMe":
		return map[string]any{"id": 424242, "is_bot": true, "first_name": "fleet", "username": "double_bot"}, nil
	case "getUpdates":
		return s.getUpdates(r)
	case "sendMessage":
		defer s.lag(r)
		return s.sendMessage(r)
	case "editMessageReplyMarkup":
		return s.editMarkup(r)
	case "answerCallbackQuery":
		return s.answerCallback(r)
	}
	return nil, &refusal{code: http.StatusNotFound, why: "Not Found"}
}

func (s *Server) lag(r *http.Request) {
	if s.lagging {
		s.lagging = false
		s.signal()
		s.await(time.Second, r.Context().Done(), func() bool { return false })
	}
}

func number(r *http.Request, name string) int64 {
	n, _ := strconv.ParseInt(r.FormValue(name), 10, 64)
	return n
}

// getUpdates confirms those below the offset. A second poll ends the first.
func (s *Server) getUpdates(r *http.Request) (any, *refusal) {
	s.updates = slices.DeleteFunc(s.updates, func(u update) bool { return u.ID < number(r, "offset") })
	s.polls++
	poll := s.polls
	s.signal()
	s.await(time.Duration(number(r, "timeout"))*time.Second, r.Context().Done(), func() bool { return len(s.updates)+len(s.again) > 0 || s.polls != poll })
	if s.polls != poll {
		return nil, &refusal{code: http.StatusConflict, why: "Conflict: terminated by other getUpdates request"}
	}
	batch := append(append([]update{}, s.again...), s.updates...)
	s.again = nil
	return batch[:min(len(batch), 100)], nil
}

// A flood is the control of one chat: a message a second, after a short burst.
type flood struct {
	level       float64
	at, blocked time.Time
}

const burst = 5

func (s *Server) admit(chat int64) *refusal {
	f, now, fail := s.flood[chat], time.Now(), 0
	if f == nil {
		return badRequest("chat not found")
	}
	if len(s.failing) > 0 {
		fail, s.failing = s.failing[0], s.failing[1:]
	}
	switch f.level, f.at = max(0, f.level-now.Sub(f.at).Seconds())+1, now; {
	case now.Before(f.blocked):
		s.state.Faults = append(s.state.Faults, "a request came before retry_after had passed")
	case f.level > burst+1: // requests that a loaded machine has delayed come closer together
		s.state.Faults = append(s.state.Faults, "too many messages")
		fallthrough
	case fail == http.StatusTooManyRequests:
		f.blocked = now.Add(2 * time.Second)
	case fail != 0:
		return &refusal{code: fail, why: http.StatusText(fail)}
	default:
		return nil
	}
	wait := int(math.Ceil(f.blocked.Sub(now).Seconds()))
	return &refusal{http.StatusTooManyRequests, fmt.Sprint("Too Many Requests: retry after ", wait), wait}
}
