package copilot

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/github/copilot-sdk/go"

	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/provider"
)

const tokenVariable = "COPILOT_CONNECTION_TOKEN"

// A connection is a client of the CLI, and the CLI's process if it is this turn's own.
type connection struct {
	*sdk.Client
	process *provider.Process
}

func (c cli) connect(ctx context.Context, req provider.Request, report *provider.Reporter) (*connection, error) {
	conn, url, token := new(connection), c.URL, proc.Getenv(req.Env, tokenVariable)
	if url == "" {
		// The SDK could start the CLI, but not so that it dies with fleet. This
		// way it listens on loopback, for a client that has the token.
		token = rand.Text()
		conn.process = req.Start(slices.Concat(c.Command, []string{"--headless", "--no-auto-update"}), tokenVariable+"="+token)
		defer context.AfterFunc(ctx, func() { _ = conn.process.Stop() })()
		port := awaitPort(conn.process.Stdout, req.Log)
		if port == "" {
			return nil, conn.unusable(errors.New("it ended before it was ready"))
		}
		url = "127.0.0.1:" + port
	} else {
		report.Logf("using the copilot server at %s: fleet decides its tool calls, but cannot confine it, set its environment or end its processes", url)
	}
	address, err := parseURL(url)
	if err == nil {
		conn.Client = sdk.NewClient(&sdk.ClientOptions{Connection: sdk.URIConnection{URL: address, ConnectionToken: token}})
		err = conn.Start(ctx)
	}
	if err != nil {
		return nil, conn.unusable(err)
	}
	return conn, nil
}

func (c *connection) unusable(cause error) error {
	return &provider.Error{Class: provider.Unusable, Message: fmt.Sprintf("cannot connect to copilot: %v", cmp.Or(c.close(), cause))}
}

// awaitPort returns the port that the CLI announces, or "" if it ends first. The rest of its output is logged.
func awaitPort(stdout io.Reader, log io.Writer) string {
	lines := bufio.NewReader(stdout)
	for {
		line, err := lines.ReadString('\n')
		if _, port, found := strings.Cut(line, "listening on port "); found || err != nil {
			go func() { _, _ = io.Copy(log, lines) }()
			return strings.TrimSpace(port)
		}
		fmt.Fprint(log, line)
	}
}

// parseURL returns host:port, the one form on which the SDK is sure not to panic.
func parseURL(url string) (string, error) {
	address := strings.TrimSuffix(strings.TrimPrefix(url, "http://"), "/")
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if n, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil || n == 0 || strings.Contains(host, ":") && net.ParseIP(host).To16() == nil {
		return "", fmt.Errorf("%q is not a port, host:port or http://host:port", url)
	}
	return net.JoinHostPort(cmp.Or(host, "localhost"), port), nil
}

// close returns an error if the CLI's process had failed by itself.
func (c *connection) close() error {
	if c.Client != nil {
		c.ForceStop() // first, or the SDK prints the broken connection to stdout
	}
	if c.process == nil {
		return nil
	}
	return c.process.Stop()
}
