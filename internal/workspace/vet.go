package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/fleet/fleet/internal/durable"
)

const (
	// vettedFile, in a repository's git folder, holds the digest of each batch whose blobs were found to be as long as
	// their files. That is a fact about the blobs, so it never goes out of date; without it git is asked again.
	vettedFile = "fleet-vetted"
	// manySeeds is how many make that file worth keeping.
	manySeeds = 2000
)

// A batch is seeds that follow one another in one folder, with a digest of their ids and sizes.
type batch struct {
	seeds  []seed
	digest [sha256.Size]byte
}

// vet returns the seeds whose blob may not be the file's own bytes: a filter or an encoding
// applies to it, or it is not as long as the file, as with converted line ends and keywords.
func (s *store) vet(ctx context.Context, seeds []seed) (unfit []*node, err error) {
	if len(seeds) == 0 {
		return nil, nil
	}
	converted, err := s.Repo.git().Items(ctx, "ls-files", "-z", "--", ":(exclude,attr:!filter !working-tree-encoding)*")
	if err != nil {
		return nil, err
	}
	unfit, err = s.missized(ctx, seeds)
	for _, e := range seeds {
		if _, isConverted := slices.BinarySearch(converted, e.path); isConverted {
			unfit = append(unfit, e.node)
		}
	}
	return unfit, err
}

// missized returns the seeds whose blob is missing, or is not as long as their file.
func (s *store) missized(ctx context.Context, seeds []seed) (unfit []*node, err error) {
	file, known := filepath.Join(s.Repo.CommonDir, vettedFile), map[string]bool{}
	if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() {
		digests, _ := os.ReadFile(file)
		for digest := range slices.Chunk(digests, sha256.Size) {
			known[string(digest)] = true
		}
	}
	var (
		sound []byte
		asked []batch
		ids   []string
	)
	for _, b := range batchesOf(seeds) {
		if known[string(b.digest[:])] {
			sound = append(sound, b.digest[:]...)
			continue
		}
		asked = append(asked, b)
		for _, e := range b.seeds {
			ids = append(ids, e.id)
		}
	}
	if len(asked) == 0 {
		return nil, nil
	}
	sizes, err := s.sizes(ctx, ids)
	if err != nil {
		return nil, err
	}
	for _, b := range asked {
		before := len(unfit)
		for i, e := range b.seeds {
			if size, err := strconv.ParseUint(sizes[i], 10, 32); err != nil || uint32(size) != e.size {
				unfit = append(unfit, e.node)
			}
		}
		if sizes = sizes[len(b.seeds):]; len(unfit) == before {
			sound = append(sound, b.digest[:]...)
		}
	}
	if len(ids) >= manySeeds {
		_ = durable.WriteFile(file, sound) // it only saves time
	}
	return unfit, nil
}

func batchesOf(seeds []seed) (batches []batch) {
	var text []byte
	for len(seeds) > 0 {
		folder, _ := path.Split(seeds[0].path)
		n := 0
		for text = text[:0]; n < len(seeds) && seeds[n].path[:len(seeds[n].path)-len(seeds[n].name)] == folder; n++ {
			text = binary.BigEndian.AppendUint32(append(text, seeds[n].id...), seeds[n].size)
		}
		batches, seeds = append(batches, batch{seeds[:n], sha256.Sum256(text)}), seeds[n:]
	}
	return batches
}
