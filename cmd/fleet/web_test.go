package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fleet/fleet/internal/proc"
)

// planted is in every site's environment under a secret's name, and must never be shown.
const planted = "planted-s3cret-value"

// A site is a fresh home and repository with fleet serve running there.
type site struct {
	testing.TB
	binary, dir, home string
	env               []string
	url, token        string
}

func newSite(t testing.TB, binary string, workflows map[string]string, env ...string) *site {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	s := &site{TB: t, binary: binary, dir: dir, env: append(cleanEnvironment(t, pathWithoutAgents(t)), "DEPLOY_TOKEN="+planted)}
	s.check(err)
	s.env = append(s.env, "AGENTS_FLEET_FORENSIC_VIEWER_SWEEP=0") // or a daemon that is held up for a second is taken for dead
	s.env, s.home = append(s.env, env...), proc.Getenv(s.env, "FLEET_HOME")
	for name, text := range workflows {
		s.write(filepath.Join(s.home, "workflows", name+".workflow.md"), "---\n"+text+"\n---\n")
	}
	s.run("sh", "-c", "git init -qb main && git commit -qm start --allow-empty")
	s.url, _ = s.serve()
	s.token = s.fleet("token")
	t.Cleanup(s.cancelRuns)
	return s
}

func (s *site) check(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

func (s *site) write(path, text string) {
	s.check(cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
}

func (s *site) useAgent(kind string, command ...string) {
	config, err := json.Marshal(map[string]any{"provider": "it", "providers": map[string]any{"it": map[string]any{"type": kind, "command": command}}})
	s.check(err)
	s.write(filepath.Join(s.home, "config.json"), string(config))
}

func (s *site) command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

func (s *site) run(argv ...string) string {
	s.Helper()
	var said bytes.Buffer
	cmd := s.command(argv...)
	cmd.Stderr = &said
	out, err := cmd.Output()
	if err != nil {
		s.Fatalf("%v: %v\n%s", argv, err, &said)
	}
	return strings.TrimSpace(string(out))
}

func (s *site) fleet(words ...string) string {
	s.Helper()
	return s.run(append([]string{s.binary}, words...)...)
}

// serve starts a daemon, and returns its address and what stops it.
func (s *site) serve(flags ...string) (url string, stop func()) {
	cmd := s.command(append([]string{s.binary, "serve"}, flags...)...)
	said, err := cmd.StderrPipe()
	s.check(err)
	s.check(cmd.Start())
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		rest, _ := io.ReadAll(said)
		if _ = cmd.Wait(); s.token != "" && bytes.Contains(rest, []byte(s.token)) {
			s.Errorf("the daemon logged the token:\n%s", rest)
		}
	})
	s.Cleanup(stop)
	var earlier []string
	for lines := bufio.NewScanner(said); lines.Scan(); earlier = append(earlier, lines.Text()) {
		if url = regexp.MustCompile(`http://[^; ]+`).FindString(lines.Text()); url != "" {
			if strings.Contains(url, "ticket") {
				s.Errorf("the daemon logged a link: %s", url)
			}
			return url, stop
		}
	}
	s.Fatal("the daemon gave no address:", earlier)
	return "", nil
}

// cancelRuns leaves no process to write to a home that is being removed.
func (s *site) cancelRuns() {
	var all []struct{ Run, Status string }
	s.check(json.Unmarshal([]byte(s.fleet("runs", "--all", "--json")), &all))
	for _, r := range all {
		if r.Status == "running" {
			_ = s.command(s.binary, "cancel", r.Run).Run() // it may end by itself first
		}
	}
}

// open sends a request with the site's token. Headers are names and values in turn.
func (s *site) open(method, path, body string, headers ...string) *http.Response {
	s.Helper()
	request, err := http.NewRequestWithContext(s.Context(), method, s.url+path, strings.NewReader(body))
	s.check(err)
	request.Header.Set("Authorization", "Bearer "+s.token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	response, err := (&http.Client{Timeout: 2 * time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	s.check(err)
	return response
}

// expect checks a request's status, and that its answer shows no secret.
func (s *site) expect(status int, method, path, body string, headers ...string) string {
	s.Helper()
	response := s.open(method, path, body, headers...)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	s.check(err)
	if response.StatusCode != status || bytes.Contains(answer, []byte(planted)) {
		s.Fatalf("%s %s %v: want %d and no secret, got %d %s", method, path, headers, status, response.StatusCode, answer)
	}
	return string(answer)
}

func (s *site) runOf(answer string) string {
	var started struct{ Run string }
	s.check(json.Unmarshal([]byte(answer), &started))
	return started.Run
}

// until waits for a run's report to hold some text, and returns it.
func (s *site) until(run, text string) (report string) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if report = s.expect(200, "GET", "/api/runs/"+run, ""); strings.Contains(report, text) {
			return report
		}
	}
	s.Fatalf("run %s never showed %s: %s", run, text, report)
	return ""
}

// reaches waits for a run to have a status.
func (s *site) reaches(run, workflow, status string) string {
	s.Helper()
	return s.until(run, `"workflow":"`+workflow+`","status":"`+status+`"`)
}

func (s *site) contains(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%s is not in %s", part, text)
		}
	}
}
