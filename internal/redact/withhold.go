package redact

import (
	"slices"
	"strings"
)

// Withhold returns env without the secrets of GitHub, Telegram and webhooks,
// which fleet uses so that no agent need hold them.
func Withhold(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		words := "_" + strings.ToUpper(name) + "_"
		return strings.Contains(words, "_WEBHOOK_SECRET_") || secretName(name) && slices.ContainsFunc(
			[]string{"GITHUB", "_GH_", "_ACTIONS_", "TELEGRAM", "WEBHOOK"}, func(service string) bool { return strings.Contains(words, service) })
	})
}
