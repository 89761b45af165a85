package progress

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fleet/fleet/engine/machine"
)

type color string

const (
	plain  color = ""
	dim    color = "\x1b[2m"
	red    color = "\x1b[31m"
	green  color = "\x1b[32m"
	yellow color = "\x1b[33m"

	reset     = "\x1b[0m"
	clearLine = "\r\x1b[K"
)

func (d *Display) paint(c color, text string) string {
	if !d.Color || c == plain {
		return text
	}
	return string(c) + text + reset
}

func (d *Display) write(line string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	_, _ = io.WriteString(d.Out, d.eraseFooter()+line+"\n")
}

func (d *Display) eraseFooter() string {
	if !d.footer {
		return ""
	}
	d.footer = false
	return clearLine
}

func (d *Display) animate() {
	ticker := time.NewTicker(200 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-d.stop:
			return
		case <-ticker.C:
			d.drawFooter()
		}
	}
}

func (d *Display) drawFooter() {
	d.mu.Lock()
	defer d.mu.Unlock()
	longest := slices.SortedFunc(maps.Keys(d.running), func(a, b machine.Address) int {
		return cmp.Or(d.running[a].Compare(d.running[b]), strings.Compare(a.String(), b.String()))
	})
	if len(longest) == 0 {
		return
	}
	var parts []string
	for _, at := range longest[:min(len(longest), 3)] {
		parts = append(parts, fmt.Sprintf("%s %v", label(at), max(time.Since(d.running[at]), 0).Round(time.Second)))
	}
	if more := len(longest) - len(parts); more > 0 {
		parts = append(parts, fmt.Sprint(more, " more"))
	}
	if d.spent.AgentCalls > 0 {
		parts = append(parts, Cost(d.spent))
	}
	text := fmt.Sprintf("%.*s", max(d.Width()-1, 1), "running   "+strings.Join(parts, " | "))
	_, _ = io.WriteString(d.Out, clearLine+d.paint(yellow, text))
	d.footer = true
}

// Close ends the display, leaving only its lines on the screen.
func (d *Display) Close() {
	close(d.stop)
	d.mu.Lock()
	defer d.mu.Unlock()
	clear(d.running)
	if erase := d.eraseFooter(); erase != "" {
		_, _ = io.WriteString(d.Out, erase)
	}
}
