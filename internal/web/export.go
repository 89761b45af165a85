package web

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io/fs"
	"path"
	"strings"

	"github.com/fleet/fleet/internal/web/replay"
)

const exportPage = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="%s">
<title>%s</title>
<style>%s</style>
<script type="importmap">%s</script>
<script type="module">%s</script>
<body>
<main></main>
<script type="application/json" id="archive">%s</script>
</body>
</html>
`

// Export returns one page that replays a run with no server, and can reach none.
// It holds the dashboard's own modules, which find one another through an import map.
func Export(archive *replay.Archive) (string, error) {
	data, err := json.Marshal(archive) // which escapes < and >
	if err != nil {
		return "", err
	}
	var style string
	modules := map[string]string{}
	files, _ := fs.ReadDir(assets, "assets") // embedded files can always be read
	for _, file := range files {
		content, _ := fs.ReadFile(assets, "assets/"+file.Name())
		switch path.Ext(file.Name()) {
		case ".css":
			style += string(content)
		case ".js":
			source := strings.ReplaceAll(string(content), ` from "./`, ` from "`)
			modules[file.Name()] = "data:text/javascript;base64," + base64.StdEncoding.EncodeToString([]byte(source))
		}
	}
	imports, _ := json.Marshal(map[string]any{"imports": modules}) // strings always encode
	const start = `import "archive.js";`
	policy := fmt.Sprintf("%s; style-src %s; script-src data: %s %s", lockedDown, cspHash(style), cspHash(string(imports)), cspHash(start))
	title := html.EscapeString(archive.Film.Head.Workflow + " · run " + archive.Film.Head.Run)
	return fmt.Sprintf(exportPage, policy, title, style, imports, start, data), nil
}

func cspHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
