package git

import (
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

func repository(t *testing.T) Command {
	c := Command{GitDir: t.TempDir(), Inherited: []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}}
	if err := c.Run(t.Context(), "init", "--bare"); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestAHookCannotPointGitElsewhere(t *testing.T) {
	for _, remote := range []bool{false, true} {
		c := repository(t)
		c.Remote, c.Inherited = remote, append(c.Inherited, "GIT_INDEX_FILE=elsewhere")
		if got, err := c.Line(t.Context(), "rev-parse", "--git-path", "index"); err != nil || strings.Contains(got, "elsewhere") {
			t.Errorf("remote %v: the index is %q, %v", remote, got, err)
		}
	}
}

// Git exits as soon as the pipe holds the rest, which a slow disk takes long after.
func TestBlobsWaitsForASlowReader(t *testing.T) {
	c := repository(t)
	c.Input = strings.Repeat("x", 20<<10)
	id, err := c.Line(t.Context(), "hash-object", "-w", "--stdin")
	if err != nil {
		t.Fatal(err)
	}
	total := 0
	_, err = c.Blobs(t.Context(), []string{id, id, id}, func(i int, content io.Reader) error {
		if i == 0 {
			time.Sleep(grace + grace/4)
		}
		data, err := io.ReadAll(content)
		total += len(data)
		return err
	})
	if err != nil || total != 3*len(c.Input) {
		t.Fatalf("read %d bytes: %v", total, err)
	}
}
