package wake

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

var names = []string{"rest", "prompt", "news", "remind", "recover", "latch", "rearm"}

// An edit changes the view at a time.
type edit struct {
	at time.Duration
	to View
}

// day returns what a waker does in a day, and when.
func day(w Waker, view View, edits []edit) (did []string) {
	ctx, cancel := context.WithTimeout(context.Background(), 24*time.Hour)
	defer cancel()
	var mu sync.Mutex
	began, changed := time.Now(), make(chan struct{})
	for _, e := range edits {
		time.AfterFunc(e.at, func() {
			mu.Lock()
			defer mu.Unlock()
			close(changed)
			view, changed = e.to, make(chan struct{})
		})
	}
	for {
		action := w.Await(ctx, func() View {
			mu.Lock()
			defer mu.Unlock()
			view.Changed = changed
			return view
		})
		if action == Rest {
			return did
		} else if did = append(did, fmt.Sprint(names[action], " ", time.Since(began))); action == Prompt {
			return did
		}
	}
}

func TestWakes(t *testing.T) {
	const idle = 15 * time.Minute
	usual := Waker{OnNews: true, Idle: idle}
	for _, c := range []struct {
		name  string
		waker Waker
		view  View
		edits []edit
		want  []string
	}{
		{"nothing to do", usual, View{}, nil, nil},
		{"switched off", Waker{}, View{Reports: true, Mail: true, Tasks: true}, nil, nil},
		{"reports wait for the last worker, and changes do not put them off", usual, View{Reports: true, Awaiting: true, Occupied: true},
			[]edit{{time.Hour, View{Reports: true}}, {time.Hour + Debounce/2, View{Reports: true}}, {time.Hour + Debounce + 1, View{}}}, []string{"news 1h0m0.5s"}},
		{"mail does not wait", usual, View{Mail: true, Awaiting: true, Occupied: true}, []edit{{Debounce + 1, View{}}}, []string{"news 500ms"}},
		{"the latch holds until there is progress", usual, View{Reports: true}, []edit{{time.Hour, View{Reports: true, Progress: "1"}}, {time.Hour + Debounce + 1, View{Progress: "1"}}},
			[]string{"news 500ms", "news 1s", "news 1.5s", "latch 2s", "rearm 1h0m0s", "news 1h0m0.5s"}},
		{"a prompt lifts it", usual, View{Tasks: true}, []edit{{2 * time.Hour, View{Prompted: true}}},
			[]string{"remind 15m0s", "remind 30m0s", "remind 45m0s", "latch 1h0m0s", "rearm 2h0m0s", "prompt 2h0m0s"}},
		{"idleness counts from the end of work", usual, View{Tasks: true, Occupied: true}, []edit{{time.Hour, View{Tasks: true}}, {time.Hour + idle + 1, View{}}}, []string{"remind 1h15m0s"}},
		{"a reminder stands in for news", Waker{Idle: idle}, View{Reports: true}, []edit{{idle + 1, View{}}}, []string{"remind 15m0s"}},
		{"recovery is tried once", Waker{Idle: idle, Recover: true}, View{Tasks: true}, nil,
			[]string{"remind 15m0s", "remind 30m0s", "remind 45m0s", "recover 1h0m0s", "latch 1h15m0s"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				if got := day(c.waker, c.view, c.edits); !slices.Equal(got, c.want) {
					t.Errorf("got %q, want %q", got, c.want)
				}
			})
		})
	}
}
