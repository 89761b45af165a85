package web

import (
	"context"

	"github.com/fleet/fleet/internal/schedule"
	"github.com/fleet/fleet/internal/web/access"
	"github.com/fleet/fleet/internal/web/api"
	"github.com/fleet/fleet/internal/web/descriptor"
)

const healthPath = "/api/health"

// routes is the table of them all.
func (s *Server) routes() []api.Route {
	signIn := api.Post("/api/sign-in", "Exchange the ticket in a dashboard's link, once, for tokens that last as long as this server.", s.signIn)
	signIn.Exchange = true
	return append([]api.Route{
		signIn,
		api.Get(healthPath, "Say which server this is.", s.health),
		api.Get("/api/openapi.json", "Describe the API.", s.describe),
		api.Text("/metrics", "Give metrics to Prometheus.", s.metrics),

		api.Get("/api/projects", "List the folders in which workflows can be started.", s.listProjects),
		api.Get("/api/definitions", "List the definitions of every tier, as a project sees them.", s.listDefinitions),
		api.Get("/api/source", "Give the text of a definition.", s.source),
		api.Get("/api/sessions", "List the coordinator's sessions, as fleet sessions --all --json does.", s.listSessions),
		api.Get("/api/schedules", "List the schedules.", s.listSchedules),

		api.Get("/api/runs", "List runs, newest first.", s.listRuns),
		api.Get("/api/runs/{run}", "Describe a run, as fleet show --json does.", s.showRun),
		api.Get("/api/runs/{run}/film", "Give a run's graphs, and what each of its events changed.", s.film),
		api.Stream("/api/runs/{run}/events", "Follow a run until it ends. An event's id is the seq of the last moment so far.", s.follow),
		api.Get("/api/runs/{run}/step", "Give a step's inputs, conversation, result and the end of its log.", s.step),
		api.Get("/api/runs/{run}/log", "Give a page of a step's log.", s.log),
		api.Get("/api/runs/{run}/diff", "Give what a run, or a stage of it, changed.", s.diff),

		api.Post("/api/runs", "Start a workflow.", s.start),
		api.Post("/api/runs/{run}/approve", "Say yes to a run that waits for a person.", s.approve),
		api.Post("/api/runs/{run}/reject", "Say no to a run that waits for a person.", s.reject),
		api.Post("/api/runs/{run}/cancel", "End a run and all of its processes.", s.cancel),
		api.Post("/api/runs/{run}/resume", "Carry on a run that was interrupted or is waiting.", s.resume),
		api.Post("/api/runs/{run}/fork", "Do a run again from one of its stages, as a new run.", s.fork),

		api.Get("/trust", "Score every agent, as fleet trust --json does.", s.trust),
		api.Get("/log", "List the dispatched tasks, newest first, as fleet log --json does.", s.listTasks),
		api.Post("/task", "Give a task to an agent, and answer once it is under way.", s.task),
		api.Post("/steer", "Send a message to an agent as it works. It waits for a gateway's reply.", s.steer),

		api.Get("/agents", "Probe the standing agents and the runtimes, as fleet agents --json does.", s.agents),
		api.Get("/sitrep", "Report what has changed since the last fleet sitrep, and leave its baseline alone.", s.sitrep),
		api.Get("/ci", "Say how GitHub Actions stands, as fleet ci --json does.", s.ci),
	}, s.Routes...)
}

type tokens struct {
	Token     string `json:"token"`
	ReadToken string `json:"readToken" jsonschema:"one that cannot act, and so is fit to be stored"`
}

func (s *Server) signIn(context.Context, api.None) (tokens, error) {
	return tokens{s.guard.Grant(access.Act), s.guard.Grant(access.Read)}, nil
}

func (s *Server) health(context.Context, api.None) (descriptor.Health, error) {
	return descriptor.Health{InstanceID: s.Descriptor.InstanceID, PID: s.Descriptor.PID, Started: s.started, Schedules: schedule.DaemonRunning(s.Host.Config.Home)}, nil
}

func (s *Server) describe(context.Context, api.None) (*api.Document, error) {
	return api.Describe(s.routes())
}
