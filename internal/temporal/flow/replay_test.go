package flow_test

import (
	"errors"
	"log/slog"
	"os"
	"strings"
	"testing"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"

	"github.com/fleet/fleet/internal/temporal/flow"
)

// TestRecordedHistoryReplays fails when a change would break the runs that are in flight.
func TestRecordedHistoryReplays(t *testing.T) {
	recorded, err := os.ReadFile("../../../testdata/temporal/history.json")
	if err != nil {
		t.Fatal(err)
	}
	replay := func(text string) error {
		history, err := client.HistoryFromJSON(strings.NewReader(text), client.HistoryJSONOptions{})
		if err != nil {
			t.Fatal(err)
		}
		replayer := worker.NewWorkflowReplayer()
		flow.Workflows{Values: func(flow.Spec) (flow.Values, error) { return nil, errors.New("the run has no large value") }}.Register(replayer)
		return replayer.ReplayWorkflowHistory(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), history)
	}
	for range 20 { // maps give their keys in another order each time
		if err := replay(string(recorded)); err != nil {
			t.Fatal(err)
		}
	}
	if err := replay(strings.Replace(string(recorded), `"name":"merge"`, `"name":"step"`, 1)); err == nil {
		t.Error("a history that the workflow did not make replays too")
	}
}
