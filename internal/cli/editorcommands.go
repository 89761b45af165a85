package cli

type editorCommands struct {
	LSP   lspCmd   `cmd:"" name:"lsp" help:"Be an editor's language server for definitions, on stdin and stdout."`
	Skill skillCmd `cmd:"" help:"Print the SKILL.md that teaches a coding agent to write and run workflows."`
}
