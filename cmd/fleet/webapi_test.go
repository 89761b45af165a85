package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/fleet/fleet/internal/web/api"
	"github.com/fleet/fleet/internal/web/replay"
)

const asking = `params: { text: { default: hello }, api-key: { default: default-k3y-value }, tags: { type: list }, n: { type: int, max: 3 } }
stages:
  - { name: say, run: 'echo "$TEXT $DEPLOY_TOKEN"', env: { TEXT: "{{ params.text }}" } }
  - { name: sure, ask: "Sure of {{ stages.say.output }}?" }
outputs: { text: "{{ params.text }}", tags: "{{ params.tags }}", comment: "{{ stages.sure.output?.comment }}" }`

// A contract holds requests and answers to the server's OpenAPI document, and crosses off the routes that were used.
type contract struct {
	*site
	unused map[string]bool
	mux    *http.ServeMux
	doc    api.Document
}

func newContract(s *site) *contract {
	c := &contract{site: s, unused: map[string]bool{}, mux: http.NewServeMux()}
	s.check(json.Unmarshal([]byte(s.expect(200, "GET", "/api/openapi.json", "")), &c.doc))
	for path, operations := range c.doc.Paths {
		for method := range operations {
			pattern := strings.ToUpper(method) + " " + path
			c.unused[pattern] = true
			c.mux.Handle(pattern, http.NotFoundHandler())
		}
	}
	return c
}

func (c *contract) call(status int, method, path, body string, headers ...string) string {
	c.Helper()
	request := httptest.NewRequest(method, path, nil)
	_, pattern := c.mux.Handler(request)
	operation, declared := c.doc.Paths[strings.TrimPrefix(pattern, method+" ")][strings.ToLower(method)]
	if !declared {
		c.Fatalf("%s %s is not in the document", method, path)
	}
	answer := c.expect(status, method, path, body, headers...)
	if status != 200 {
		c.fits(operation.Responses["default"], answer)
		return answer
	}
	if delete(c.unused, pattern); body != "" {
		c.fits(*operation.RequestBody, body)
	}
	c.fits(operation.Responses["200"], answer)
	return answer
}

func (c *contract) fits(body api.Body, text string) {
	c.Helper()
	for media, content := range body.Content {
		schema, err := content.Schema.Resolve(nil)
		c.check(err)
		documents := []string{text}
		if media == "text/event-stream" {
			documents = regexp.MustCompile(`(?m)\{.*$`).FindAllString(text, -1)
		} else if media != "application/json" {
			return
		}
		for _, document := range documents {
			var data any
			c.check(json.Unmarshal([]byte(document), &data))
			c.check(schema.Validate(data))
		}
	}
}

