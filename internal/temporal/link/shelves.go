package link

import (
	"context"
	"errors"
	"fmt"

	"github.com/fleet/fleet/internal/temporal/ferry"
	"github.com/fleet/fleet/internal/temporal/flow"
	"github.com/fleet/fleet/internal/temporal/vault"
)

// Values returns a run's large values. Cache is the repository to keep them in, if they go by the remote.
func (l *Link) Values(ctx context.Context, spec flow.Spec, cache ferry.Repo) (*vault.Values, error) {
	// A bucket is never taken from the run, since it would be sent this computer's credentials.
	if spec.Bucket != "" && spec.Bucket != l.Settings.Bucket {
		return nil, fmt.Errorf("the run keeps its values in %s, but temporal.bucket is %q here", spec.Bucket, l.Settings.Bucket)
	}
	named := func(name string) vault.Shelf {
		if cache.Shelf = name; spec.Bucket == "" {
			return cache
		}
		return l.bucket.Shelf(name)
	}
	shelf := named(spec.Run)
	if spec.Shelf != spec.Run {
		shelf = heir{shelf, named(spec.Shelf)}
	}
	key, err := vault.NewKey(spec.Secret)
	return vault.NewValues(ctx, key, shelf), err
}

// An heir is the shelf of a scheduled run, which also reads that of its schedule.
type heir struct {
	vault.Shelf
	schedule vault.Shelf
}

func (h heir) Get(ctx context.Context, name string) ([]byte, error) {
	content, err := h.Shelf.Get(ctx, name)
	if err == nil {
		return content, nil
	} else if content, missing := h.schedule.Get(ctx, name); missing == nil {
		return content, nil
	}
	return nil, err
}

// Clear removes what a run has on its remote and in its bucket. Values must have accepted the run.
func (l *Link) Clear(ctx context.Context, spec flow.Spec, repo ferry.Repo) error {
	err := repo.Clear(ctx)
	if spec.Bucket != "" {
		err = errors.Join(err, l.bucket.Clear(ctx, spec.Run))
	}
	return err
}
