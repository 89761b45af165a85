// Fleet-temporal is fleet with its runs on Temporal, and with `worker` the process that does their steps.
package main

import (
	"context"
	"os"

	"github.com/fleet/fleet/internal/cli"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/sandbox"
	"github.com/fleet/fleet/internal/temporal"
	"github.com/fleet/fleet/internal/temporal/worker"
)

func main() {
	sandbox.Main()
	if len(os.Args) > 1 && os.Args[1] == "worker" {
		os.Exit(worker.Main(os.Args[2:]))
	}
	os.Exit(cli.MainWith(os.Args[1:], func(ctx context.Context, h *runs.Host) (cli.Service, error) { return temporal.Dial(ctx, h) }))
}
