package proc

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// maxInlineScript fits in one argument on every system; Windows sets the bound.
const maxInlineScript = 16 << 10

// builtins are the names that bash handles itself, whatever PATH holds.
const builtins = ` . : [ alias bg bind break builtin caller cd command compgen complete compopt continue ` +
	`declare dirs disown echo enable eval exec exit export false fc fg getopts hash help history jobs kill ` +
	`let local logout mapfile popd printf pushd pwd read readarray readonly return set shift shopt source ` +
	`suspend test times trap true type typeset ulimit umask unalias unset wait else in `

// bash is looked up in fleet's own PATH, so that a stage which sets PATH still has a shell.
var bash = sync.OnceValue(func() string {
	if path, err := exec.LookPath("bash"); err == nil {
		return path
	}
	return "/bin/bash"
})

func runScript(ctx context.Context, s Spec) (int, error) {
	if strings.IndexByte(s.Script, 0) >= 0 {
		return -1, errors.New("the script holds a NUL byte: pass such data through `stdin` instead")
	}
	if len(s.Script) > maxInlineScript {
		return runScriptFile(ctx, s)
	}
	if s.Argv = plainCommand(s.Script); s.Argv != nil && !altersBash(s.Env) {
		// What cannot start is left to bash, with its messages, its exit codes
		// and its way with a file that has no #! line.
		s.Argv = slices.Concat(s.Launcher, s.Argv)
		if code, err := runArgv(ctx, s); !errors.As(err, new(*startError)) {
			return code, err
		}
	}
	return runBash(ctx, s, "-c", "--", s.Script, "bash")
}

func runScriptFile(ctx context.Context, s Spec) (int, error) {
	file, err := os.CreateTemp("", "fleet-script-")
	if err != nil {
		return -1, err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(s.Script)
	if err := errors.Join(err, file.Close()); err != nil {
		return -1, err
	}
	return runBash(ctx, s, file.Name())
}

func runBash(ctx context.Context, s Spec, args ...string) (int, error) {
	s.Argv = append([]string{"bash", "-e", "-o", "pipefail"}, args...)
	if s.Launcher != nil {
		s.Argv = slices.Concat(s.Launcher, []string{bash()}, s.Argv[1:])
		return runArgv(ctx, s)
	}
	return execute(ctx, bash(), s)
}

// altersBash reports whether env changes what bash makes of a plain command.
func altersBash(env []string) bool {
	return Getenv(env, "PATH") == "" || slices.ContainsFunc(env, func(entry string) bool {
		return strings.HasPrefix(entry, "BASH_ENV=") || strings.HasPrefix(entry, "BASH_FUNC_") || strings.HasPrefix(entry, "SHELLOPTS=")
	})
}

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// plainCommand returns the words of a script that is one external command with
// nothing to expand, and nil for any other script.
func plainCommand(script string) []string {
	if strings.ContainsAny(script, "\\\r$`") {
		return nil
	}
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	file, err := parser.Parse(strings.NewReader(script), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil
	}
	stmt := file.Stmts[0]
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || stmt.Negated || stmt.Background || len(stmt.Redirs) > 0 || len(call.Assigns) > 0 {
		return nil
	}
	argv := make([]string, len(call.Args))
	for i, word := range call.Args {
		if argv[i], ok = literal(word.Parts, false); !ok {
			return nil
		}
	}
	// With no arguments, the programs true and false do just what the builtins do.
	sameAsProgram := len(argv) == 1 && (argv[0] == "true" || argv[0] == "false")
	if !sameAsProgram && strings.Contains(builtins, " "+argv[0]+" ") {
		return nil
	}
	return argv
}

func literal(parts []syntax.WordPart, quoted bool) (text string, ok bool) {
	for _, part := range parts {
		var piece string
		switch part := part.(type) {
		case *syntax.Lit:
			piece, ok = part.Value, quoted || !strings.ContainsAny(part.Value, "*?[{~")
		case *syntax.SglQuoted:
			piece, ok = part.Value, true
		case *syntax.DblQuoted:
			piece, ok = literal(part.Parts, true)
		default:
			ok = false
		}
		if !ok {
			return "", false
		}
		text += piece
	}
	return text, true
}
