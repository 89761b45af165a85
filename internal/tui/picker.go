package tui

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/fleet/fleet/internal/coordinator"
)

// Pick has the person choose one of some sessions. It returns its id, or "" if they choose none.
func Pick(ctx context.Context, in, out *os.File, sessions []coordinator.Info) (string, error) {
	p := &picker{all: sessions, found: sessions, filter: newInput()}
	p.filter.Placeholder, p.filter.MaxHeight = "Type to search", 1
	err := run(ctx, in, out, p)
	return p.picked, err
}

type picker struct {
	all, found    []coordinator.Info
	filter        input
	at            int
	picked        string
	width, height int
}

func (*picker) Init() tea.Cmd { return nil }

func (p *picker) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		p.width, p.height = msg.Width, msg.Height
		p.filter.SetWidth(p.width - 4)
	case tea.PasteMsg:
		p.search(tea.PasteMsg{Content: oneLine(msg.Content)})
	case tea.KeyPressMsg:
		switch key := msg.String(); {
		case key == "esc", key == "ctrl+c", key == "ctrl+d":
			return p, tea.Quit
		case key != "enter" && key != "up" && key != "down":
			p.search(msg)
		case len(p.found) == 0:
		case key == "enter":
			p.picked = p.found[p.at].ID
			return p, tea.Quit
		default:
			p.at = step(p.at, direction(key), len(p.found))
		}
	}
	return p, nil
}

func (p *picker) search(edit tea.Msg) {
	p.filter.edit(edit)
	wanted := strings.ToLower(oneLine(p.filter.Value()))
	p.at, p.found = 0, slices.DeleteFunc(slices.Clone(p.all), func(s coordinator.Info) bool {
		return !strings.Contains(strings.ToLower(dotted(s.ID, s.Name, s.Opening, s.Workspace)), wanted)
	})
}

func (p *picker) View() tea.View {
	rows := boxed(faint, bold.on("Resume a session"), []string{p.filter.View()}, p.width)
	rows = append(rows, pointed(len(p.found), p.at, max(p.height-5, 1), func(i int, name ink) string {
		s := p.found[i]
		about := oneLine(s.Opening)
		if s.Live {
			about = yellow.on("open elsewhere ") + about
		}
		return spread(name.on(fit(oneLine(cmp.Or(s.Name, s.ID)), 18))+"  "+faint.on(s.Updated.Local().Format("Jan _2 15:04"))+"  "+about,
			faint.on(clip(oneLine(s.Workspace), p.width/4)), p.width-2)
	})...)
	if len(p.found) == 0 {
		rows = append(rows, "  No session matches.")
	}
	rows = append(rows, "", faint.on("  ↑↓ choose · Enter resumes · Esc leaves"))
	view := tea.View{AltScreen: true, Content: strings.Join(rows, "\n"), Cursor: p.filter.Cursor()}
	view.Cursor.X, view.Cursor.Y = view.Cursor.X+2, 1
	return view
}
