// Package intake turns what a source lists into keyed work items, and decides
// from a run's events which of them it has done.
package intake

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fleet/fleet/engine/expression"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/journal"
)

// DefaultMaxAttempts is how many runs may fail on an item.
const DefaultMaxAttempts = 3

// Parse reads a JSON array, or JSON Lines.
func Parse(printed []byte) ([]any, error) {
	items, decoder := []any{}, json.NewDecoder(bytes.NewReader(printed))
	decoder.UseNumber()
	for {
		var data any
		start, err := decoder.InputOffset(), decoder.Decode(&data)
		if errors.Is(err, io.EOF) {
			return items, nil
		} else if err == nil {
			data, err = value.Normalize(data)
		}
		if err != nil {
			line := 1 + bytes.Count(printed, []byte("\n")) - bytes.Count(bytes.TrimLeft(printed[start:], " \t\r\n"), []byte("\n"))
			return nil, fmt.Errorf("an intake must print a JSON array or JSON Lines; from line %d: %w", line, err)
		}
		if list, ok := data.([]any); ok { // a program that pages may print several
			items = append(items, list...)
		} else {
			items = append(items, data)
		}
	}
}

// Files lists the files under dir that a glob matches.
func Files(dir, glob string) ([]any, error) {
	paths, err := doublestar.Glob(os.DirFS(dir), glob, doublestar.WithFilesOnly(), doublestar.WithNoFollow(), doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors())
	slices.Sort(paths)
	items := make([]any, len(paths))
	for i, file := range paths {
		items[i] = map[string]any{"id": file, "path": file, "name": path.Base(file)}
	}
	return items, err
}

// Source names what claims belong to: an intake's name, if it has one, and what it reads.
func Source(step *plan.Step, kind, what string) string {
	return strings.TrimSpace(step.Name + " " + kind + ":" + what)
}

// ScriptSource is the Source of a script. That of a named one outlasts edits to its text.
func ScriptSource(step *plan.Step, in plan.Inputs) string {
	script := step.Script
	if step.Name != "" {
		script = ""
	}
	return Source(step, "run", fmt.Sprintf("%.4x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", script, in.Dir, in.Env))))
}

// Rules are an intake's key and filter, with the params that they read.
type Rules struct {
	Step   *plan.Step
	Params map[string]any
}

// Offers gives the items that pass the filter their keys.
func (r Rules) Offers(items []any) (offers []journal.Offer, err error) {
	for i, item := range items {
		passes, err := r.Step.Filter.Eval(r.scope(item))
		if err == nil && r.Step.Filter != nil && passes != true {
			continue
		}
		offer := journal.Offer{Data: value.Of(item)}
		if err == nil {
			offer.Key, err = r.key(item)
		}
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i, err)
		}
		offers = append(offers, offer)
	}
	return offers, nil
}

func (r Rules) key(item any) (string, error) {
	fields, _ := item.(map[string]any)
	key, err := fields["id"], error(nil)
	if r.Step.Key != nil {
		key, err = r.Step.Key.Eval(r.scope(item))
	}
	switch key.(type) {
	case string, int, float64:
		if key != "" {
			return value.Text(key), err
		}
	}
	return "", cmp.Or(err, fmt.Errorf(`its key is %.60s, and must be text or a number; "key" is by default item.id`, value.Of(key)))
}

func (r Rules) scope(item any) plan.Scope {
	return func([]expression.Read) (map[string]any, error) {
		return map[string]any{"item": item, "params": r.Params}, nil
	}
}
