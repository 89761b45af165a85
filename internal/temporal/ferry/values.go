package ferry

import (
	"context"
)

// Put stores content on the remote. It is the one file of a commit, since hosts may refuse a ref to anything else.
func (r Repo) Put(ctx context.Context, name string, content []byte) error {
	if err := r.ready(ctx); err != nil {
		return err
	}
	writer := r.Git()
	writer.Input = string(content)
	id, err := writer.Line(ctx, "hash-object", "-w", "--no-filters", "--stdin")
	if err == nil {
		id, err = r.Git().ReadingLines([]string{"100644 blob " + id + "\tvalue"}).Line(ctx, "mktree")
	}
	if err == nil {
		id, err = r.Git().Line(ctx, "commit-tree", "--no-gpg-sign", "-m", "Hold a value of a run", id)
	}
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
	content, err := r.Git().Output(ctx, "cat-file", "blob", ref+":value")
	if err != nil {
		if err = r.fetch(ctx, ref+":"+ref); err == nil {
			content, err = r.Git().Output(ctx, "cat-file", "blob", ref+":value")
		}
	}
	return []byte(content), err
}
