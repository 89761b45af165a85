//go:build unix

package proc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func basicEnv(more ...string) []string { return append([]string{"PATH=" + os.Getenv("PATH")}, more...) }

func capture(t *testing.T, s Spec) (string, int) {
	t.Helper()
	var out bytes.Buffer
	s.Stdout, s.Env = &out, basicEnv(s.Env...)
	code, err := Run(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), code
}

func TestScriptsRunAsInBash(t *testing.T) {
	dir := t.TempDir()
	for name, mode := range map[string]os.FileMode{"no-shebang": 0o700, "not-executable": 0o600} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("echo ran $1\n"), mode); err != nil {
			t.Fatal(err)
		}
	}
	env := []string{"PATH=.:" + os.Getenv("PATH"), "A=1", "A=2", "PWD=/elsewhere"}
	for _, script := range []string{
		"", "# only a comment", "true", "false", "! true", "true --help", "echo -e 'a\tb'", "exit 7", "pwd", "''", "./", "-x",
		"printenv A", "printenv PWD", "A=3 printenv A", "ls no-*", "ls -d ~root", "basename {a,b}", "basename 'a b' # c", "basename a\r\n",
		"missing-program", "no-shebang x", "./no-shebang x", "./not-executable", "false | cat", "false; echo on", "sh -c 'kill -9 $$'; exit", "if",
	} {
		want := exec.Command("bash", "-e", "-o", "pipefail", "-c", "--", script)
		want.Dir, want.Env = dir, env
		wantOut, _ := want.Output()
		if out, code := capture(t, Spec{Script: script, Dir: dir, Env: env}); out != string(wantOut) || code != want.ProcessState.ExitCode() {
			t.Errorf("%q: got %q, %d; bash gives %q, %d", script, out, code, wantOut, want.ProcessState.ExitCode())
		}
	}
}

func TestPlainCommandSplitsAsBashDoes(t *testing.T) {
	if got := plainCommand("go test './...' \"-run\"=A\n"); !slices.Equal(got, []string{"go", "test", "./...", "-run=A"}) {
		t.Fatalf("got %q", got)
	}
	pieces := []string{"a", "b", " ", "\t", "=", "#", "''", "'x y'", `"*"`, `"'"`, "!", "]", "}", ",", "%", "é", "~", "{", "*", "@", ":", "\v"}
	rapid.Check(t, func(t *rapid.T) {
		words := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "pieces"), "")
		argv := plainCommand("program " + words)
		if argv == nil {
			return
		}
		out, err := exec.Command("bash", "-c", `printf '%s\0' program `+words).Output()
		if err != nil || string(out) != strings.Join(argv, "\x00")+"\x00" {
			t.Fatalf("got %q; bash gives %q, %v", argv, out, err)
		}
	})
}

func TestRun(t *testing.T) {
	big := strings.Repeat("0123456789", 500_000)
	for name, c := range map[string]struct {
		spec Spec
		out  string
		code int
	}{
		"5 MB of stdin":     {Spec{Script: "cat", Stdin: strings.NewReader(big)}, big, 0},
		"stdin never read":  {Spec{Script: "true", Stdin: strings.NewReader(big)}, "", 0},
		"no stdin":          {Spec{Script: "cat"}, "", 0},
		"long script":       {Spec{Script: "#" + big + "\ncat; false; echo on", Stdin: strings.NewReader("in")}, "in", 1},
		"signal":            {Spec{Argv: []string{"sh", "-c", "kill -TERM $$"}}, "", 143},
		"no terminal":       {Spec{Script: "read x </dev/tty"}, "", 1},
		"exported function": {Spec{Script: "ls", Env: []string{"BASH_FUNC_ls%%=() { echo mine; }"}}, "mine\n", 0},
		"pipes closed":      {Spec{Script: "exec >&- 2>&-; sleep 0.1; exit 4"}, "", 4},
	} {
		t.Run(name, func(t *testing.T) {
			if out, code := capture(t, c.spec); out != c.out || code != c.code {
				t.Errorf("got %.40q, %d", out, code)
			}
		})
	}
}

func TestOneWriterKeepsTheOrder(t *testing.T) {
	var out bytes.Buffer
	if _, err := Run(t.Context(), Spec{Script: "echo 1 >&2; echo 2; echo 3 >&2", Stdout: &out, Stderr: &out}); err != nil || out.String() != "1\n2\n3\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestCannotStart(t *testing.T) {
	var many []string
	for i := range 100 {
		many = append(many, fmt.Sprintf("V%02d=%s", i, strings.Repeat("x", 100_000+i)))
	}
	for want, s := range map[string]Spec{
		"\"BIG\" (5000000 bytes): pass the value through `stdin`":  {Script: "true", Env: basicEnv("BIG=" + strings.Repeat("x", 5_000_000))},
		"\"V99\" (100099 bytes): pass the value through `stdin`":   {Script: "true", Env: many},
		"\"BIN\" holds a NUL byte: pass the value through `stdin`": {Script: "true", Env: []string{"BIN=a\x00b"}},
		"the script holds a NUL":                                   {Script: "echo \x00"},
		"cannot start missing-program":                             {Argv: []string{"missing-program"}},
		"cannot enter the working directory":                       {Script: "true", Dir: filepath.Join(t.TempDir(), "gone")},
	} {
		if _, err := Run(t.Context(), s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

type slowWriter struct{ n int }

func (w *slowWriter) Write(p []byte) (int, error) {
	time.Sleep(pipeGrace)
	w.n += len(p)
	return 0, errors.New("ignored")
}

func TestSlowWriterGetsEverything(t *testing.T) {
	t.Parallel()
	tag, out := newTag(t), new(slowWriter)
	if _, err := Run(t.Context(), Spec{Script: "sleep 999 & head -c 150000 /dev/zero", Stdout: out, Tag: tag}); err != nil || out.n != 150_000 {
		t.Errorf("got %d bytes, %v", out.n, err)
	}
}

func BenchmarkRun(b *testing.B) {
	program, _ := exec.LookPath("true")
	s := Spec{Script: program, Dir: b.TempDir(), Env: os.Environ(), Stdout: new(Tail), Stderr: io.Discard, Tag: "bench/stage"}
	// The two take turns, so that a busy machine slows both alike.
	var bare, ours time.Duration
	for b.Loop() {
		start := time.Now()
		if err := forkExecWait(program, s.Env); err != nil {
			b.Fatal(err)
		}
		middle := time.Now()
		if code, err := Run(b.Context(), s); code != 0 || err != nil {
			b.Fatal(code, err)
		}
		bare, ours = bare+middle.Sub(start), ours+time.Since(middle)
	}
	b.ReportMetric(float64(bare.Microseconds())/float64(b.N), "µs/bare")
	b.ReportMetric(float64(ours.Microseconds())/float64(b.N), "µs/Run")
}

func forkExecWait(program string, env []string) error {
	pid, err := syscall.ForkExec(program, []string{program}, &syscall.ProcAttr{Env: env, Files: []uintptr{0, 1, 2}})
	if err == nil {
		_, err = syscall.Wait4(pid, nil, 0, nil)
	}
	return err
}
