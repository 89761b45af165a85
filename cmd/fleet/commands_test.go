package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	_ "github.com/robfig/cron/v3" // keeps the library that a script copies in the module cache
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/fleet/fleet/engine/expression"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/modeltest"
)

type scriptCommand = func(ts *testscript.TestScript, neg bool, args []string)

var scriptCommands = map[string]scriptCommand{
	"exits":      positive(2, exits),
	"json":       positive(2, assertJSON),
	"await":      positive(1, await),
	"gone":       positive(1, gone),
	"agent":      positive(1, useAgent),
	"ago":        positive(2, timeAgo),
	"model":      positive(1, startModel),
	"copymodule": positive(2, copyModule),
	"expand":     positive(2, expandFile),
	"gateway":    positive(1, startGateway),
	"github":     positive(1, onGitHub),
	"repository": positive(0, commitEverything),
	"servetools": positive(1, serveTools),
	"telegram":   positive(1, onTelegram),
	"terminal":   positive(3, atTerminal),
	"webhook":    positive(1, startWebhook),
	"site":       positive(2, serveSite),
	"crowd":      positive(1, serveCrowd),
}

func positive(leastArgs int, run func(*testscript.TestScript, []string)) scriptCommand {
	return func(ts *testscript.TestScript, neg bool, args []string) {
		if neg || len(args) < leastArgs {
			ts.Fatalf("this command cannot be negated, and takes at least %d arguments", leastArgs)
		}
		run(ts, args)
	}
}

func exits(ts *testscript.TestScript, args []string) {
	checkExit(ts, ts.Exec(args[1], args[2:]...), args[0])
}

// checkExit counts death by a signal as a shell does.
func checkExit(ts *testscript.TestScript, err error, want string) {
	code := 0
	if exited, ok := errors.AsType[*exec.ExitError](err); !ok {
		ts.Check(err)
	} else if status := exited.Sys().(syscall.WaitStatus); status.Signaled() {
		code = 128 + int(status.Signal())
	} else {
		code = status.ExitStatus()
	}
	if strconv.Itoa(code) != want {
		ts.Fatalf("exit code %d, want %s", code, want)
	}
}

func assertJSON(ts *testscript.TestScript, args []string) {
	data, err := value.ParseJSON([]byte(ts.ReadFile(args[0])))
	ts.Check(err)
	scope := map[string]any{"it": data}
	fields, _ := data.(map[string]any)
	for name, field := range fields {
		scope[name] = field
	}
	for _, source := range args[1:] {
		program, errs := expression.Parse(source)
		if len(errs) > 0 {
			ts.Fatalf("%s: %s", source, errs[0].Message)
		}
		if result, err := program.Eval(scope); result != true {
			ts.Fatalf("%s gives %v (%v)", source, result, err)
		}
	}
}

func await(ts *testscript.TestScript, args []string) {
	ts.Check(awaitText(ts.MkAbs(args[0]), args[1:]))
}

// waitfor is await as a program, for stages and agents.
func waitfor() {
	if err := awaitText(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func awaitText(file string, words []string) error {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if content, _ := os.ReadFile(file); len(content) > 0 && strings.Contains(string(content), strings.Join(words, " ")) {
			return nil
		} else if time.Now().After(deadline) {
			return fmt.Errorf("gave up on %s, which holds %q", file, content)
		}
	}
}

func gone(ts *testscript.TestScript, args []string) {
	pids := strings.Fields(ts.ReadFile(args[0]))
	if len(pids) == 0 {
		ts.Fatalf("%s names no process", args[0])
	}
	for _, pid := range pids {
		if isRunning(pid) {
			ts.Fatalf("process %s is still running", pid)
		}
	}
}

func isRunning(pid string) bool {
	if runtime.GOOS == "linux" { // where ps may not be installed
		stat, err := os.ReadFile("/proc/" + pid + "/stat")
		return err == nil && !strings.Contains(string(stat), ") Z ")
	}
	state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
	return len(state) > 0 && !strings.Contains(string(state), "Z")
}

func useAgent(ts *testscript.TestScript, args []string) {
	useProvider(ts, append(args, "command")[1], "bash", ts.MkAbs(args[0]))
}

func commitEverything(ts *testscript.TestScript, _ []string) {
	ts.Check(ts.Exec("sh", "-c", "git init -qb main && git add . && git commit -qm start --allow-empty"))
}

// useProvider makes a provider the default, and keeps those that were added before.
func useProvider(ts *testscript.TestScript, kind string, command ...string) {
	path := filepath.Join(ts.Getenv("FLEET_HOME"), "config.json")
	earlier := struct{ Providers map[string]any }{map[string]any{}}
	if text, err := os.ReadFile(path); err == nil {
		ts.Check(json.Unmarshal(text, &earlier))
	}
	earlier.Providers[kind] = map[string]any{"type": kind, "command": command}
	config, err := json.Marshal(map[string]any{"provider": kind, "providers": earlier.Providers})
	ts.Check(err)
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	ts.Check(os.WriteFile(path, config, 0o600))
}

// testKey finds the Go test among a script's values.
type testKey struct{}

func startModel(ts *testscript.TestScript, args []string) {
	script, err := modeltest.Parse([]byte(strings.ReplaceAll(ts.ReadFile(args[0]), "$WORK", ts.Getenv("WORK"))))
	ts.Check(err)
	server := modeltest.Start(script...)
	ts.Defer(server.Close)
	agent, home := append(args, "claude")[1], ts.Getenv("HOME")
	var env []string
	switch agent {
	case "claude":
		env = server.Env(home)
	case "codex":
		env, err = server.CodexEnv(home)
	case "copilot":
		env = server.CopilotEnv(ts.Value(testKey{}).(testing.TB), home)
	case "gemini":
		env, err = server.GeminiEnv(home)
	}
	ts.Check(err)
	for _, variable := range env {
		if name, text, _ := strings.Cut(variable, "="); name != "PATH" {
			ts.Setenv(name, text)
		}
	}
	useProvider(ts, agent, os.Getenv(modeltest.Variable(agent)))
}

func copyModule(ts *testscript.TestScript, args []string) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", args[0]).Output()
	ts.Check(err)
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(strings.TrimSpace(string(dir)))))
}
