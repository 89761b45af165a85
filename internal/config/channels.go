package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"
)

// Channels says how fleet is steered from afar.
type Channels struct {
	Inbox, InboxTrustAll bool
	InboxPoll            time.Duration
	Outbox               bool

	Telegram, TelegramDebug    bool
	TelegramToken, TelegramURL string
}

var channelSettings = []Setting{
	{Flag: "inbox", Help: "Have a conversation take prompts from inbox/*.task.json in fleet's home.", field: func(c *Config) any { return &c.Channels.Inbox }},
	{Flag: "inbox-trust-all", Env: prefix + "INBOX_TRUST_ALL", Strict: true, Help: "With --inbox, let those files start workers too.", field: func(c *Config) any { return &c.Channels.InboxTrustAll }},
	{Env: prefix + "INBOX_POLL_MS", Default: "500", millis: true, Help: "How often the inbox is looked at.", field: func(c *Config) any { return &c.Channels.InboxPoll }},
	{Env: prefix + "OUTBOX", digit: true, Help: "Append the events of a conversation, or of fleet serve, to outbox/events.jsonl in fleet's home.", field: func(c *Config) any { return &c.Channels.Outbox }},
	{Flag: "telegram", Help: "Steer a conversation, or fleet serve, from paired Telegram chats.", field: func(c *Config) any { return &c.Channels.Telegram }},
	{Env: prefix + "TELEGRAM_TOKEN", Help: "The bot's token; it wins over telegram.json.", field: func(c *Config) any { return &c.Channels.TelegramToken }},
	{Env: "FLEET_TELEGRAM_API_URL", Default: "https://api.telegram.org", Help: "The Bot API server: https, or http on loopback.", field: func(c *Config) any { return &c.Channels.TelegramURL }},
	{Env: prefix + "TG_DEBUG", Help: "Say how each request to Telegram went.", field: func(c *Config) any { return &c.Channels.TelegramDebug }},
}

// A TelegramFile is what telegram.json holds.
type TelegramFile struct {
	Token string  `json:"token,omitempty"`
	Chats []int64 `json:"chats,omitempty"`
	// Pairing is the SHA-256 of the code that pairs one more chat, until PairingEnds.
	Pairing     string    `json:"pairing,omitempty"`
	PairingEnds time.Time `json:"pairingEnds,omitzero"`
}

// TelegramPath returns where that file is.
func TelegramPath(home string) string { return filepath.Join(home, "telegram.json") }

// ReadTelegram reads it. One that is missing is empty.
func ReadTelegram(home string) (file TelegramFile, err error) {
	text, err := readObject(TelegramPath(home))
	if err != nil {
		return file, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&file); err != nil {
		return file, fmt.Errorf(`%s: %w; it is like {"token": "TOKEN", "chats": [123]}`, TelegramPath(home), err)
	}
	return file, nil
}

// TelegramSecret returns the file's token as NAME=value, for a redactor.
func (c *Config) TelegramSecret() string {
	file, _ := ReadTelegram(c.Home) // whatever uses the file says what is wrong with it
	return "TOKEN=" + file.Token
}
