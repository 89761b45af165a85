package workspace

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// A folder is vetted once for all runs, and again when git's record of it changes.
func TestVettedFoldersHideNoConvertedFile(t *testing.T) {
	p := sample(t)
	p.sh(`mkdir many; cd many; seq 2000 | xargs touch; printf 'a\n' > text; git add .`)
	snapshotAfresh := func() string {
		time.Sleep(tick) // so that the index is newer than the files
		p.sh(`touch .git/index`)
		must(t, os.RemoveAll(p.state))
		return p.snapshot()
	}
	first := snapshotAfresh()
	if known, err := os.ReadFile(filepath.Join(p.root, ".git", vettedFile)); len(known) == 0 {
		t.Fatalf("nothing was kept: %v", err)
	}
	if again := snapshotAfresh(); again != first {
		t.Errorf("the tree is %s, and was %s", again, first)
	}
	p.sh(`printf 'a\r\n' > many/text; git -c core.autocrlf=true add many/text`) // the same blob
	for range 2 {
		if got := p.sh("git cat-file blob " + snapshotAfresh() + ":many/text"); got != "a\r\n" {
			t.Errorf("the snapshot has %q", got)
		}
	}
}
