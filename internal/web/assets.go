package web

import (
	"embed"
	"io"
	"io/fs"
	"net/http"
	"strings"
)

//go:embed assets
var assets embed.FS

func asset(name string) string {
	content, _ := assets.ReadFile("assets/" + name) // embedded files can always be read
	return string(content)
}

// script returns a module joined to all that it imports, as a browser takes longer to fetch them than to run them.
// So no two modules may declare one name at their top level, and an import is one line that renames nothing.
func script(entry string) string {
	var all strings.Builder
	added := map[string]bool{}
	var add func(name string)
	add = func(name string) {
		added[name] = true
		for line := range strings.Lines(asset(name)) {
			if !strings.HasPrefix(line, "import ") {
				all.WriteString(line)
			} else if other := strings.Split(line, `"`)[1][len("./"):]; !added[other] {
				add(other)
			}
		}
	}
	add(entry)
	return all.String()
}

// styles returns every style sheet as one.
func styles() (all string) {
	names, _ := fs.Glob(assets, "assets/*.css") // the pattern is well formed
	for _, name := range names {
		all += asset(strings.TrimPrefix(name, "assets/"))
	}
	return all
}

// addAssets serves the dashboard's files, which need no token: they are the same in every copy of fleet.
func addAssets(mux *http.ServeMux) {
	add := func(path, media, content string) {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", media+"; charset=utf-8")
			_, _ = io.WriteString(w, content) // the client has gone
		})
	}
	add("/{$}", "text/html", asset("index.html"))
	add("/assets/all.css", "text/css", styles())
	add("/assets/app.js", "text/javascript", script("app.js"))
	add("/assets/keeper.js", "text/javascript", asset("keeper.js"))
	add("/assets/icon.svg", "image/svg+xml", asset("icon.svg"))
}
