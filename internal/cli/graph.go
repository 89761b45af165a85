package cli

import "github.com/fleet/fleet/internal/diagram"

type graphCmd struct {
	Workflow string `arg:"" help:"A workflow's name, or its file's path."`
	Format   string `enum:"text,mermaid,dot" default:"text" help:"How to draw it: text, mermaid or dot."`
}

type graphJSON struct {
	diagram.Graph
	Diagram string `json:"diagram"`
}

func (c *graphCmd) Run(a *app) error {
	p, err := a.review(a.host.CatalogForReview(), c.Workflow)
	if err != nil {
		return err
	}
	g := diagram.Of(p.Root)
	draw := map[string]func() string{"text": g.Text, "mermaid": g.Mermaid, "dot": g.Dot}[c.Format]
	if a.wantsJSON() {
		return a.printJSON(graphJSON{g, draw()})
	}
	a.printf("%s", draw())
	return nil
}
