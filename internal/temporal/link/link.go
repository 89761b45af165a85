// Package link connects a command or a worker to Temporal, and to where runs keep their large values.
package link

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/temporal/flow"
	"github.com/fleet/fleet/internal/temporal/vault"
)

const dialTimeout = 15 * time.Second

// A Link is a client with the settings that go with it.
type Link struct {
	client.Client
	Settings  config.Temporal
	Converter converter.DataConverter

	bucket *vault.Bucket
}

// Params say how to Dial.
type Params struct {
	Settings config.Temporal
	Getenv   func(string) string
	Log      slog.Handler
	// Codec, if set, wraps the one that encrypts.
	Codec func(converter.PayloadCodec) converter.PayloadCodec
}

// Dial connects as Temporal's own variables and temporal.toml say, but to the address in the settings if there is one.
func Dial(ctx context.Context, p Params) (_ *Link, err error) {
	l := &Link{Settings: p.Settings}
	key, err := vault.NewKey(p.Getenv(vault.KeyVariable))
	if err != nil {
		return nil, runs.Usage(err)
	}
	if p.Settings.Bucket != "" {
		if l.bucket, err = vault.OpenBucket(ctx, p.Settings.Bucket); err != nil {
			return nil, runs.Usage(err)
		}
	}
	options, err := envconfig.LoadClientOptions(envconfig.LoadClientOptionsRequest{IncludeRemoteCodec: true})
	if err != nil {
		return nil, runs.Usage(fmt.Errorf("the settings of Temporal's client: %w", err))
	}
	codec := converter.PayloadCodec(key)
	if p.Codec != nil {
		codec = p.Codec(codec)
	}
	l.Converter = converter.NewCodecDataConverter(cmp.Or(options.DataConverter, converter.GetDefaultDataConverter()), codec)
	l.Settings.Address = cmp.Or(p.Settings.Address, options.HostPort, client.DefaultHostPort)
	options.HostPort, options.DataConverter, options.Logger = l.Settings.Address, l.Converter, log.NewStructuredLogger(slog.New(p.Log))
	options.FailureConverter = temporal.NewDefaultFailureConverter(temporal.DefaultFailureConverterOptions{
		DataConverter: l.Converter, EncodeCommonAttributes: p.Getenv(vault.KeyVariable) != "",
	})
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	if l.Client, err = client.DialContext(ctx, options); err != nil {
		return nil, fmt.Errorf("cannot reach Temporal at %s: %w", options.HostPort, err)
	}
	return l, nil
}

// Spec reads a run's spec from the first event of its workflow's latest execution.
func (l *Link) Spec(ctx context.Context, run string) (flow.Spec, error) {
	history := l.GetWorkflowHistory(ctx, run, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	if !history.HasNext() {
		return flow.Spec{}, fmt.Errorf("run %s has no history", run)
	}
	first, err := history.Next()
	if err != nil {
		return flow.Spec{}, err
	}
	var in flow.Input
	if err := l.Converter.FromPayloads(first.GetWorkflowExecutionStartedEventAttributes().GetInput(), &in); err != nil {
		return in.Spec, fmt.Errorf("cannot read run %s: %w", run, err)
	}
	return in.Spec, nil
}