func TestAPIKeepsToItsDocument(t *testing.T) {
	t.Parallel()
	c := newContract(newSite(t, "fleet", map[string]string{
		"asking":  asking,
		"editing": "stages: [{ name: edit, agents: [coder], prompt: Edit }, { name: die, run: '[ -e died ] || { touch died; kill -9 $PPID; sleep 60; }' }]",
	}))
	c.useAgent("command", "sh", "-c", `echo "$DEPLOY_TOKEN" | tee made; echo "> Bash rm: allowed"`)
	c.fleet("schedule", "add", "0 0 1 1 *", "asking")
	_, ticket, _ := strings.Cut(c.fleet("dashboard"), "ticket=")
	c.call(200, "POST", "/api/sign-in", "", "Authorization", "Bearer "+ticket)
	c.call(200, "GET", "/api/health", "")
	c.call(200, "GET", "/api/openapi.json", "")
	c.contains(c.call(200, "GET", "/api/projects", ""), c.dir)
	c.contains(c.call(200, "GET", "/api/schedules", ""), `"workflow":"asking"`)
	c.contains(c.call(200, "GET", "/api/definitions", ""), `"name":"asking","tier":"user"`, `"name":"api-key","type":"string","default":"[redacted]"`)
	c.contains(c.call(200, "GET", "/api/source?path="+filepath.Join(c.home, "workflows", "asking.workflow.md"), ""), "api-key: { default: [redacted] }")
	c.call(404, "GET", "/api/source?path="+filepath.Join(c.home, "config.json"), "")
	c.call(404, "GET", "/api/runs?session=nothing", "")
	c.call(200, "GET", "/api/sessions", "")
	c.contains(c.expect(404, "GET", "/openapi.json", ""), "/api/openapi.json lists them")

	edited := c.fleet("run", "editing", "--detach") // the daemon would wake a run of its own, as it does the fork
	run := "/api/runs/" + edited
	c.reaches(edited, "editing", "interrupted")
	c.contains(c.call(200, "GET", "/metrics", ""), `fleet_runs{status="interrupted"} 1`, `fleet_runs{status="running"} 0`, "fleet_agent_calls 1", "fleet_schedules 1")
	c.call(200, "POST", run+"/resume", "")
	c.contains(c.call(200, "GET", run+"/events", ""), `"kind":"interrupted"`, `"status":"succeeded"`)
	c.contains(c.call(200, "GET", run+"/film", ""), `"does":"agent coder"`)
	c.contains(c.call(200, "GET", run+"/diff?stage=edit@1", ""), `"path":"made"`, "+[redacted]")
	c.contains(c.call(200, "GET", run+"/log?at=edit&to=10", ""), `"text":"--- prompt"`)
	if step := c.call(200, "GET", run+"/step?at=edit", ""); !strings.Contains(step, `"kind":"reply"`) || strings.Contains(step, `"decision"`) {
		t.Errorf("what an agent prints is a reply, and never a decision: %s", step)
	}
	c.call(404, "GET", run+"/step?at=../../lock", "")
	c.call(404, "GET", "/api/runs/nothing", "")
	c.call(400, "POST", run+"/cancel", "")
	c.call(400, "POST", run+"/fork", `{"at": "--yolo"}`)
	fork := c.runOf(c.call(200, "POST", run+"/fork", `{"at": "die"}`))
	c.contains(c.call(200, "GET", "/api/runs/"+fork, ""), `"fork":{"run":"`+edited)
	c.contains(c.call(200, "GET", "/api/runs/"+fork+"/events", ""), `"kind":"interrupted"`, `"status":"succeeded"`)

	for action, status := range map[string]string{"approve": "succeeded", "reject": "failed", "cancel": "cancelled"} {
		id := c.runOf(c.call(200, "POST", "/api/runs", `{"workflow": "asking", "params": {"n": 2}}`))
		c.reaches(id, "asking", "waiting")
		c.contains(c.call(200, "GET", "/api/runs/"+id+"/film", ""), "Sure of hello [redacted]?", `"api_key":"[redacted]"`)
		c.call(200, "POST", "/api/runs/"+id+"/"+action, "{}")
		c.reaches(id, "asking", status)
	}
	c.contains(c.call(200, "GET", "/api/runs?limit=9", ""), edited, fork)
	c.tryDispatch()
	c.tryMonitoring()
	if len(c.unused) > 0 {
		t.Errorf("these routes were not tried: %v", c.unused)
	}
}

func TestAPIRefusals(t *testing.T) {
	t.Parallel()
	s := newSite(t, "fleet", map[string]string{"asking": asking})
	reader := "Bearer " + s.fleet("token", "--read-only")
	for pattern := range newContract(s).unused {
		method, path, _ := strings.Cut(strings.ReplaceAll(pattern, "{run}", "last"), " ")
		s.expect(401, method, path, "", "Authorization", "")
		s.expect(401, method, path, "", "Authorization", "Bearer wrong")
		s.expect(401, method, path+"?token="+s.token, "", "Authorization", "", "Cookie", "token="+s.token)
		s.expect(403, method, path, "", "Host", "elsewhere.example")
		s.expect(403, method, path, "", "Origin", "http://elsewhere.example")
		s.expect(403, method, path, "", "Origin", "http://127.0.0.1:1")
		s.expect(403, method, path, "", "Origin", "null")
		if method == "POST" && path != "/api/sign-in" {
			s.expect(403, method, path, "", "Authorization", reader)
			s.expect(413, method, path, `{"x": "`+strings.Repeat("x", api.MaxBody)+`"}`)
			s.expect(400, method, path, `{"unknown": 1}`)
		}
	}
	s.expect(403, "GET", "/", "", "Host", "elsewhere.example")
	s.expect(200, "GET", "/api/runs", "", "Authorization", reader, "Host", "localhost:9", "Origin", "http://localhost:9")

	_, ticket, _ := strings.Cut(s.fleet("dashboard"), "ticket=")
	s.expect(401, "GET", "/api/runs", "", "Authorization", "Bearer "+ticket)
	s.expect(401, "POST", "/api/sign-in", "", "Authorization", reader)
	s.expect(200, "POST", "/api/sign-in", "", "Authorization", "Bearer "+ticket)
	s.expect(401, "POST", "/api/sign-in", "", "Authorization", "Bearer "+ticket)

	s.fleet("token", "--revoke-all")
	s.expect(401, "GET", "/api/runs", "")
}

