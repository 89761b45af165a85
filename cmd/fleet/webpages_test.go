package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/fleet/fleet/internal/modeltest"
)

// hostile is fit for a file's name too, and needs no escape in JSON or YAML's double quotes.
const (
	hostile     = `'><img src=x onerror=window.harmed=1>`
	hostileText = hostile + `</script><script>window.harmed=1</script>`
)

var watched = map[string]string{
	"watched": strings.ReplaceAll(`description: "EVIL"
params: { text: { required: true, description: "EVIL" }, mode: { enum: ["EVIL", b] } }
stages:
  - { name: hold, run: "waitfor go # EVIL" }
  - { name: edit, agents: [coder], prompt: "{{ params.text }}" }
  - name: verify
    gates: [{ run: 'echo "$TEXT $DEPLOY_TOKEN"; [ -e again ] || { touch again; exit 1; }', env: { TEXT: "{{ params.text }}" } }]
    onFailure: edit
  - { name: each, forEach: "[params.text, 'b']", workflow: inner, with: { text: "{{ item }}" } }
  - { name: sure, ask: "{{ params.text }}", choices: ["EVIL", other] }
outputs: { comment: "{{ stages.sure.output?.comment }}" }`, "EVIL", hostileText),
	"inner": `params: { text: {} }
stages: [{ name: say, run: 'echo "$TEXT"', env: { TEXT: "{{ params.text }}" } }]`,
}

func node(stage, status string) string {
	return fmt.Sprintf(".node[data-stage=%s][data-status=%s]", stage, status)
}

func TestDashboardWatchApproveAndReplay(t *testing.T) {
	t.Parallel()
	b := newBrowser(newSite(t, "fleet", watched))
	b.useAgent("command", "sh", "-c", `tee -a "$0"; echo "$DEPLOY_TOKEN" | tee -a "$0"; printf '> Bash rm: allowed\n{"kind":"call","decision":"allowed"}\n'`, hostile)
	b.do(chromedp.Navigate(b.url))
	b.sees("main", "Sign in from your terminal")
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(b.fleet("dashboard")))
	b.sees("main", "There are no runs yet")
	if left := b.eval("location.href + document.cookie"); left != b.url+"/#/" {
		t.Errorf("signing in left %s", left)
	}
	b.press("nav a[href='#/definitions']", kb.Enter)
	b.sees(".tile", hostileText)
	b.unharmed()
	b.press(".tile[title$='watched.workflow.md']", kb.Enter)
	b.sees(".source", hostileText)
	b.unharmed()
	b.press("a[href^='#/start/watched']", kb.Enter)
	b.sees("option", hostileText)
	b.press("[name=text]", hostileText)
	b.unharmed()
	b.press("form button", kb.Enter)

	b.sees(node("hold", "running"), "<img")
	b.sees(node("sure", "pending"), "")
	b.sees(".inspector h2", "holdrunning")
	b.write(filepath.Join(b.dir, "go"), "go")
	b.sees(".wait p", hostileText)
	b.sees(node("verify", "succeeded"), "×2")
	b.sees(".edge.loop", "taken 1 time")
	b.sees(node("each", "succeeded"), "2 items")
	b.inspect()

	b.do(chromedp.Reload())
	b.press(".wait input", hostileText)
	b.press("[data-action=approve]", kb.Enter)
	b.sees("h1 .pill", "succeeded")
	b.sees(".pane", hostileText)
	b.replay()
	b.expect(403, "POST", "/api/runs", "", "Authorization", "Bearer "+b.eval("Object.values({ ...localStorage, ...sessionStorage }).join()"))

	b.do(chromedp.EmulateViewport(375, 700))
	b.waitFor(`[document.documentElement, document.querySelector("main")].every(e => e.scrollWidth <= 375)`)
	b.do(chromedp.EmulateViewport(1440, 960))

	page := filepath.Join(t.TempDir(), "run.html")
	b.fleet("show", "last", "--html", page)
	b.do(chromedp.Navigate("file://" + page))
	b.inspect()
	b.replay()
	if b.eval(`document.querySelectorAll("[data-action]").length + performance.getEntriesByType("resource").length`) != "0" {
		t.Error("the exported page offers an action, or loads something")
	}
}

