// Package bench is fleet-bench. It gives fleet and its peers the same work, times
// their whole processes in turn, and holds the figures against fleet's goals.
package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type options struct {
	Install bool          `help:"Install go-task with go and LangGraph with npm, and measure nothing."`
	Rows    []string      `enum:"${rows}" default:"${rows}" help:"The rows to measure: ${enum}."`
	Peers   []string      `enum:"${peers},none" help:"The peers to run: ${enum}. By default, all that are installed."`
	Fleet   string        `type:"existingfile" placeholder:"FILE" help:"The binary to measure. By default, this checkout is built."`
	Dir     string        `type:"path" default:"${cache}" help:"Where the peers are installed and the work is done. Its disk is the one measured."`
	Repeats int           `default:"31" help:"Time each program at most this often."`
	Spend   time.Duration `default:"4s" help:"Stop repeating a program once it has taken this long, or half that if no goal rests on it."`
	Shrink  int           `default:"1" help:"Divide every size by this, for a quick trial."`
	Write   string        `type:"existingfile" placeholder:"FILE" help:"Replace the tables in this page: docs/performance.md."`
	JSON    bool          `help:"Print JSON in place of the tables."`
}

// Validate is called by the parser.
func (o *options) Validate() error {
	switch {
	case o.Repeats < 1 || o.Shrink < 1:
		return errors.New("--repeats and --shrink must be at least 1")
	case o.Write != "":
		_, _, err := splitPage(o.Write)
		return err
	}
	return nil
}

// A bench is one sitting.
type bench struct {
	options
	ctx      context.Context
	progress io.Writer
	scratch  string
	programs []*program // fleet, then the peers that take part
	report   report
}

// Main runs a command line and returns the exit code: 1 if a program did not do
// its work, and 2 for bad usage. A missed goal is a result, and no error.
func Main(args []string, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b, helped := &bench{ctx: ctx, progress: stderr}, false
	cache, _ := os.UserCacheDir() // without one, the working directory serves
	_, err := kong.Must(&b.options,
		kong.Name("fleet-bench"), kong.Description("Measures fleet side by side with other workflow engines."),
		kong.Writers(stdout, stderr), kong.Exit(func(int) { helped = true }),
		kong.Vars{
			"cache": filepath.Join(cache, "fleet-bench"),
			"rows":  names(rows(), func(r row) string { return r.name }),
			"peers": names(peers(), func(p *program) string { return p.name }),
		},
	).Parse(args)
	code := 2
	if helped {
		return 0
	} else if err == nil {
		code, err = 1, b.run(stdout)
	}
	if err != nil {
		fmt.Fprintln(stderr, "fleet-bench:", err)
		return code
	}
	return 0
}

func names[T any](list []T, name func(T) string) string {
	var all []string
	for _, item := range list {
		all = append(all, name(item))
	}
	return strings.Join(all, ",")
}

func (b *bench) run(stdout io.Writer) (err error) {
	if err := os.MkdirAll(b.Dir, 0o700); err != nil {
		return err
	}
	if b.Install {
		return b.install()
	}
	if b.scratch, err = os.MkdirTemp(b.Dir, "work-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if err := b.findPrograms(); err != nil {
		return err
	}
	// A row that fails does not cost the others their figures.
	var failures []error
	for _, r := range rows() {
		if slices.Contains(b.Rows, r.name) && b.ctx.Err() == nil {
			fmt.Fprintln(b.progress, "measuring", r.name)
			if err := r.measure(b); err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", r.name, err))
			}
		}
	}
	if b.JSON {
		err = json.NewEncoder(stdout).Encode(b.report)
	} else {
		_, err = io.WriteString(stdout, b.report.markdown())
	}
	if err := errors.Join(append(failures, err)...); err != nil || b.Write == "" {
		return err
	}
	return rewritePage(b.Write, b.report.markdown())
}

// size is n, or less in a quick trial.
func (b *bench) size(n int) int { return max(n/b.Shrink, min(n, 2)) }
