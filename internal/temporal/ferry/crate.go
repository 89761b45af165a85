package ferry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/temporal/vault"
)

// maxPiece keeps each file of a crate under what hosts take; GitHub warns at 50 MiB, and refuses 100.
const maxPiece = 32 << 20

// crate makes a commit whose files are the pieces of some encrypted content. Hosts may refuse a ref to anything else.
// Crates are all that is ever pushed, so their parents are crates too, or commits that the remote has already.
func (r Repo) crate(ctx context.Context, message string, content []byte, parents ...string) (string, error) {
	var entries []string
	for piece := range slices.Chunk(content, maxPiece) {
		writer := r.Git().Setting("core.looseCompression=0")
		writer.Input = string(piece)
		id, err := writer.Line(ctx, "hash-object", "-w", "--no-filters", "--stdin")
		if err != nil {
			return "", err
		}
		entries = append(entries, fmt.Sprintf("100644 blob %s\t%04d", id, len(entries)))
	}
	tree, err := r.Git().ReadingLines(entries).Line(ctx, "mktree")
	if err != nil {
		return "", err
	}
	return r.commit(ctx, message, tree, parents)
}

func (r Repo) commit(ctx context.Context, message, tree string, parents []string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", message, tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return r.Git().Line(ctx, args...)
}

// content returns what a crate that is here was made of.
func (r Repo) content(ctx context.Context, crate string) (content []byte, err error) {
	pieces, err := r.Git().Items(ctx, "ls-tree", "-z", "--full-tree", "--object-only", crate)
	if err == nil {
		_, err = r.Git().Blobs(ctx, pieces, func(_ int, piece io.Reader) error {
			more, err := io.ReadAll(piece)
			content = append(content, more...)
			return err
		})
	}
	return content, err
}

func (r Repo) key() (vault.Key, error) {
	if r.Secret == "" { // its key would leave data as it is
		return vault.Key{}, errors.New("the run has no secret to encrypt its files with")
	}
	return vault.NewKey(r.Secret)
}

// label is the message of the crates of snapshots, which tells them from the repository's own commits.
func (r Repo) label() string { return "Hold the encrypted files of run " + r.Shelf }

// pack makes a crate of the objects that a commit has, less those of the earlier snapshots that have crates.
// Those become its parents, so git itself brings along all that it takes to open it.
func (r Repo) pack(ctx context.Context, commit string, earlier []Snapshot) (string, error) {
	key, err := r.key()
	if err != nil {
		return "", err
	}
	revisions, parents := []string{commit}, []string(nil)
	for _, e := range earlier {
		if e.Crate != "" {
			revisions, parents = append(revisions, "^"+e.Commit), append(parents, e.Crate)
		}
	}
	objects, err := r.Git().ReadingLines(revisions).Output(ctx, "pack-objects", "--quiet", "--revs", "--thin", "--stdout")
	if err != nil {
		return "", err
	}
	return r.crate(ctx, r.label(), key.Seal([]byte(objects)), parents...)
}

// unpack opens a snapshot's crate, after those that it builds on, unless they have been opened here.
func (r Repo) unpack(ctx context.Context, s Snapshot) error {
	key, err := r.key()
	if err != nil {
		return err
	}
	crates, err := r.Git().Output(ctx, "rev-list", "--topo-order", "--reverse", "--fixed-strings", "--grep="+r.label(), s.Crate, "--not", "--glob="+r.ref("snapshots", "*"), "--")
	if err != nil {
		return err
	}
	for crate := range strings.FieldsSeq(crates) {
		objects, err := r.content(ctx, crate)
		if err == nil {
			objects, err = key.Open(objects)
		}
		if errors.Is(err, vault.ErrKey) {
			return fmt.Errorf("the commit %s does not hold files of this run", crate)
		} else if err != nil {
			return err
		}
		unpacker := r.Git()
		unpacker.Input = string(objects)
		if err := unpacker.Run(ctx, "unpack-objects", "-q"); err != nil {
			return err
		}
	}
	// The first ref keeps the objects from git gc, and the second says that they are here.
	return r.Git().ReadingLines([]string{"update " + r.ref("opened", s.Crate) + " " + s.Commit, "update " + r.refOf(s) + " " + s.Crate}).Run(ctx, "update-ref", "--stdin")
}