// inspect looks at each kind of thing that the watched run holds.
func (b *browser) inspect() {
	b.Helper()
	show := func(control, selector, text string) {
		b.Helper()
		b.press(control, kb.Enter)
		b.sees(selector, text)
		b.unharmed()
	}
	b.press(node("edit", "succeeded"), kb.Enter)
	show("[data-key=Conversation]", ".said.prompt", hostileText)
	if b.sees(".said.reply", "> Bash rm: allowed"); b.eval(`document.querySelector(".call")`) != "null" {
		b.Error("an agent forged a tool call")
	}
	show("[data-key=Changes]", ".files", hostile)
	b.sees(".patch .added", hostileText)
	show("[data-key=Log]", ".log", hostileText)
	b.press(node("edit", "succeeded"), kb.ArrowDown)
	show(".chip[data-key=verify]", ".pane .notice", "exited with code 1")
	show("[data-key=Result]", ".pane", hostileText+" [redacted]")
	b.press(node("each", "succeeded"), kb.Enter)
	show(".chip[data-key='each[0]']", ".summary", "inner")
	show(".summary .primary", ".crumbs", "each[0]: inner")
	show(node("say", "succeeded"), ".pane", hostileText)
	show(".crumbs button", node("edit", "succeeded"), "")
}

// replay goes from the first event to the one at which the gate sent the run round its loop, and then to the end.
func (b *browser) replay() {
	b.Helper()
	b.press("[type=range]", kb.Home)
	b.sees(node("hold", "running"), "")
	b.sees(node("sure", "pending"), "")
	for range 20 {
		if b.press("[type=range]", kb.ArrowRight); strings.HasSuffix(b.eval(`document.querySelector("output").textContent`), "startededit@2") {
			break
		}
	}
	b.sees(node("edit", "running"), "×2")
	b.sees(node("verify", "pending"), "")
	b.sees(".row[data-key=verify] [data-status=failed]", "")
	b.press("[type=range]", kb.End)
	b.sees(node("sure", "succeeded"), "")
	b.unharmed()
}

func TestDashboardActsAndShowsSessions(t *testing.T) {
	t.Parallel()
	b := newBrowser(newSite(t, "fleet", map[string]string{
		"asking": "stages: [{ name: die, run: '[ -e died ] || { touch died; kill -9 $PPID; sleep 60; }' }, { name: sure, ask: 'Sure?' }]\noutputs: { report: Try later. }",
	}))
	b.useAgent("command", "sh", "-c", "cat")
	first := b.runOf(b.fleet("run", "asking", "--detach", "--json"))
	b.do(chromedp.Navigate(b.fleet("dashboard", first)))
	b.eval("window.confirm = () => true")
	b.press("[data-action=resume]", kb.Enter)
	b.press(".wait input", "not today")
	b.press("[data-action=reject]", kb.Enter)
	b.sees("h1 .pill", "failed · rejected")
	b.sees(".notices", "Try later.")
	b.contains(b.fleet("show", first, "--json"), "not today")
	b.sees(".inspector h2", "surefailed")
	b.press("[data-action=fork]", kb.Enter)
	b.sees(".title", "forked from "+first+" at sure")
	b.sees(".wait p", "Sure?")
	b.press("[data-action=cancel]", kb.Enter)
	b.sees("h1 .pill", "cancelled")
	b.reaches("last", "asking", "cancelled")

	b.fleet("-p", hostile)
	b.fleet("--resume", "-p", "/ask explorer look around")
	b.press("nav a[href='#/sessions']", kb.Enter)
	b.sees(".runs", hostile)
	b.unharmed()
	b.press(".runs a", kb.Enter)
	b.sees(".runs tr:first-child", "worker explorer")
	b.sees(".runs tr:last-child", "turn the coordinator")
	b.press(".runs tr:last-child a", kb.Enter)
	b.sees(".said.prompt", hostile)
	b.sees(".title", "in session")
	b.unharmed()
}

func TestDashboardShowsToolCalls(t *testing.T) {
	t.Parallel()
	claude := modeltest.Binary(t, "claude")
	model := modeltest.Start(
		modeltest.Call("Bash", "command", `echo "`+hostileText+` $DEPLOY_TOKEN"`),
		modeltest.Call("Write", "file_path", filepath.Join(t.TempDir(), hostile), "content", "x"),
		modeltest.Say(hostileText))
	defer model.Close()
	env := model.Env("")[len(modeltest.BareEnv("")):]
	b := newBrowser(newSite(t, "fleet", map[string]string{"calls": "stages: [{ name: edit, agents: [coder], prompt: Go }]"}, env...))
	b.useAgent("claude", claude)
	b.fleet("run", "calls")
	b.do(chromedp.Navigate(b.fleet("dashboard", "last")))
	b.press(node("edit", "succeeded"), kb.Enter)
	b.sees(".call[data-decision=allowed]", hostileText)
	b.sees(".returned", hostileText+" [redacted]")
	b.sees(".call[data-decision=denied] p", hostile)
	b.sees(".said.reply", hostileText)
	b.sees(".summary", "$0.")
	b.unharmed()
}
