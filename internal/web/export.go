package web

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"

	"github.com/fleet/fleet/internal/web/replay"
)

const exportPage = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="%s">
<title>%s</title>
<style>%s</style>
<script type="module">%s</script>
<body>
<main></main>
<script type="application/json" id="archive">%s</script>
</body>
</html>
`

// Export returns one page that replays a run with no server, and can reach none.
func Export(archive *replay.Archive) (string, error) {
	data, err := json.Marshal(archive) // which escapes < and >
	if err != nil {
		return "", err
	}
	style, code := styles(), script("archive.js")
	policy := fmt.Sprintf("%s; style-src %s; script-src %s", lockedDown, cspHash(style), cspHash(code))
	title := html.EscapeString(archive.Film.Head.Workflow + " · run " + archive.Film.Head.Run)
	return fmt.Sprintf(exportPage, policy, title, style, code, data), nil
}

func cspHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
