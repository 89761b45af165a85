package main

import (
	"strings"
	"testing"

	"github.com/fleet/fleet/internal/modeltest"
)

// stubbornAgent coordinates by starting a worker at each turn. That writes the same message, and fails.
const stubbornAgent = `prompt=$(cat); call=$(grep -o 'call-[0-9a-f]\{8\}' <<< "$prompt" | head -1)
case $FLEET_ROLE:$prompt in
  coordinator:*'</result>' | coordinator:*ENOUGH) echo "It is so." ;;
  coordinator:*) echo "$call"' spawn_worker {"agent_type": "explorer", "prompt": "Try."}' ;;
  *'</result>') exit 3 ;;
  *) echo "$call"' message_coordinator {"message": "Trying."}' ;;
esac`

func TestWakesWithoutProgressLatch(t *testing.T) {
	t.Parallel()
	w := openTmux(t, 100, nil, map[string]string{"agent.sh": stubbornAgent})
	w.run("sh", "-c", `echo '{"provider":"mine","providers":{"mine":{"type":"command","command":["bash","agent.sh"]}}}' > "$FLEET_HOME/config.json"`)
	w.press("fleet; echo exit $?", "Enter")
	w.awaits("Message the coordinator")
	w.press("Begin.", "Enter")
	w.awaits("STUCK", "3 wakes in a row brought no progress")
	if status := w.run("fleet", "--resume", "-p", "/status"); !strings.Contains(status, "3 wakes in a row") {
		t.Errorf("from another terminal:\n%s", status)
	}
	w.press("ENOUGH", "Enter")
	w.awaits("❯ ENOUGH", "!STUCK")
	w.press("/exit", "Enter")
	w.awaits("to go on: fleet --resume ", "exit 0")
}

func TestWakesStopAtTheBudget(t *testing.T) {
	t.Parallel()
	claude := modeltest.Binary(t, "claude")
	spawn, started, report := modeltest.Call("mcp__fleet__spawn_worker", "agent_type", "explorer", "prompt", "Look."), modeltest.Say("Started."), modeltest.Say("Looked.")
	started.When, report.When = "# This session", "You are the worker"
	model := modeltest.Start(spawn, started, report, modeltest.Say("I was woken."))
	t.Cleanup(model.Close)
	w := openTmux(t, 100, model.Env(t.TempDir()), nil)
	w.run("sh", "-c", `printf '{"provider":"claude","providers":{"claude":{"type":"claude","command":["%s"]}}}' "$0" > "$FLEET_HOME/config.json"`, claude)
	w.press("fleet --budget-tokens 300; echo exit $?", "Enter") // the turn takes 240, and the worker 120
	w.awaits("Message the coordinator")
	w.press("Begin.", "Enter")
	w.awaits("explorer: succeeded", "STUCK", "the budget has been spent since your last prompt", "!I was woken")
	w.press("/exit", "Enter")
	w.awaits("to go on: fleet --resume ", "exit 0")
}
