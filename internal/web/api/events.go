package api

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// Events is a stream of server-sent events.
type Events[T any] struct {
	w     http.ResponseWriter
	begun bool
}

// Send sends an event at once. A client that comes back gives the last id as Last-Event-ID.
func (e *Events[T]) Send(id int, data T) error {
	encoded, err := json.Marshal(data) // one line, whatever it holds
	if err != nil {
		return err
	}
	return e.write("id: %d\ndata: %s\n\n", id, encoded)
}

// Ping sends a comment, which keeps proxies from closing a quiet stream.
func (e *Events[T]) Ping() error { return e.write(":\n\n") }

func (e *Events[T]) write(format string, args ...any) error {
	e.begun = true
	if _, err := fmt.Fprintf(e.w, format, args...); err != nil {
		return err
	}
	return http.NewResponseController(e.w).Flush()
}
