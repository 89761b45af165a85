package codex

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/provider"
)

// readingTools are run by fleet. The CLI reads only through its shell, which some profiles lack.
const readingTools = `[
{"type":"function","name":"read_file","description":"Shows a text file with line numbers.",
 "inputSchema":{"type":"object","required":["path"],"properties":{"path":{"type":"string"},"line":{"type":"integer","description":"The first line to show."}}}},
{"type":"function","name":"list_files","description":"Lists the files under a folder, by default the workspace.",
 "inputSchema":{"type":"object","properties":{"path":{"type":"string"},"pattern":{"type":"string","description":"An RE2 expression that their paths must match."}}}},
{"type":"function","name":"search_files","description":"Finds lines in a file or under a folder, by default the workspace.",
 "inputSchema":{"type":"object","required":["pattern"],"properties":{"path":{"type":"string"},"pattern":{"type":"string","description":"An RE2 expression."}}}}
]`

const (
	maxResult = 32 << 10 // of one call
	maxLine   = 16 << 20
)

var errFull = errors.New("there is more: ask for a later line, or for less")

// A query is one call of a reading tool.
type query struct {
	Path, Pattern string
	Line          int

	result strings.Builder
}

func (t *turn) read(e event) object {
	var q query
	kind := permission.Unknown
	if json.Unmarshal(e.Arguments, &q) == nil && (e.Tool == "read_file" || e.Tool == "list_files" || e.Tool == "search_files") {
		kind = permission.Read
	}
	err := t.req.Decide(kind, q.Path)
	t.report.Decided(e.Tool, string(e.Arguments), err)
	if err == nil {
		err = q.run(t.ctx, e.Tool, t.req.Dir)
		t.report.Returned(q.result.String())
	}
	if err != nil {
		q.result.WriteString(err.Error())
	}
	text := cmp.Or(q.result.String(), "(nothing)")
	return object{"success": err == nil || errors.Is(err, errFull), "contentItems": []object{{"type": "inputText", "text": text}}}
}

// run follows no link below the path that was decided on, and opens only regular files.
func (q *query) run(ctx context.Context, tool, workspace string) error {
	pattern, err := regexp.Compile(q.Pattern)
	if err != nil {
		return err
	}
	root := q.Path
	if !filepath.IsAbs(root) {
		root = workspace + string(filepath.Separator) + root
	}
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return err
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		name := filepath.Join(q.Path, strings.TrimPrefix(path[len(root):], string(filepath.Separator)))
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			return q.add("%v", err)
		case tool == "read_file" && !entry.Type().IsRegular():
			return fmt.Errorf("%s is not a file", q.Path)
		case entry.IsDir() && entry.Name() == ".git" && path != root:
			return fs.SkipDir
		case !entry.Type().IsRegular():
			return nil
		case tool == "read_file":
			return q.addLines(path, "", pattern)
		case tool == "search_files":
			return q.addLines(path, name+":", pattern)
		case pattern.MatchString(name):
			return q.add("%s", name)
		}
		return nil
	})
}

func (q *query) addLines(path, prefix string, pattern *regexp.Regexp) error {
	file, err := os.Open(path)
	if err != nil {
		return q.add("%v", err)
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxLine)
	for n := 1; lines.Scan(); n++ {
		if n >= q.Line && pattern.Match(lines.Bytes()) {
			if err := q.add("%s%d: %s", prefix, n, provider.Clip(lines.Text())); err != nil {
				return err
			}
		}
	}
	if err := lines.Err(); err != nil {
		return q.add("%s %v", prefix, err)
	}
	return nil
}

func (q *query) add(format string, args ...any) error {
	if q.result.Len() > maxResult {
		return errFull
	}
	fmt.Fprintf(&q.result, format+"\n", args...)
	return nil
}
