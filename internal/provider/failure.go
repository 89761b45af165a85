package provider

import (
	"fmt"
	"net/http"
	"regexp"
	"sync"
	"time"
)

// longestRateLimit divides the two kinds of HTTP 429: a longer wait is a Quota.
const longestRateLimit = time.Minute

var limitWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(usage|session|daily|weekly|monthly|hour|spend(ing)?) limit|hit your limit|(^|[^ ]|[^e] )limit reached|quota|credit balance|out of credits`)
})

// A Fault is what an agent's program said of a request that failed.
type Fault struct {
	Text    string
	Status  int       // of HTTP, or 0
	Class   Class     // 0 to judge by the rest
	RetryAt time.Time // zero to look for it in Text
}

// Err classes the fault and words it. login says how to log in to the program.
func (f Fault) Err(program, login string) *Error {
	now := time.Now()
	if f.RetryAt.IsZero() {
		f.RetryAt = ResetTime(f.Text, now)
	}
	e := &Error{Class: f.class(now)}
	switch e.Class {
	case Auth:
		e.Message = fmt.Sprintf("%s is not logged in: %s. It reported: %s", program, login, f.Text)
	case Quota:
		e.Message, e.RetryAt = fmt.Sprintf("%s has reached a usage limit: %s", program, f.Text), f.RetryAt
	case RateLimit:
		e.Message, e.RetryAt = fmt.Sprintf("%s is rate limited: %s", program, f.Text), f.RetryAt
	default:
		e.Message = fmt.Sprintf("%s failed: %s", program, f.Text)
	}
	return e
}

func (f Fault) class(now time.Time) Class {
	switch {
	case f.Class == RateLimit, f.Class == 0 && f.Status == http.StatusTooManyRequests:
		if f.RetryAt.Sub(now) > longestRateLimit || f.RetryAt.IsZero() && MentionsLimit(f.Text) {
			return Quota
		}
		return RateLimit
	case f.Class != 0:
		return f.Class
	case f.Status == http.StatusUnauthorized:
		return Auth
	case f.Status == http.StatusPaymentRequired:
		return Quota
	case f.Status == http.StatusRequestTimeout, f.Status >= http.StatusInternalServerError:
		return Transient
	}
	return Exit
}

// MentionsLimit reports whether text speaks of a usage limit, as opposed to a rate limit.
func MentionsLimit(text string) bool { return limitWords().MatchString(text) }
