package coordinator

import (
	"cmp"
	"slices"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/runs"
)

// flags returns those that the session's runs and commands are given.
func (s *Session) flags() []config.Flag {
	s.mu.Lock()
	words := slices.Clone(s.Flags)
	if s.Crew != "" || s.options.Host.Config.Crew != "" {
		words = append(words, "--crew="+s.Crew)
	}
	s.mu.Unlock()
	flags, _, _ := config.SplitFlags(words) // they were flags before
	for _, f := range s.options.Flags {
		if !f.Setting.Kept && !slices.Contains([]string{"crew", "json", "detach"}, f.Setting.Flag) {
			flags = append(flags, f)
		}
	}
	return flags
}

// host returns a host with the settings and the definitions as they are now.
func (s *Session) host(starter string) (*runs.Host, error) {
	c, _, err := config.Load(s.flags(), s.options.Host.Getenv)
	if err != nil {
		return nil, runs.Usage(err)
	}
	return s.options.Host.With(c, starter)
}

// Status says how the session stands.
func (s *Session) Status() Status {
	var status Status
	if h, err := s.host(""); err == nil { // the next turn says what is wrong
		status.Provider, _ = h.DefaultProvider()
		status.Model, status.Effort = cmp.Or(h.Config.Model, h.Config.Providers[status.Provider].Model), h.Config.Effort
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	status.Info, status.Busy, status.Stuck, status.Usage = s.Info, s.busy, s.Stuck, s.usage()
	status.Effort, status.Queued = cmp.Or(s.Effort, status.Effort), []string{}
	for _, text := range s.Queue {
		status.Queued = append(status.Queued, s.safe(text))
	}
	return status
}
