package cli

// commands is the registry of commands. Each has a Run(*app) method.
type commands struct {
	Run      runCmd      `cmd:"" group:"Workflows" help:"Run a workflow. Also: fleet /NAME [params], fleet -p \"/NAME [params]\"."`
	Resume   resumeCmd   `cmd:"" group:"Workflows" help:"Carry on a run that was interrupted or is waiting."`
	Cancel   cancelCmd   `cmd:"" group:"Workflows" help:"End a run and all of its processes."`
	Approve  approveCmd  `cmd:"" group:"Workflows" help:"Say yes to a run that waits for a person."`
	Reject   rejectCmd   `cmd:"" group:"Workflows" help:"Say no to a run that waits for a person."`
	Runs     runsCmd     `cmd:"" group:"Workflows" help:"List this project's runs."`
	Show     showCmd     `cmd:"" group:"Workflows" help:"Describe a run."`
	Items    itemsCmd    `cmd:"" group:"Workflows" help:"List or reset the work items that intakes have given to runs."`
	Logs     logsCmd     `cmd:"" group:"Workflows" help:"Print what a run's commands and agents printed."`
	Diff     diffCmd     `cmd:"" group:"Workflows" help:"Print what a run, or a stage of it, changed."`
	Undo     undoCmd     `cmd:"" group:"Workflows" help:"Take a run's changes out of the working tree, and keep other edits."`
	Fork     forkCmd     `cmd:"" group:"Workflows" help:"Do a run again from one of its stages, in a new worktree."`
	Worktree worktreeCmd `cmd:"" group:"Workflows" help:"List and remove the worktrees that runs have left."`

	List       listCmd       `cmd:"" group:"Definitions" help:"List the definitions of every tier."`
	Check      checkCmd      `cmd:"" group:"Definitions" help:"Find the faults in definitions without running anything."`
	Allow      allowCmd      `cmd:"" group:"Definitions" help:"Review this project's definitions, and trust them as they are now."`
	New        newCmd        `cmd:"" group:"Definitions" help:"Write a small working definition to start from."`
	Test       testCmd       `cmd:"" group:"Definitions" help:"Run workflows' tests, with stubs in place of agents and commands."`
	Explain    explainCmd    `cmd:"" group:"Definitions" help:"Show a definition's origin, prompts, permissions and worst case."`
	Graph      graphCmd      `cmd:"" group:"Definitions" help:"Draw a workflow's stages and routes."`
	Schema     schemaCmd     `cmd:"" group:"Definitions" help:"Print the JSON Schemas of definitions and tests."`
	Completion completionCmd `cmd:"" group:"Definitions" help:"Print the script that gives a shell completion."`

	Sessions sessionsCmd `cmd:"" group:"Conversation" help:"List this project's conversations. fleet alone begins one, and fleet --resume carries one on."`

	Tasks tasksCmd `cmd:"" group:"Tasks and loops" help:"List, add and remove this project's tasks; /loop-target does them."`
	Loops loopsCmd `cmd:"" group:"Tasks and loops" help:"List or stop the loops that have not ended. Also: fleet /loops."`

	Schedule  scheduleCmd  `cmd:"" group:"Schedules and servers" help:"Have the daemon run workflows at set times."`
	Serve     serveCmd     `cmd:"" group:"Schedules and servers" help:"Run the daemon, until it is interrupted."`
	Status    statusCmd    `cmd:"" group:"Schedules and servers" help:"Say whether the server is up, and where."`
	Dashboard dashboardCmd `cmd:"" group:"Schedules and servers" help:"Print a link that signs a browser in to the dashboard, starting that if no server is up."`
	Token     tokenCmd     `cmd:"" group:"Schedules and servers" help:"Print a new token for the API."`
	LSP       lspCmd       `cmd:"" name:"lsp" group:"Schedules and servers" help:"Be an editor's language server for definitions, on stdin and stdout."`
	Skill     skillCmd     `cmd:"" group:"Schedules and servers" help:"Print the SKILL.md that teaches a coding agent to write and run workflows."`
	Telegram  telegramCmd  `cmd:"" group:"Schedules and servers" help:"Pair, list and unpair the chats that may steer fleet."`

	Task     dispatchCmd `cmd:"" group:"Standing agents" help:"Give a task to a standing agent or a role, and print its reply as it comes."`
	Parallel parallelCmd `cmd:"" group:"Standing agents" help:"Split a task by type of work, and give each part to the most reliable agent."`
	Steer    steerCmd    `cmd:"" group:"Standing agents" help:"Send a message to an agent, or a run's stage, as it works."`
	Watch    watchCmd    `cmd:"" group:"Standing agents" help:"Follow what an agent or a run says."`
	Kill     killCmd     `cmd:"" group:"Standing agents" help:"Stop an agent's work, or a run's stage."`
	Log      ledgerCmd   `cmd:"" group:"Standing agents" help:"List the dispatched tasks and their outcomes."`
	Policy   policyCmd   `cmd:"" group:"Standing agents" help:"Show and change the constitution: rules that go with prompts."`
	Trust    trustCmd    `cmd:"" group:"Standing agents" help:"Score every agent's reliability."`
	Score    scoreCmd    `cmd:"" group:"Standing agents" help:"Break agents' scores down by type of task, and check them against CI."`

	Health   healthCmd   `cmd:"" group:"Monitoring" help:"Probe every gateway, endpoint, runtime and service."`
	Agents   agentsCmd   `cmd:"" group:"Monitoring" help:"List the standing agents and the runtimes, with their status and latency."`
	Sitrep   sitrepCmd   `cmd:"" group:"Monitoring" help:"Report what has changed since the last report."`
	Audit    auditCmd    `cmd:"" group:"Monitoring" help:"Look for faults and risks in the settings, agents, CI, resources and backups."`
	CI       ciCmd       `cmd:"" name:"ci" group:"Monitoring" help:"Show how GitHub Actions stands in the configured repositories."`
	Skills   skillsCmd   `cmd:"" group:"Monitoring" help:"List the skills installed for standing agents. For those of roles: fleet list skills."`
	Adapters adaptersCmd `cmd:"" group:"Monitoring" help:"List the adapters, and what each one probes."`
	Runtime  runtimeCmd  `cmd:"" group:"Monitoring" help:"Add, probe and remove things to watch."`

	GC      gcCmd      `cmd:"" name:"gc" group:"Upkeep" help:"Remove old runs that have ended, and give their room back to the disk."`
	Init    initCmd    `cmd:"" group:"Upkeep" help:"Write a first config.json, with the gateways that are running."`
	Backup  backupCmd  `cmd:"" group:"Upkeep" help:"Copy the settings without their secrets, the definitions, and the journal with its schedules."`
	Restore restoreCmd `cmd:"" group:"Upkeep" help:"Put a backup in place, and keep what it replaces."`
	Update  updateCmd  `cmd:"" group:"Upkeep" help:"Look for a newer release, and with --install install it."`
	Version versionCmd `cmd:"" group:"Upkeep" help:"Print fleet's version. Also: fleet --version."`

	Team teamCmd `cmd:"" group:"Sharing" help:"Share definitions through a git repository: sync, status, diff, publish."`

	Config   configCmd   `cmd:"" group:"Settings" help:"Show and change config.json. Also: /config."`
	Diagnose diagnoseCmd `cmd:"" group:"Settings" help:"Show the bypasses in force, and where each setting comes from. Also: /diagnose."`
	Doctor   doctorCmd   `cmd:"" group:"Settings" help:"Check that this machine can run workflows."`
	MCP      mcpCmd      `cmd:"" name:"mcp" group:"Settings" help:"Manage the MCP servers that agents get, or be one."`
}

// runArg is the first argument of the commands that act on a run.
type runArg struct {
	ID string `arg:"" name:"run" help:"A run's id, a unique prefix of one, or \"last\"."`
}

// targetArg names who or what is steered, watched or stopped.
type targetArg struct {
	Target string `arg:"" name:"agent" help:"A standing agent, a role, or a run: its id, a unique prefix, or \"last\"."`
	Stage  string `help:"Which stage of the run."`
}
