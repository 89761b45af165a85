package ferry

import (
	"context"
)

// Put stores content on the remote. The caller has encrypted it.
func (r Repo) Put(ctx context.Context, name string, content []byte) error {
	if err := r.ready(ctx); err != nil {
		return err
	}
	id, err := r.crate(ctx, "Hold a value of a run", content)
	if err == nil {
		err = r.push(ctx, "+"+id+":"+r.ref("values", name))
	}
	if err == nil {
		_ = r.Git().Run(ctx, "update-ref", r.ref("values", name), id) // it only saves a fetch
	}
	return err
}

// Get returns what Put stored, on any computer.
func (r Repo) Get(ctx context.Context, name string) ([]byte, error) {
	ref := r.ref("values", name)
	content, err := r.content(ctx, ref)
	if err != nil {
		if err = r.fetch(ctx, ref+":"+ref); err == nil {
			content, err = r.content(ctx, ref)
		}
	}
	return content, err
}
