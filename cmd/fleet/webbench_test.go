package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// BenchmarkDashboard times a run's page in Chromium, from asking for it until it has been
// drawn. Each time, the server is new and has not read the run, and the browser has no token.
func BenchmarkDashboard(b *testing.B) {
	binary := buildFleet(b)
	var chain strings.Builder
	for i := range 10000 {
		fmt.Fprintf(&chain, "\n  - { name: s%d, run: /bin/true }", i+1)
	}
	for _, c := range []struct {
		name, workflow string
		open           func(*browser)
	}{
		{"10000-stages", "stages:" + chain.String(), func(page *browser) {
			page.sees(node("s1", "succeeded"), "")
			page.sees(".row", "s10000")
		}},
		{"100-MB-log", "stages: [{ name: loud, run: 'seq -f %099g 1000000 >&2; echo the end >&2' }]", func(page *browser) {
			page.press(node("loud", "succeeded"), kb.Enter)
			page.press("[data-key=Log]", kb.Enter)
			page.sees(".log", "the end")
			page.sees(".pager", "of 100.0 MB")
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			page := newBrowser(newSite(b, binary, map[string]string{"large": c.workflow}, "AGENTS_FLEET_SESSION_TELEMETRY_MAX_MB=200"))
			page.fleet("run", "large")
			var times []time.Duration
			for b.Loop() {
				url, stop := page.serve()
				link := strings.Replace(page.fleet("dashboard", "last"), page.url, url, 1)
				page.do(chromedp.Navigate("about:blank"))
				start := time.Now()
				page.do(chromedp.Navigate(link))
				c.open(page)
				page.eval("requestAnimationFrame(() => setTimeout(() => window.drawn = true))")
				page.waitFor("window.drawn")
				times = append(times, time.Since(start))
				stop()
			}
			b.ReportMetric(float64(median(times)), "ns/op")
		})
	}
}
