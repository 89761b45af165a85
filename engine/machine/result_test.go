package machine

import (
	"fmt"
	"testing"

	"github.com/fleet/fleet/definitions"
)

func TestDefinitionsKnowTheSameReasons(t *testing.T) {
	own := []Reason{ReasonExit, ReasonGate, ReasonTimeout, ReasonStalled, ReasonInvalidOutput, ReasonRejected, ReasonExhausted, ReasonNoProgress, ReasonConflict, ReasonError}
	if fmt.Sprint(own) != fmt.Sprint(definitions.FailureReasons) {
		t.Errorf("the machine has %v, and definitions have %v", own, definitions.FailureReasons)
	}
}
