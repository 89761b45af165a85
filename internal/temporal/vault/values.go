package vault

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"
	_ "gocloud.dev/blob/fileblob" // file://
	_ "gocloud.dev/blob/s3blob"   // s3://
)

// A Shelf holds content by name, where every worker can reach it.
type Shelf interface {
	Put(ctx context.Context, name string, content []byte) error
	Get(ctx context.Context, name string) ([]byte, error)
}

// Values is a value.Blobs that keeps each on a Shelf, compressed and under a Key.
type Values struct {
	Key
	shelf   Shelf
	ctx     context.Context
	shelved sync.Map
}

// NewValues returns the values of a shelf. They can be reached until ctx ends.
func NewValues(ctx context.Context, key Key, shelf Shelf) *Values {
	return &Values{Key: key, shelf: shelf, ctx: ctx}
}

// Put implements value.Blobs.
func (v *Values) Put(content []byte) (string, error) {
	name := v.Name(content)
	if _, there := v.shelved.Load(name); there {
		return name, nil
	}
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid, and a buffer takes all
	_, _ = packer.Write(content)
	_ = packer.Close()
	if err := v.shelf.Put(v.ctx, name, v.Seal(packed.Bytes())); err != nil {
		return "", fmt.Errorf("cannot store a large value: %w", err)
	}
	v.shelved.Store(name, true)
	return name, nil
}

// Get implements value.Blobs.
func (v *Values) Get(name string) (content []byte, err error) {
	var unpacker io.Reader
	if content, err = v.shelf.Get(v.ctx, name); err == nil {
		content, err = v.Open(content)
	}
	if err == nil {
		unpacker, err = gzip.NewReader(bytes.NewReader(content))
	}
	if err == nil {
		content, err = io.ReadAll(unpacker)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the stored value %s: %w", name, err)
	} else if v.Name(content) != name {
		return nil, fmt.Errorf("the stored value %s is damaged", name)
	}
	v.shelved.Store(name, true)
	return content, nil
}

// A Bucket holds shelves as folders.
type Bucket struct{ bucket *blob.Bucket }

// OpenBucket opens an s3:// or file:// address.
func OpenBucket(ctx context.Context, address string) (*Bucket, error) {
	bucket, err := blob.OpenBucket(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("temporal.bucket must be an s3:// or file:// address that can be opened: %w", err)
	}
	return &Bucket{bucket}, nil
}

// Shelf returns the shelf of a name.
func (b *Bucket) Shelf(name string) Shelf { return folder{b.bucket, name + "/"} }

// Clear removes the shelf of a name.
func (b *Bucket) Clear(ctx context.Context, name string) error {
	for objects := b.bucket.List(&blob.ListOptions{Prefix: name + "/"}); ; {
		object, err := objects.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = b.bucket.Delete(ctx, object.Key)
		}
		if err != nil {
			return err
		}
	}
}

type folder struct {
	bucket *blob.Bucket
	prefix string
}

func (f folder) Put(ctx context.Context, name string, content []byte) error {
	return f.bucket.WriteAll(ctx, f.prefix+name, content, &blob.WriterOptions{ContentType: "application/octet-stream"})
}

func (f folder) Get(ctx context.Context, name string) ([]byte, error) {
	var content bytes.Buffer
	err := f.bucket.Download(ctx, f.prefix+name, &content, &blob.ReaderOptions{BeforeRead: quietly})
	return content.Bytes(), err
}

// quietly keeps S3's client from logging each reply that has no checksum. A value is checked against its name.
func quietly(as func(any) bool) error {
	var options *[]func(*s3.Options)
	if as(&options) {
		*options = append(*options, func(o *s3.Options) { o.DisableLogOutputChecksumValidationSkipped = true })
	}
	return nil
}
