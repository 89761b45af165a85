package stages

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/proc"
)

const (
	firstBackoff = 250 * time.Millisecond
	// secretPrefix starts the name of each signing secret. No agent is given one.
	secretPrefix = "AGENTS_FLEET_WEBHOOK_SECRET_"
)

// webhook makes one attempt at a delivery; the machine makes the retries.
func (x *Executor) webhook(ctx context.Context, t *engine.Task, log io.Writer) engine.Outcome {
	if t.At.Attempt > 1 {
		if paused := wait(ctx, time.Now().Add(firstBackoff<<(2*(t.At.Attempt-2)))); !paused.OK() {
			return paused
		}
	}
	body := value.Text(x.Redactor.Data(t.Inputs.Value))
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, t.Inputs.URL, strings.NewReader(body))
	if err != nil {
		return engine.Outcome{Failure: machine.Fault("the webhook's URL is not valid")}
	}
	delivery := t.At
	delivery.Attempt = 0
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("X-Fleet-Delivery", x.Run+"/"+delivery.String())
	host := req.URL.Hostname() // the rest of a webhook's URL is often a secret
	if secret := proc.Getenv(x.Env, secretVariable(cmp.Or(t.Step.Name, host))); secret != "" {
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write([]byte(body))
		req.Header.Set("X-Fleet-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	}

	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := client.Do(req)
	if err != nil {
		return engine.Outcome{Failure: failed(machine.ReasonError, "cannot reach %s: %v", host, cause(err))}
	}
	defer resp.Body.Close()
	fmt.Fprintf(log, "%s answered %s\n", host, resp.Status)
	if resp.StatusCode/100 == 2 {
		return engine.Outcome{}
	}
	failure := failed(machine.ReasonError, "%s answered %s", host, resp.Status)
	failure.Final = resp.StatusCode < 500 && resp.StatusCode != http.StatusRequestTimeout && resp.StatusCode != http.StatusTooManyRequests
	return engine.Outcome{Failure: failure}
}

func cause(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

func secretVariable(name string) string {
	return secretPrefix + strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return unicode.ToUpper(r)
		}
		return '_'
	}, name)
}
