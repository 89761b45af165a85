package team

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func trusting(*UntrustedError) bool { return true }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func storeAt(t *testing.T, url string) *Store {
	home := t.TempDir()
	return Open(home, "project", must(parse(fmt.Sprintf("url = %q\nref = 'main'", url))), []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1", "GIT_DIR=elsewhere", "GIT_ASKPASS=/bin/echo",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	})
}

// A remote is a bare repository that is written through git's plumbing.
type remote struct {
	t     *testing.T
	store *Store
	head  []string
}

func newRemote(t *testing.T) (*remote, *Store) {
	r := &remote{t: t, store: storeAt(t, ".")}
	must(r.store.lock(t.Context()))()
	r.git("", "init", "--bare")
	return r, storeAt(t, filepath.Join(r.store.dir, "repository.git"))
}

func (r *remote) git(stdin string, args ...string) string {
	g := r.store.repository()
	g.Input = stdin
	return must(g.Line(r.t.Context(), args...))
}

func (r *remote) treeOf(text string) string {
	return r.git("100644 blob "+r.git(text, "hash-object", "-w", "--stdin")+"\tfile\n", "mktree")
}

func (r *remote) commit(tree string) string {
	commit := r.git("", append([]string{"commit-tree", "-m", "change", tree}, r.head...)...)
	r.git("", "update-ref", "refs/heads/main", commit)
	r.head = []string{"-p", commit}
	return commit
}

func TestReplacedCopiesStayForADay(t *testing.T) {
	r, s := newRemote(t)
	longAgo := time.Now().Add(-2 * keepFor)
	var commits []string
	for _, text := range []string{"one", "two", "three"} {
		commits = append(commits, r.commit(r.treeOf(text)))
		for _, c := range commits {
			_ = os.Chtimes(s.Dir(c), longAgo, longAgo) // the newest has no folder yet
		}
		must(s.Sync(t.Context(), trusting))
	}
	for i, want := range []string{"", "two", "three"} {
		if got, _ := os.ReadFile(filepath.Join(s.Dir(commits[i]), "file")); string(got) != want {
			t.Errorf("copy %d holds %q, want %q", i, got, want)
		}
	}
}

func TestEndlessTreeIsRefused(t *testing.T) {
	r, s := newRemote(t)
	tree := r.treeOf("")
	for range 10 {
		var entries strings.Builder
		for i := range 10 {
			fmt.Fprintf(&entries, "040000 tree %s\t%d\n", tree, i)
		}
		tree = r.git(entries.String(), "mktree")
	}
	r.commit(tree)
	if _, err := s.Sync(t.Context(), trusting); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v, want %v", err, errTooLarge)
	}
}

func TestNothingIsWrittenThroughALink(t *testing.T) {
	r, s := newRemote(t)
	outside := t.TempDir()
	r.commit(r.git("120000 blob "+r.git(outside, "hash-object", "-w", "--stdin")+"\tx\n040000 tree "+r.treeOf("text")+"\tx\n", "mktree"))
	if _, err := s.Sync(t.Context(), trusting); err == nil || len(must(os.ReadDir(outside))) > 0 {
		t.Errorf("the sync gave %v, and left %v outside", err, must(os.ReadDir(outside)))
	}
}

func TestServersThatDoNotServe(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/silent") {
			<-r.Context().Done()
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="team"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()

	_, err := storeAt(t, strings.Replace(server.URL, "//", "//hunter2@", 1)).Sync(t.Context(), trusting)
	if text := fmt.Sprint(err); !strings.Contains(text, "prompts disabled") || strings.Contains(text, "hunter2") {
		t.Errorf("asked for a password: %v", err)
	}
	s := storeAt(t, server.URL+"/silent")
	s.timeout = 300 * time.Millisecond
	if _, err := s.Sync(t.Context(), trusting); !strings.Contains(fmt.Sprint(err), "did not finish in 300ms") {
		t.Errorf("met with silence: %v", err)
	}
}
