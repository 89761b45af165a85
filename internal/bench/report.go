package bench

import (
	"fmt"
	"runtime"
	"strconv"
	"time"
)

// A report is all that a sitting measured.
type report struct {
	Machine  string    `json:"machine"`
	Date     string    `json:"date"`
	Shrink   int       `json:"shrink"`
	Peers    []peer    `json:"peers"`
	Contests []contest `json:"contests"`
	Goals    []goal    `json:"goals"`
}

func newReport(shrink int) report {
	return report{
		Machine: fmt.Sprintf("%s/%s, %d cores", runtime.GOOS, runtime.GOARCH, runtime.NumCPU()), Date: time.Now().Format(time.DateOnly), Shrink: shrink,
		Peers: []peer{}, Contests: []contest{}, Goals: []goal{},
	}
}

type peer struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// A contest is one work, as done by fleet and then by each peer that can.
type contest struct {
	Work    string   `json:"work"`
	Timings []timing `json:"timings"`
}

// A timing sums up the runs of one command.
type timing struct {
	Program string  `json:"program"`
	Seconds float64 `json:"seconds"` // the median
	Runs    int     `json:"runs"`
	PeakMiB float64 `json:"peakMiB,omitempty"`
	// KeptBytes is what each run added to the program's home.
	KeptBytes int64 `json:"keptBytes,omitempty"`
	// Unfinished says that it was stopped, and would have taken longer.
	Unfinished bool `json:"unfinished,omitempty"`
}

// over returns the share of each of n steps.
func (t timing) over(n int) timing {
	t.Seconds /= float64(n)
	return t
}

func (t timing) String() string {
	text := figure(t.Seconds) + " s"
	if t.Seconds < 1 {
		text = figure(t.Seconds*1000) + " ms"
	}
	if t.Unfinished {
		text = "over " + text
	}
	return fmt.Sprintf("%s (%d)", text, t.Runs)
}

// A goal is a figure that must not be over its limit.
type goal struct {
	Work     string  `json:"work"`
	Limit    float64 `json:"limit"`
	Unit     string  `json:"unit"`
	Measured float64 `json:"measured,omitempty"` // 0 if it was not
	Detail   string  `json:"detail,omitempty"`
	Result   string  `json:"result"`
}

func (g goal) comparing(own, other timing) goal {
	g.Measured, g.Detail = own.Seconds/other.Seconds, fmt.Sprintf("%v against %v", own, other)
	return g
}

func (r *report) add(goals ...goal) {
	for _, g := range goals {
		switch {
		case g.Measured == 0:
			g.Result = "not measured"
		case g.Measured <= g.Limit:
			g.Result = "met"
		default:
			g.Result = "missed"
		}
		r.Goals = append(r.Goals, g)
	}
}

// figure keeps three digits, or all of a larger whole number.
func figure(x float64) string {
	if x >= 100 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}

func bytesText(n int64) string {
	if n < 1<<20 {
		return figure(float64(n)/(1<<10)) + " KiB"
	}
	return figure(float64(n)/(1<<20)) + " MiB"
}
