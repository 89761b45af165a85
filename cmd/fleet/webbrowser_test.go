package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
)

// A browser is a headless Chromium with one tab.
type browser struct {
	*site
	tab context.Context
}

func newBrowser(s *site) *browser {
	path, err := exec.LookPath("chromium")
	if err != nil {
		s.Skip("chromium is not on PATH; .ci/tools installs it")
	}
	profile, err := os.MkdirTemp("", "chromium-")
	s.check(err)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.UserDataDir(profile),
		chromedp.Flag("disable-gpu", true), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("force-prefers-reduced-motion", true), chromedp.WindowSize(1440, 960))
	ctx, expire := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, end := chromedp.NewExecAllocator(ctx, options...)
	tab, _ := chromedp.NewContext(ctx)
	s.Cleanup(func() {
		end()
		expire()
		_ = os.RemoveAll(profile) // its helpers may still be writing
	})
	return &browser{s, tab}
}

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.check(chromedp.Do(b.tab, actions...))
}

func (b *browser) eval(script string) string {
	b.Helper()
	result, err := chromedp.Run(b.tab, chromedp.Evaluate[string]("String("+script+")"))
	b.check(err)
	return result
}

func (b *browser) waitFor(condition string) {
	b.Helper()
	for deadline := time.Now().Add(time.Minute); b.eval(condition) != "true"; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("gave up on %s; the page says:\n%s", condition, b.eval("document.body.innerText"))
		}
	}
}

// sees waits for an element that matches a selector and holds some text.
func (b *browser) sees(selector, text string) {
	b.Helper()
	b.waitFor(fmt.Sprintf("[...document.querySelectorAll(%q)].some(e => e.textContent.includes(%q))", selector, text))
}

// press uses a control from the keyboard.
func (b *browser) press(selector, keys string) {
	b.Helper()
	b.waitFor(fmt.Sprintf("(document.querySelector(%q)?.focus(), document.activeElement.matches(%[1]q))", selector))
	b.do(chromedp.KeyEvent(keys))
}

// unharmed checks that no hostile text has become markup or has run, and that no secret is shown.
func (b *browser) unharmed() {
	b.Helper()
	if b.eval(`"harmed" in window || document.querySelector("main img, main script") !== null`) != "false" {
		b.Errorf("hostile text took effect: %s", b.eval("document.body.outerHTML"))
	}
	if strings.Contains(b.eval("document.documentElement.outerHTML"), planted) {
		b.Error("the page holds a secret")
	}
}
