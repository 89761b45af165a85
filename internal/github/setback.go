package github

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"
)

const (
	howToLogIn = "set GH_TOKEN, or run `gh auth login`"
	// usualPause is what GitHub asks for after a rate limit that names no time.
	usualPause = time.Minute
)

// A Setback is an error that calls for more than failing.
type Setback struct {
	Kind    SetbackKind
	Message string
	RetryAt time.Time // zero if it is not known
}

func (s *Setback) Error() string { return s.Message }

// A SetbackKind says what stands in the way.
type SetbackKind int

// The setbacks.
const (
	LoggedOut SetbackKind = iota
	RateLimited
	Unavailable
	NoVerdict
	Conflict
)

func setback(kind SetbackKind, format string, args ...any) *Setback {
	return &Setback{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

func rateLimited(until time.Time) *Setback {
	return &Setback{Kind: RateLimited, Message: "GitHub's rate limit is reached", RetryAt: until}
}

// explain turns the library's errors into setbacks and plain words.
func (r *Repository) explain(err error) error {
	if primary, ok := errors.AsType[*gh.RateLimitError](err); ok {
		return rateLimited(later(primary.Rate.Reset.Time, retryAfter(primary.Response, 0)))
	}
	if secondary, ok := errors.AsType[*gh.AbuseRateLimitError](err); ok {
		return rateLimited(retryAfter(secondary.Response, usualPause))
	}
	if _, ok := errors.AsType[net.Error](err); ok || errors.Is(err, io.ErrUnexpectedEOF) {
		return setback(Unavailable, "GitHub cannot be reached: %v", err)
	}
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	if !ok {
		return err
	}
	resp, said := refusal.Response, refusal.Message
	for _, detail := range refusal.Errors {
		said += "; " + strings.Join(strings.Fields(detail.Message+" "+detail.Field+" "+strings.TrimPrefix(detail.Code, "custom")), " ")
	}
	switch code := resp.StatusCode; {
	case code == http.StatusUnauthorized:
		return setback(LoggedOut, "GitHub refused the token; %s", howToLogIn)
	case code == http.StatusTooManyRequests, code == http.StatusForbidden && (resp.Header.Get("Retry-After") != "" || strings.Contains(said, "rate limit")):
		return rateLimited(retryAfter(resp, usualPause))
	case code >= http.StatusInternalServerError:
		return &Setback{Kind: Unavailable, Message: "GitHub answered " + resp.Status, RetryAt: retryAfter(resp, 0)}
	case code == http.StatusNotFound:
		said = "it does not exist, or the token has no access to " + r.Repo
	}
	return fmt.Errorf("GitHub answered %s to %s %s: %s", resp.Status, resp.Request.Method, resp.Request.URL.Path, said)
}

func retryAfter(resp *http.Response, otherwise time.Duration) time.Time {
	if seconds, err := strconv.Atoi(resp.Header.Get("Retry-After")); err == nil {
		otherwise = time.Duration(seconds) * time.Second
	}
	return time.Now().Add(otherwise)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// answered reports whether an error is a response with this status.
func answered(err error, status int) bool {
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	return ok && refusal.Response.StatusCode == status
}
