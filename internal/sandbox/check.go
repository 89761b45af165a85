package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/workspace"
)

const maxNamed = 20

// check saves and puts back what no member had leave to change.
func (w *Warden) check(ctx context.Context) {
	if w.unchecked = w.checkReserved(); w.unchecked != nil {
		w.blame(func(m *member) bool { return len(m.Reserved) > 0 }, "cannot put back git's settings or the definitions: "+w.unchecked.Error())
	}
	if !w.state.Guarded {
		return
	}
	unbound := func(m *member) bool { return len(m.Reach) > 0 }
	switch revert, err := w.tree.Restore(ctx, w.state.Rules); {
	case err != nil:
		w.unchecked = err
		w.blame(unbound, "cannot put back what is outside the agent's scope: "+err.Error())
	case revert.Command != w.state.Reapply:
		w.state.Reapply = revert.Command
		w.blame(unbound, fmt.Sprintf("files outside the agent's scope changed, and were put back: %s. To reapply the changes: %s", list(revert.Paths), revert.Command))
	}
}

func (w *Warden) checkReserved() error {
	before := w.state.Before
	if before == nil {
		before = record{}
	}
	now, changed, surveyErr := before.changes(w.state.Places, w.site.unreserved)
	changed = slices.DeleteFunc(changed, w.site.wentWithAWorktree)
	changed = slices.DeleteFunc(changed, func(path string) bool { return w.site.isGitConfig(path) && before.acceptUpstreams(path) })
	if len(changed) == 0 || surveyErr != nil {
		return surveyErr
	}
	saved := filepath.Join(w.site.StateDir, "put-back", rand.Text()[:6])
	var names []string
	for _, path := range changed {
		if it, is := now[path]; is {
			if err := save(path, it, saved); err != nil {
				return err
			}
		}
		names = append(names, strings.TrimPrefix(path, w.site.Dir+separator))
	}
	message := "files that no agent or gate may write changed, and were put back: " + list(names)
	if files.Exists(saved) {
		message += ". The changed copies are in " + saved
	}
	w.blame(func(m *member) bool {
		return m.Writable == nil && len(m.Reserved) > 0 || slices.ContainsFunc(changed, func(path string) bool { return withinAny(m.Writable, path) })
	}, message)
	return errors.Join(w.store(), before.putBack(now, changed))
}

func (w *Warden) blame(could func(*member) bool, message string) {
	suspects := slices.DeleteFunc(slices.Collect(maps.Values(w.state.Members)), func(m *member) bool { return !could(m) })
	if len(suspects) > 1 {
		message = fmt.Sprintf("while this and %d more ran at once, %s", len(suspects)-1, message)
	}
	for _, m := range suspects {
		if !slices.Contains(m.Breaches, message) {
			m.Breaches = append(m.Breaches, message)
		}
	}
}

// rearm records "before" for the members that there are now. It follows a check.
// What is already being watched keeps its record, so no change slips in between.
func (w *Warden) rearm(ctx context.Context) error {
	if w.unchecked != nil {
		return w.unchecked
	}
	return errors.Join(w.rearmReserved(), w.rearmTree(ctx), w.store())
}

func (w *Warden) rearmReserved() error {
	var places, writable []string
	for _, m := range w.state.Members {
		places, writable = append(places, m.Reserved...), append(writable, m.Writable...)
	}
	before, places, err := take(sorted(places), w.site.unreserved, func(path string) bool {
		return (withinAny(writable, path) || files.Within(w.site.Dir, path)) && !files.Within(path, w.site.Dir)
	})
	if err != nil {
		return err
	}
	unmade := before.unmadeWorktrees(places, w.state.Places)
	places = slices.DeleteFunc(places, func(place string) bool { return withinAny(unmade, place) })
	maps.DeleteFunc(before, func(path string, _ item) bool { return withinAny(w.state.Places, path) || withinAny(unmade, path) })
	for path, it := range w.state.Before {
		if withinAny(places, path) || holdsAny(path, places) {
			before[path] = it
		}
	}
	w.state.Places, w.state.Before = places, before
	return nil
}

// unmadeWorktrees returns the git folders, among places not yet watched, of worktrees that the
// record found gone or half made. Making them is no step's doing, and putting that back would break them.
func (r record) unmadeWorktrees(places, watched []string) (folders []string) {
	for _, place := range places {
		dir := filepath.Dir(place)
		if filepath.Base(place) == "commondir" && filepath.Base(filepath.Dir(dir)) == "worktrees" && len(r[place].Data) == 0 && !slices.Contains(watched, place) {
			folders = append(folders, dir)
		}
	}
	return folders
}

func (w *Warden) rearmTree(ctx context.Context) (err error) {
	var reach, scopes []string
	for _, m := range w.state.Members {
		reach, scopes = append(reach, m.Reach...), append(scopes, m.Scopes...)
	}
	if w.state.Guarded && w.free == 0 && slices.Equal(globs(reach), w.state.Rules.Protect) && slices.Equal(w.site.mayEdit(scopes), w.state.Rules.MayEdit) {
		return nil
	}
	if w.state.Guarded = false; len(reach) == 0 || w.free > 0 || slices.Contains(scopes, ".") {
		return nil
	}
	w.state.Rules, w.state.Reapply = workspace.Rules{Protect: globs(reach), MayEdit: w.site.mayEdit(scopes)}, ""
	err = w.tree.Guard(ctx)
	w.state.Guarded = err == nil
	return err
}

// globs ties scopes to the top of the workspace.
func globs(scopes []string) []string {
	list := sorted(scopes)
	for i, scope := range list {
		list[i] = "/" + scope
	}
	return list
}

// unreserved reports whether a folder, though in a reserved place, is written in the ordinary way.
func (s Site) unreserved(folder string) bool {
	return files.Within(filepath.Join(s.Dir, ".fleet", "notes"), folder) || folder == s.Home ||
		!files.Within(s.Dir, folder) && strings.HasSuffix(folder, "/skills/.system") // Codex unpacks its own there
}

// mayEdit adds to scopes what fleet itself writes in the workspace: its home, and its redirected output.
func (s Site) mayEdit(scopes []string) []string {
	for _, path := range []string{s.Home, files.Physical("/dev/stdout"), files.Physical("/dev/stderr")} {
		if scope, ok := s.scopeOf(path); ok {
			scopes = append(scopes, scope)
		}
	}
	return globs(scopes)
}

// wentWithAWorktree reports whether a path is gone because another worktree is being removed.
func (s Site) wentWithAWorktree(path string) bool {
	if files.Exists(path) {
		return false
	}
	own := workspace.Find(s.Dir)
	return own.Root != "" && files.Within(filepath.Join(files.Physical(own.CommonDir), "worktrees"), path) &&
		(own.GitDir == own.CommonDir || !files.Within(files.Physical(own.GitDir), path))
}

func sorted(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

func list(names []string) string {
	if len(names) > maxNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNamed], ", "), len(names)-maxNamed)
	}
	return strings.Join(names, ", ")
}
