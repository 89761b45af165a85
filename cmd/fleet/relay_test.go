package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A relay is a run of testdata/endurance's workflow of that name. It is judged
// by what its steps wrote, and never by the journal.
//
// Each try of a step notes a token of its own, and the tokens that it was given.
// An approval is noted in the same way, with the token as its comment.
type relay struct {
	*victim
	answers  int
	approved map[string]bool // by a command that was not killed
}

func newRelay(v *victim) *relay {
	return &relay{victim: v.with("endurance/home"), approved: map[string]bool{}}
}

// handovers are the steps of a relay, each with those whose tokens it is given.
func handovers() map[string]string {
	steps := map[string]string{"first": "", "top": "first", "top@2": "bottom", "sign": "", "last": "bottom@2 sign side[0] side[1] side[2]"}
	for pass, visit := range []string{"", "@2"} {
		var hands []string
		for item := range 3 {
			leg := fmt.Sprintf("each%s[%d]/", visit, item)
			steps[fmt.Sprintf("side[%d]", item)], steps[leg+"take"], steps[leg+"hand"] = "first", "top"+visit, leg+"take"
			if hands = append(hands, leg+"hand"); item == pass {
				steps[leg+"leave"], steps[leg+"hand"] = "", leg+"take "+leg+"leave"
			}
		}
		steps["bottom"+visit] = strings.Join(hands, " ")
	}
	return steps
}

// finish starts, resumes and approves the run until it has succeeded, and judges it.
// Disturb is given each process, and may kill it or make it fail.
func (r *relay) finish(disturb func(*process)) {
	args, stops, begun := []string{"run", "relay", "--json"}, 0, false
	for {
		p := r.start(args...)
		disturb(p)
		if p.wait().code == 0 || p.code == 8 {
			if begun = true; args[0] == "approve" {
				r.approved[args[3]] = true
			}
		}
		switch p.code {
		case 0:
			r.judge(fmt.Sprint(p.report().Outputs["token"]), stops)
			return
		case 8:
			args = r.approval(p.report().Waiting[0].Stage)
		default:
			if p.code != killed && p.stdout != "" || p.code > 1 {
				p.expect(killed) // it is not an error of fleet's own
			}
			if args, stops = []string{"resume", "last", "--json"}, stops+1; !begun {
				args = r.lastOr("relay")
				begun = args[0] == "resume"
			}
		}
	}
}

func (r *relay) approval(stage string) (args []string) {
	if r.approved[stage] {
		r.Fatalf("the approval of %s was lost", stage)
	}
	r.answers++
	token := fmt.Sprintf("<%s=%d>", stage, r.answers)
	trace, err := os.OpenFile(filepath.Join(r.records, "trace"), os.O_WRONLY|os.O_APPEND, 0)
	r.check(err)
	defer trace.Close()
	fmt.Fprintln(trace, token)
	return []string{"approve", "last", "--stage", stage, "--comment", token, "--json"}
}

var tokenPattern = regexp.MustCompile(`<([^=]+)=[^>]+>`)

// judge sees that every step ran with the right tokens. One that ran again after its token
// was handed on has been repeated, and a token that is not its step's last was lost or stale.
func (r *relay) judge(result string, stops int) {
	trace, want := r.recorded("trace"), handovers()
	fail := func(format string, args ...any) {
		r.Fatalf("%s; the trace is:\n%s", fmt.Sprintf(format, args...), strings.Join(trace, "\n"))
	}
	latest, handedOn, tries := map[string]string{}, map[string]bool{}, map[string]int{}
	for _, line := range trace {
		tokens := tokenPattern.FindAllStringSubmatch(line, -1)
		step := tokens[0][1]
		if tries[step]++; handedOn[step] || tries[step] > stops+1 {
			fail("%s was repeated", step)
		}
		var givers []string
		for _, given := range tokens[1:] {
			if givers, handedOn[given[1]] = append(givers, given[1]), true; latest[given[1]] != given[0] {
				fail("%s was given %s, which is stale", step, given[0])
			}
		}
		if expected, known := want[step]; !known || !slices.Equal(givers, strings.Fields(expected)) {
			fail("%s was given the tokens of %q", step, givers)
		}
		latest[step] = tokens[0][0]
	}
	if len(latest) != len(want) || result != latest["last"] {
		fail("%d of %d steps ran, with the result %s", len(latest), len(want), result)
	}
}
