package config

import (
	"cmp"
	"encoding/json"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/fleet/fleet/internal/redact"
)

// A Secret prints and encodes as [redacted]. Convert it to a string to use it.
type Secret string

func (s Secret) String() string {
	if s == "" {
		return ""
	}
	return redact.Mark
}

// MarshalJSON implements json.Marshaler.
func (s Secret) MarshalJSON() ([]byte, error) { return json.Marshal(s.String()) }

// An Agent is a standing agent: an OpenClaw gateway.
type Agent struct {
	Name     string `json:"name,omitempty"`
	Host     string `json:"host,omitempty"`
	Port     int    `json:"port,omitempty"`
	Role     string `json:"role,omitempty"` // Role and Model only describe it
	Model    string `json:"model,omitempty"`
	Token    Secret `json:"token,omitempty"`
	TokenEnv string `json:"tokenEnv,omitempty"`
	// Bearer is the token to send: the value of TokenEnv if that is named, else Token.
	Bearer Secret `json:"-"`
}

// Origin returns where the gateway listens, as http://HOST:PORT.
func (a Agent) Origin() string {
	return "http://" + net.JoinHostPort(cmp.Or(a.Host, "127.0.0.1"), strconv.Itoa(a.Port))
}

// An Endpoint is an address to probe.
type Endpoint struct {
	Name           string  `json:"name"`
	URL            string  `json:"url"`
	ExpectedStatus int     `json:"expectedStatus,omitempty"`
	Timeout        float64 `json:"timeout,omitempty"` // seconds
}

// A Repo is a repository on GitHub.
type Repo struct {
	Name string `json:"name"`
	Repo string `json:"repo"` // OWNER/NAME
}

// A Runtime is something to probe through an adapter, which decides the fields that count.
type Runtime struct {
	Agent
	Adapter        string            `json:"adapter"`
	URL            string            `json:"url,omitempty"`
	VersionURL     string            `json:"versionUrl,omitempty"`
	ExpectedStatus int               `json:"expectedStatus,omitempty"`
	Method         string            `json:"method,omitempty"`
	Headers        map[string]Secret `json:"headers,omitempty"`
	Container      string            `json:"container,omitempty"`
	Process        string            `json:"process,omitempty"`
	MatchFull      bool              `json:"matchFull,omitempty"`
	// Entry is the whole entry as it is written, secrets included, for a drop-in adapter.
	Entry json.RawMessage `json:"-"`
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Runtime) UnmarshalJSON(data []byte) error {
	type fields Runtime
	r.Entry = slices.Clone(data)
	return json.Unmarshal(data, (*fields)(r))
}

// Standing returns the main gateway, if there is one, and then the agents.
func (o *Ops) Standing() []Agent {
	if o.Gateway.Port == 0 {
		return o.Agents
	}
	return slices.Concat([]Agent{o.Gateway}, o.Agents)
}

// Agent returns the standing agent of a name. One in the list wins over the main gateway.
func (o *Ops) Agent(name string) (Agent, bool) {
	if i := slices.IndexFunc(o.Agents, func(a Agent) bool { return a.Name == name }); i >= 0 {
		return o.Agents[i], true
	}
	return o.Gateway, o.Gateway.Port != 0 && o.Gateway.Name == name
}

func (o *Ops) withTokens() []*Agent {
	all := []*Agent{&o.Gateway}
	for i := range o.Agents {
		all = append(all, &o.Agents[i])
	}
	for i := range o.Runtimes {
		all = append(all, &o.Runtimes[i].Agent)
	}
	return all
}

// Secrets returns the tokens and secret headers as NAME=value, for a redactor.
func (o *Ops) Secrets() (variables []string) {
	for _, a := range o.withTokens() {
		variables = append(variables, "TOKEN="+string(a.Token), "TOKEN="+string(a.Bearer))
	}
	for _, r := range o.Runtimes {
		for name, value := range r.Headers {
			variables = append(variables, name+"="+strings.TrimPrefix(string(value), "Bearer "))
		}
	}
	return variables
}

// Withhold returns env without the variables that hold gateways' tokens.
func (o *Ops) Withhold(env []string) []string {
	all := o.withTokens()
	return slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.ContainsFunc(all, func(a *Agent) bool { return a.TokenEnv != "" && a.TokenEnv == name })
	})
}
