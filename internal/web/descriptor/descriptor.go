// Package descriptor keeps the file by which other processes find fleet's server.
package descriptor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/fleet/fleet/internal/durable"
)

// How long a server has to answer. Every command sweeps, but few need the server.
const sweepTimeout, findTimeout = time.Second, 10 * time.Second

// A Descriptor says where a server is. Its token can only read.
type Descriptor struct {
	Host       string `json:"host"`
	Port       int    `json:"port"`
	Token      string `json:"token"`
	PID        int    `json:"pid"`
	InstanceID string `json:"instanceId"`
	// Viewer marks a server that was started in the background, which gives way to a daemon.
	Viewer bool `json:"viewer,omitempty"`
}

// Health is what a server says of itself.
type Health struct {
	InstanceID string    `json:"instanceId"`
	PID        int       `json:"pid"`
	Started    time.Time `json:"started"`
	Schedules  bool      `json:"schedules" jsonschema:"a daemon of this home fires them"`
}

// URL returns the server's address.
func (d Descriptor) URL() string {
	if d.Host == "" {
		d.Host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(d.Host, strconv.Itoa(d.Port))
}

// Write replaces the file.
func (d Descriptor) Write(path string) error {
	content, _ := json.Marshal(d) // strings and numbers always encode
	return durable.WriteFile(path, append(content, '\n'))
}

// Renew writes the file if another server has left it free or died, or a sweep was hasty.
func (d Descriptor) Renew(path string) {
	if now, _, err := read(path); errors.Is(err, fs.ErrNotExist) || err == nil && !alive(now.PID) {
		_ = d.Write(path) // the next call tries again
	}
}

// Withdraw removes the file if it still describes this server.
func (d Descriptor) Withdraw(path string) {
	if now, _, err := read(path); err == nil && now == d {
		_ = os.Remove(path) // or the next sweep does
	}
}

func read(path string) (d Descriptor, content []byte, err error) {
	if content, err = os.ReadFile(path); err == nil {
		err = json.Unmarshal(content, &d)
	}
	return d, content, err
}

// Find returns the server that a file describes, if it is up.
func Find(ctx context.Context, path string) (d Descriptor, h Health, up bool) {
	d, _, err := read(path)
	if err == nil {
		h, err = d.probe(ctx, findTimeout)
	}
	return d, h, err == nil
}

// Sweep removes the descriptor of a server that has gone. A file that is no descriptor is left alone.
func Sweep(ctx context.Context, path string) {
	d, before, err := read(path)
	if err != nil || d.PID == 0 || d.Port == 0 {
		return
	}
	if _, err := d.probe(ctx, sweepTimeout); err != nil && ctx.Err() == nil {
		if _, now, _ := read(path); bytes.Equal(before, now) {
			_ = os.Remove(path) // a server that was only slow writes it again
		}
	}
}

var errGone = errors.New("that server has gone")

func (d Descriptor) probe(ctx context.Context, timeout time.Duration) (h Health, err error) {
	if d.PID <= 0 || !alive(d.PID) {
		return h, errGone
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.URL()+"/api/health", nil)
	if err != nil {
		return h, err
	}
	request.Header.Set("Authorization", "Bearer "+d.Token)
	client := http.Client{
		Timeout: timeout, Transport: &http.Transport{DisableKeepAlives: true}, // and no proxy
		CheckRedirect: func(*http.Request, []*http.Request) error { return errGone },
	}
	response, err := client.Do(request)
	if err != nil {
		return h, err
	}
	defer response.Body.Close()
	if json.NewDecoder(io.LimitReader(response.Body, 4<<10)).Decode(&h) != nil || response.StatusCode != http.StatusOK || h.InstanceID != d.InstanceID {
		return h, errGone
	}
	return h, nil
}
