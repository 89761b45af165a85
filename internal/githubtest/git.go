package githubtest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"strings"
)

// gitEnvironment shuts out the settings of whoever runs the tests.
func gitEnvironment() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_AUTHOR_NAME=GitHub", "GIT_AUTHOR_EMAIL=github@example.com", "GIT_COMMITTER_NAME=GitHub", "GIT_COMMITTER_EMAIL=github@example.com",
	}
}

// serveGit speaks git's smart HTTP protocol.
func (s *Server) serveGit(w http.ResponseWriter, r *http.Request) {
	program, err := exec.LookPath("git")
	pack, readErr := io.ReadAll(r.Body)
	if err != nil || readErr != nil {
		refuse(w, http.StatusInternalServerError, fmt.Sprint(err, readErr))
		return
	}
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(pack)), int64(len(pack)), nil // CGI takes no chunks
	before, _ := s.git("", "show-ref")
	backend := cgi.Handler{
		Path: program, Args: []string{"http-backend"}, Root: "/" + Repo + ".git", Dir: s.bare,
		Env: append(gitEnvironment(), "GIT_PROJECT_ROOT="+s.bare, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER="+Self),
	}
	backend.ServeHTTP(w, r)
	if after, _ := s.git("", "show-ref"); after != before {
		s.did("push")
	}
}

func (s *Server) git(stdin string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command("git", append([]string{"--git-dir=" + s.bare}, args...)...)
	cmd.Env, cmd.Stdin, cmd.Stderr = gitEnvironment(), strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

// resolve returns the commit that a name means, or "".
func (s *Server) resolve(name string) string {
	commit, _ := s.git("", "rev-parse", "--verify", "--end-of-options", name+"^{commit}")
	return commit
}

// commit puts a tree on a branch.
func (s *Server) commit(branch, tree, message string, parents ...string) (string, error) {
	commit, err := s.git(message, append([]string{"commit-tree", tree}, parents...)...)
	if err == nil {
		_, err = s.git("", "update-ref", "refs/heads/"+branch, commit)
	}
	return commit, err
}

// writeFile commits one file to a branch.
func (s *Server) writeFile(branch, name, text string) error {
	_, err := s.git(fmt.Sprintf("commit refs/heads/%[1]s\ncommitter GitHub <github@example.com> now\ndata 4\nEdit\nfrom refs/heads/%[1]s^0\nM 100644 inline %s\ndata %d\n%s\n",
		branch, name, len(text), text), "fast-import", "--quiet", "--date-format=now")
	return err
}
