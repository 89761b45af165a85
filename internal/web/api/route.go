// Package api declares the routes of fleet's HTTP API. One declaration gives a
// route its handler, its checks and its part of the OpenAPI document.
package api

import (
	"context"
	"encoding/json"
	"net/http"
	"reflect"
)

// A Route is one method at one path. A GET needs the right to read, and a POST the right to act.
type Route struct {
	Method, Path, Summary string
	// Exchange marks the POST that takes a ticket in place of a token.
	Exchange bool

	in, out reflect.Type
	media   string
	serve   func(http.ResponseWriter, *http.Request) error
}

// None is the input of a route that takes none.
type None struct{}

const (
	mediaJSON   = "application/json"
	mediaEvents = "text/event-stream"
	mediaText   = "text/plain; version=0.0.4; charset=utf-8"
)

// Get declares a route that answers with JSON. The fields of In that are tagged path,
// query or header (and json:"-") are strings or integers taken from there.
func Get[In, Out any](path, summary string, handle func(context.Context, In) (Out, error)) Route {
	return route[In, Out](http.MethodGet, path, summary, mediaJSON, func(ctx context.Context, in In, w http.ResponseWriter) error {
		out, err := handle(ctx, in)
		if err != nil {
			return err
		}
		return json.NewEncoder(w).Encode(out)
	})
}

// Post is Get for a route that acts. The other fields of In are its JSON body.
func Post[In, Out any](path, summary string, handle func(context.Context, In) (Out, error)) Route {
	r := Get(path, summary, handle)
	r.Method = http.MethodPost
	return r
}

// Text declares a route that answers in Prometheus's text format.
func Text(path, summary string, handle func() (string, error)) Route {
	return route[None, string](http.MethodGet, path, summary, mediaText, func(_ context.Context, _ None, w http.ResponseWriter) error {
		text, err := handle()
		if err == nil {
			_, err = w.Write([]byte(text))
		}
		return err
	})
}

// Stream declares a route of server-sent events, whose data are Outs.
func Stream[In, Out any](path, summary string, handle func(context.Context, In, *Events[Out]) error) Route {
	return route[In, Out](http.MethodGet, path, summary, mediaEvents, func(ctx context.Context, in In, w http.ResponseWriter) error {
		events := &Events[Out]{w: w}
		if err := handle(ctx, in, events); !events.begun {
			return err
		}
		return nil // the client hears of any fault when it comes back
	})
}

func route[In, Out any](method, path, summary, media string, answer func(context.Context, In, http.ResponseWriter) error) Route {
	return Route{
		Method: method, Path: path, Summary: summary, in: reflect.TypeFor[In](), out: reflect.TypeFor[Out](), media: media,
		serve: func(w http.ResponseWriter, r *http.Request) error {
			var in In
			if err := bind(w, r, &in); err != nil {
				return err
			}
			w.Header().Set("Content-Type", media)
			return answer(r.Context(), in, w)
		},
	}
}

// Serve answers a request that has been let in, or returns the error to Refuse it with.
func (route Route) Serve(w http.ResponseWriter, r *http.Request) error { return route.serve(w, r) }
