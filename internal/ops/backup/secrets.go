package backup

import (
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/fleet/fleet/internal/redact"
)

// placeholder stands for a secret within a longer text. A URL may have it anywhere.
const placeholder = "REDACTED"

// public returns a setting's text as a backup has it: "" if all of it is secret.
func (h Home) public(s redact.Setting) (text string, secret bool) {
	if text, secret = h.Redactor.Setting(s); text == redact.Mark {
		return "", secret
	}
	return strings.ReplaceAll(text, redact.Mark, placeholder), secret
}

// withhold returns a JSON file as it is written but for its secrets, and where they were.
func (h Home) withhold(text []byte) (_ []byte, paths []string, err error) {
	settings, err := redact.Settings(text)
	if err != nil {
		return nil, nil, err
	}
	for _, s := range settings {
		if public, secret := h.public(s); secret {
			s.Set(public)
			paths = append(paths, s.Path)
		}
	}
	if !settings[0].IsStandard() { // a comment may hold an old secret
		settings[0].Standardize()
	}
	return settings[0].Pack(), paths, nil
}

// refill puts the secrets of the current settings into restored ones, and returns those of withheld that it lacks.
func (h Home) refill(restored, current []byte, withheld []string) (_ []byte, missing []string, err error) {
	settings, err := redact.Settings(restored)
	if err != nil {
		return nil, nil, err
	}
	now, err := redact.Settings(current)
	if err != nil {
		return restored, withheld, nil //nolint:nilerr // broken settings are a reason to restore, and are kept
	}
	places := map[string]redact.Setting{}
	for _, s := range settings {
		places[s.Path] = s
	}
	var added []func()
	for _, s := range now {
		public, secret := h.public(s)
		if !secret {
			continue
		}
		place, there := places[s.Path]
		kept, _ := h.public(place)
		switch parent := places[s.Parent]; {
		case there && place.Value.Value.Kind() == '"' && (kept == public || public == ""):
			place.Value.Value = s.Value.Value
		case !there && public == "" && parent.Value != nil && parent.Value.Value.Kind() == '{':
			object := parent.Value.Value.(*hujson.Object)
			added = append(added, func() { // later, as it may move the other members
				object.Members = append(object.Members, hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(s.Key)}, Value: hujson.Value{Value: s.Value.Value}})
			})
		default:
			continue
		}
		withheld = slices.DeleteFunc(withheld, func(path string) bool { return path == s.Path })
	}
	for _, add := range added {
		add()
	}
	return settings[0].Pack(), withheld, nil
}
