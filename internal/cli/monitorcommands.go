package cli

type monitorCommands struct {
	Health   healthCmd   `cmd:"" help:"Probe every gateway, endpoint, runtime and service."`
	Agents   agentsCmd   `cmd:"" help:"List the standing agents and the runtimes, with their status and latency."`
	Sitrep   sitrepCmd   `cmd:"" help:"Report what has changed since the last report."`
	Audit    auditCmd    `cmd:"" help:"Look for faults and risks in the settings, agents, CI, resources and backups."`
	CI       ciCmd       `cmd:"" name:"ci" help:"Show how GitHub Actions stands in the configured repositories."`
	Skills   skillsCmd   `cmd:"" help:"List the skills installed for standing agents. For those of roles: fleet list skills."`
	Adapters adaptersCmd `cmd:"" help:"List the adapters, and what each one probes."`
	Runtime  runtimeCmd  `cmd:"" help:"Add, probe and remove things to watch."`
}

// conclude prints a result as JSON or as text, and has the exit code say whether all is well.
func (a *app) conclude(result any, well bool, asText func()) (err error) {
	if a.wantsJSON() {
		err = a.printJSON(result)
	} else {
		asText()
	}
	if err == nil && !well {
		return exitFailed
	}
	return err
}

func mark(well bool) string {
	if well {
		return "✓"
	}
	return "✗"
}
