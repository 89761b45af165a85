package telegram

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/go-telegram/bot"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/redact"
	"github.com/fleet/fleet/internal/shorten"
)

// longPoll bounds every request. The library asks Telegram to answer a second sooner.
const longPoll = 50 * time.Second

// connect returns a client, having made no request.
func connect(c *config.Config, note func(string), options ...bot.Option) (*bot.Bot, error) {
	file, err := config.ReadTelegram(c.Home)
	if err != nil {
		return nil, err
	}
	token := strings.TrimSpace(cmp.Or(c.Channels.TelegramToken, file.Token))
	switch {
	case token == "":
		return nil, fmt.Errorf(`there is no token for Telegram; set AGENTS_FLEET_TELEGRAM_TOKEN, or "token" in %s`, config.TelegramPath(c.Home))
	case !regexp.MustCompile(`^\d+:[\w-]+$`).MatchString(token):
		return nil, errors.New("the token for Telegram is malformed; @BotFather gives one like 123456:ABC-DEF")
	case !isPrivate(c.Channels.TelegramURL):
		return nil, errors.New("FLEET_TELEGRAM_API_URL must be an https address, or http on loopback")
	}
	client := &http.Client{
		Timeout:       longPoll + 10*time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }, // the address holds the token
	}
	if c.Channels.TelegramDebug {
		client.Transport = tracer(note)
	}
	return bot.New(token, append(options, bot.WithSkipGetMe(), bot.WithHTTPClient(longPoll, client), bot.WithServerURL(strings.TrimSuffix(c.Channels.TelegramURL, "/")))...)
}

// isPrivate reports whether nobody can overhear a request to an address.
func isPrivate(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Scheme == "http" && (ip.IsLoopback() || u.Hostname() == "localhost")
}

// A tracer notes each request, without its address or its content.
type tracer func(string)

func (note tracer) RoundTrip(request *http.Request) (*http.Response, error) {
	began := time.Now()
	response, err := http.DefaultTransport.RoundTrip(request)
	outcome := "no answer"
	if err == nil {
		outcome = response.Status
	}
	note(fmt.Sprintf("telegram: %s: %s after %v", path.Base(request.URL.Path), outcome, time.Since(began).Round(time.Millisecond)))
	return response, err
}

// plain returns a client's error in one short line, without the token. A proxy's page may quote the address.
func plain(client *bot.Bot, err error) error {
	switch {
	case err == nil:
		return nil
	case isBadToken(err):
		return errors.New("the server does not know the bot's token")
	case errors.Is(err, bot.ErrorConflict):
		return errors.New("another program, or a webhook, takes this bot's updates; give each fleet a bot of its own")
	}
	_, secret, _ := strings.Cut(client.Token(), ":")
	return errors.New(shorten.Line(strings.ReplaceAll(err.Error(), secret, redact.Mark), 300))
}

func isBadToken(err error) bool {
	return errors.Is(err, bot.ErrorUnauthorized) || errors.Is(err, bot.ErrorNotFound)
}
