package cli

import (
	"bufio"
	"cmp"
	"io"
	"os"

	"github.com/fleet/fleet/internal/web"
	"github.com/fleet/fleet/internal/web/replay"
)

// exportPage writes to stdout, unless a file is named or that is no place for a page.
func (a *app) exportPage(run, file string) error {
	archive, err := replay.NewArchive(a.ctx, a.host, run)
	if err != nil {
		return err
	}
	page, err := web.Export(archive)
	if err != nil {
		return err
	}
	if archive.Partial {
		a.notef("the run is too large for one page, so its later steps have no details there")
	}
	if file == "" && !isTerminal(a.stdout) && !a.wantsJSON() {
		_, err = io.WriteString(a.stdout, page)
		return err
	}
	file = cmp.Or(file, "fleet-run-"+archive.Film.Head.Run+".html")
	if err := os.WriteFile(file, []byte(page), 0o600); err != nil {
		return err
	}
	return a.printOne("file", file, file)
}

func (a *app) exportEvents(run string) error {
	reel, err := replay.Open(a.host, run)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(a.stdout)
	err = reel.Events(func(e replay.Event) error { return writeJSON(out, e, "") })
	return cmp.Or(err, out.Flush())
}
