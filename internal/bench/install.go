package bench

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	taskPackage = "github.com/go-task/task/v3/cmd/task@v3.54.0"
	npmPackages = "@langchain/langgraph@1.7.5 @langchain/langgraph-checkpoint-sqlite@1.0.4 @langchain/core@1.5.1 better-sqlite3@12.11.1 zod@4.6.7"
)

// release builds a command into a folder, as both fleet and go-task build their releases.
func (b *bench) release(pkg, dir string) error {
	return b.tool([]string{"go", "install", "-trimpath", "-ldflags=-s -w", pkg}, "CGO_ENABLED=0", "GOBIN="+dir)
}

// install compiles better-sqlite3 against node's own headers, so that all comes from the two registries.
func (b *bench) install() error {
	node, err := exec.LookPath("node")
	if err == nil {
		node, err = filepath.EvalSymlinks(node)
	}
	if err != nil {
		return err
	}
	npm := append([]string{"npm", "install", "--prefix", b.Dir, "--save-exact", "--no-audit", "--no-fund"}, strings.Fields(npmPackages)...)
	return errors.Join(b.release(taskPackage, filepath.Join(b.Dir, "bin")), b.tool(npm, "npm_config_build_from_source=true", "npm_config_nodedir="+filepath.Dir(filepath.Dir(node))))
}

// tool runs a program that is not measured, with the user's environment.
func (b *bench) tool(argv []string, env ...string) error {
	fmt.Fprintln(b.progress, strings.Join(argv, " "))
	cmd := exec.CommandContext(b.ctx, argv[0], argv[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), b.progress, b.progress
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", argv[0], err)
	}
	return nil
}

// findPrograms builds fleet if need be, and finds the peers. One that was asked for by name must be there.
func (b *bench) findPrograms() error {
	if b.Fleet == "" {
		b.Fleet = filepath.Join(b.scratch, "fleet")
		if err := b.release("github.com/fleet/fleet/cmd/fleet", b.scratch); err != nil {
			return fmt.Errorf("%w; run this in fleet's checkout, or give --fleet", err)
		}
	}
	b.programs, b.report = []*program{fleet(b.Fleet)}, newReport(b.Shrink)
	for _, p := range peers() {
		asked := slices.Contains(b.Peers, p.name)
		if !asked && len(b.Peers) > 0 {
			continue
		}
		switch version, err := b.locate(p); {
		case err == nil:
			b.programs, b.report.Peers = append(b.programs, p), append(b.report.Peers, peer{p.name, version})
		case asked:
			return fmt.Errorf("%s cannot be run (--install fetches go-task and langgraph): %w", p.name, err)
		default:
			fmt.Fprintf(b.progress, "leaving out %s: %v\n", p.name, err)
		}
	}
	return nil
}

// locate prefers what install left to what is on PATH.
func (b *bench) locate(p *program) (version string, err error) {
	if installed, err := exec.LookPath(filepath.Join(b.Dir, "bin", p.binary)); err == nil {
		p.binary = installed
	}
	dir, err := os.MkdirTemp(b.scratch, "")
	if err != nil {
		return "", err
	}
	output, err := b.do(command{dir: dir, argv: append([]string{p.binary}, p.version...)})
	return regexp.MustCompile(`\d+(\.\d+)+`).FindString(output), err
}
