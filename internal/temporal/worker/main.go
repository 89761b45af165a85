package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/redact"
	"github.com/fleet/fleet/internal/runs"
)

type command struct {
	Repository []string `placeholder:"URL" sep:"none" help:"A repository to work on, beside those of temporal.repositories. It may be repeated."`
}

// Main is `fleet-temporal worker`, given the words after those. It returns the exit code.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	err := run(ctx, args)
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "fleet-temporal:", redact.New(os.Environ()).String(err.Error()))
	if errors.As(err, new(runs.UsageError)) {
		return 2
	}
	return 1
}

func run(ctx context.Context, args []string) error {
	flags, args, err := config.SplitFlags(args)
	if err != nil {
		return runs.Usage(err)
	}
	var own command
	parser, err := kong.New(&own, kong.Name("fleet-temporal worker"), kong.Description(
		"Do the steps of the runs on a Temporal task queue, until interrupted. It also takes fleet's flags, such as --temporal ADDRESS, --max-workers and --provider."))
	if err != nil {
		return err
	}
	if _, err := parser.Parse(args); err != nil {
		return runs.Usage(err)
	}
	c, ignored, err := config.Load(flags, os.Getenv)
	if err != nil {
		return runs.Usage(err)
	}
	warning, err := c.CheckYolo()
	if err != nil {
		return runs.Usage(err)
	} else if c.Temporal.Address == "off" {
		return runs.Usage(errors.New("a worker needs Temporal, which is off"))
	}
	out := redact.New(os.Environ()).Writer(os.Stderr)
	defer out.Close()
	log := slog.New(slog.NewTextHandler(out, nil))
	if c.JSON {
		log = slog.New(slog.NewJSONHandler(out, nil))
	}
	if err := errors.Join(append(ignored, warning)...); err != nil {
		log.Warn("settings are ignored", "why", err)
	}
	c.Temporal.Repositories = append(c.Temporal.Repositories, own.Repository...)
	return serve(ctx, c, flags, log)
}
