// Package team keeps a trusted copy of the git repository in which a team shares
// its definitions, and offers it new ones.
package team

import (
	"errors"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/suggest"
)

const maxSpecSize = 16 << 10

// A Spec is what a project's team.toml says.
type Spec struct {
	URL    string // without credentials
	Ref    string
	Member string // "" for none

	address address
}

// Parse reads a team.toml. A relative path in it starts at projectDir. The
// error is definitions.Problems, and never quotes the file, which may hold a password.
func Parse(file *definitions.File, projectDir string) (Spec, error) {
	var problems definitions.Problems
	at := func(line, column int) definitions.Pos {
		return definitions.Pos{File: &definitions.File{Path: file.Path}, Line: line, Column: column}
	}
	if len(file.Text) > maxSpecSize {
		problems.Errorf(at(1, 1), "this is larger than the limit of %d KiB", maxSpecSize>>10)
		return Spec{}, problems
	}
	keys := struct {
		URL    address    `toml:"url"`
		Ref    refName    `toml:"ref"`
		Member memberName `toml:"member"`
	}{Ref: refName{"HEAD"}}
	err := toml.NewDecoder(strings.NewReader(file.Text)).DisallowUnknownFields().Decode(&keys)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, e := range unknown.Errors {
			key := strings.Join(e.Key(), ".")
			problems.Errorf(at(e.Position()), "unknown key %q, where there are url, ref and member%s", key, suggest.Hint(key, []string{"url", "ref", "member"}))
		}
	} else if e, ok := errors.AsType[*toml.DecodeError](err); ok {
		problems.Errorf(at(e.Position()), "%s", strings.TrimPrefix(e.Error(), "toml: "))
	} else if err != nil {
		problems.Errorf(at(1, 1), "%v", err)
	} else if keys.URL.full == "" {
		problems.Errorf(at(1, 1), `this needs url = "...", the address of the team's git repository`)
	}
	address := keys.URL.from(projectDir)
	return Spec{address.shown, keys.Ref.text, keys.Member.text, address}, problems.Err()
}

// The values are structs because only those are asked to check their own text.
type (
	refName    struct{ text string }
	memberName struct{ text string }
)

func (r *refName) UnmarshalText(text []byte) error {
	if r.text = string(text); !regexp.MustCompile(`^[\pL\d_][\pL\d_./+@-]*$`).Match(text) || strings.Contains(r.text, "..") {
		return errors.New("ref must name one branch, tag or commit")
	}
	return nil
}

func (m *memberName) UnmarshalText(text []byte) error {
	if m.text = string(text); !regexp.MustCompile(`^([\pL\d_][\pL\d_.@-]*)?$`).Match(text) || strings.Contains(m.text, "..") {
		return errors.New("member must name one folder of members/, with letters, digits and any of _.@-")
	}
	return nil
}