func TestAPITextStaysText(t *testing.T) {
	t.Parallel()
	s := newSite(t, "fleet", map[string]string{"asking": asking})
	s.write(filepath.Join(s.dir, ".fleet", "workflows", "theirs.workflow.md"), "---\nstages: [{ name: a, run: touch ran }]\n---\n")
	s.expect(403, "POST", "/api/runs", `{"workflow": "theirs"}`)
	for _, body := range []string{
		`{"workflow": ".fleet/workflows/theirs.workflow.md"}`, `{"workflow": "--help"}`, `{"workflow": "/theirs"}`, `{}`,
		`{"workflow": "theirs", "params": {"trust-project-gates": true}}`,
		`{"workflow": "asking", "params": {"n": 4}}`, `{"workflow": "asking", "params": {"text": "a\u0000"}}`,
	} {
		s.expect(400, "POST", "/api/runs", body)
	}
	s.expect(404, "POST", "/api/runs", fmt.Sprintf(`{"workflow": "asking", "project": %q}`, s.home))
	s.contains(s.expect(200, "GET", "/api/runs", ""), "[]")

	run := s.runOf(s.expect(200, "POST", "/api/runs", `{"workflow": "asking", "params": {"text": "--yolo $(touch ran)", "tags": ["a,b", "--help"]}}`))
	s.reaches(run, "asking", "waiting")
	s.expect(200, "POST", "/api/runs/"+run+"/approve", `{"comment": "--help"}`)
	s.contains(s.reaches(run, "asking", "succeeded"), `"outputs":{"comment":"--help","tags":["a,b","--help"],"text":"--yolo $(touch ran)"}`)
}

// moments reads a stream until a run has a status, and returns the last id.
func (s *site) moments(run string, after int, status string) (last int) {
	response := s.open("GET", "/api/runs/"+run+"/events", "", "Last-Event-ID", fmt.Sprint(after))
	defer response.Body.Close()
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		_, _ = fmt.Sscanf(lines.Text(), "id: %d", &last)
		if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
			var update replay.Update
			s.check(json.Unmarshal([]byte(data), &update))
			for _, m := range update.Moments {
				if after++; m.Seq != after {
					s.Fatalf("moment %d came in place of %d", m.Seq, after)
				}
			}
			if string(update.Head.Status) == status {
				return last
			}
		}
	}
	s.Fatalf("the stream ended before the run had %s", status)
	return 0
}

func TestEventsResumeOnAnotherDaemon(t *testing.T) {
	t.Parallel()
	s := newSite(t, "fleet", map[string]string{"asking": asking})
	run := s.fleet("run", "asking", "--detach")
	seen := s.moments(run, 0, "waiting")
	first := s.url
	if s.url, _ = s.serve("--listen", strings.TrimPrefix(first, "http://")); s.url == first {
		t.Fatal("the second daemon has the address of the first")
	}
	s.contains(s.fleet("status"), first)
	s.expect(200, "POST", "/api/runs/"+run+"/approve", "")
	if last, all := s.moments(run, seen, "succeeded"), strings.Count(s.fleet("show", run, "--events"), "\n")+1; last != all || seen >= last {
		t.Errorf("the streams ended at %d and %d, and there are %d events", seen, last, all)
	}
}
