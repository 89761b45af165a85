package stages

import "context"

// Aside makes a change to the workspace that is not held against the steps that are running in it.
func (x *Executor) Aside(ctx context.Context, change func() error) (err error) {
	x.confinement.warden.Aside(ctx, func() { err = change() })
	return err
}
