package api

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// An Error is the answer to a request that was not done.
type Error struct {
	Status  int    `json:"-"`
	Message string `json:"error"`
}

// Errorf returns an Error with an HTTP status.
func Errorf(status int, format string, args ...any) error {
	return &Error{status, fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }

// Refuse answers with an error.
func Refuse(w http.ResponseWriter, refusal Error) {
	w.Header().Set("Content-Type", mediaJSON)
	if refusal.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.WriteHeader(refusal.Status)
	_ = json.NewEncoder(w).Encode(refusal) // the client has gone
}
