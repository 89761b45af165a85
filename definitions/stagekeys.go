package definitions

func stageKeys() table[Stage] {
	type S = Stage
	names, rules, count, duration := listOf(text()), listOf(rule()), template("integer"), textTemplate()
	session := mapped(oneOf("fresh", "continue"), func(word string) bool { return word == "continue" })
	intake := mapped(intakeUse(), func(use IntakeUse) *IntakeUse { return &use })
	return table[S]{
		field("name", text(), func(s *S) *Text { return &s.Name }, "The stage's name: letters, digits, - and _."),
		field("after", names, func(s *S) *[]Text { return &s.After }, "The stages that it waits for. By default the one above it; [] starts at once."),
		field("when", text(), func(s *S) *Text { return &s.When }, "An expression. If it is false, this stage is skipped."),
		field("onSuccess", rules, func(s *S) *[]Rule { return &s.OnSuccess }, "Where to go on success: a target or rules, of which the first match wins."),
		field("onFailure", rules, func(s *S) *[]Rule { return &s.OnFailure }, "Where to go on failure: a target or rules, of which the first match wins."),

		field("run", text(), func(s *S) *Text { return &s.Run }, "A bash script. It is not a template: pass values through env or stdin."),
		field("env", environment(), func(s *S) *[]Entry { return &s.Env }, "Variables for the script."),
		field("stdin", mapped(data(), textOrAbsent), func(s *S) **Value { return &s.Stdin }, "The script's standard input."),
		field("dir", textTemplate(), func(s *S) **Value { return &s.Dir }, "The folder that the script runs in."),

		field("agents", names, func(s *S) *[]Text { return &s.Agents }, "The crew members, roles or agent types that get the prompt."),
		field("prompt", text(), func(s *S) *Text { return &s.Prompt }, "The prompt. By default the body's ## STAGE section, or the file WORKFLOW/STAGE.prompt.md."),
		field("skills", names, func(s *S) *[]Text { return &s.Skills }, "Skills to add to each agent."),
		field("model", textTemplate(), func(s *S) **Value { return &s.Model }, "The model, in place of the role's."),
		field("provider", textTemplate(), func(s *S) **Value { return &s.Provider }, "The provider, in place of the role's."),
		field("fallback", textTemplate(), func(s *S) **Value { return &s.Fallback }, "What to use when the provider cannot serve: PROVIDER, MODEL or PROVIDER:MODEL."),
		field("effort", textTemplate(), func(s *S) **Value { return &s.Effort }, "The reasoning effort, in place of the role's."),
		field("parallel", template("boolean"), func(s *S) **Value { return &s.Parallel }, "Whether the agents work at once and not in turn."),
		field("workers_required", count, func(s *S) **Value { return &s.WorkersRequired }, "How many agents or items must succeed. By default all."),
		field("permissionOverrides", overrides(), func(s *S) **Overrides { return &s.Overrides }, "Changes to what the agents may do."),
		field("session", session, func(s *S) *bool { return &s.ContinueSession }, "Whether each visit starts a fresh conversation (the default) or continues the last."),
		field("tentative", template("boolean"), func(s *S) **Value { return &s.Tentative }, "Whether the agent's work stays in the tree only if the stage's gates pass."),

		field("gates", gateUses(), func(s *S) *[]GateUse { return &s.Gates }, "Gates that check the stage's work or, alone, the tree."),
		field("set", entries(), func(s *S) *[]Entry { return &s.Set }, "Values to compute. They become the stage's output."),
		field("ask", textTemplate(), func(s *S) **Value { return &s.Ask }, "A question that waits for a person."),
		field("choices", listTemplate(), func(s *S) **Value { return &s.Choices }, "The answers that the person may pick."),
		field("wait", duration, func(s *S) **Value { return &s.Wait }, "How long to sleep, such as 10m."),
		field("workflow", text(), func(s *S) *Text { return &s.Workflow }, "Another workflow to run."),
		field("with", entries(), func(s *S) *[]Entry { return &s.With }, "That workflow's params."),
		field("intake", intake, func(s *S) **IntakeUse { return &s.Intake }, "Lists and claims the work items that are not yet done or claimed."),
		field("github", action(), func(s *S) **Request { return &s.GitHub }, "One action on GitHub."),
		field("tasks", taskAction(), func(s *S) **Request { return &s.Tasks }, "One action on the project's tasks."),

		field("forEach", itemsExpression(), func(s *S) *Text { return &s.ForEach }, "An expression that gives a list. The stage runs once for each item."),
		field("concurrency", count, func(s *S) **Value { return &s.Concurrency }, "How many items run at a time. By default maxWorkers."),
		field("output", data(), func(s *S) **Value { return &s.Output }, "The schema that the reply or stdout must meet: the short form, or JSON Schema under schema."),
		field("retries", count, func(s *S) **Value { return &s.Retries }, "Further attempts within a visit. By default 0."),
		field("timeout", duration, func(s *S) **Value { return &s.Timeout }, "The limit on one attempt, such as 90s."),
		field("idleTimeout", duration, func(s *S) **Value { return &s.IdleTimeout }, "The limit on silence within an attempt."),
		field("always", boolean(), func(s *S) *bool { return &s.Always }, "Run even if what it waits for failed, and despite a jump or end."),
		field("once", boolean(), func(s *S) *bool { return &s.Once }, "Never repeat it unasked after a crash."),
		field("artifact", textTemplate(), func(s *S) **Value { return &s.Artifact }, "A file name under which the stage's text is saved with the run."),
		field("mayEdit", listTemplate(), func(s *S) **Value { return &s.MayEdit }, "Globs of protected files that it may change."),
		field("mayAdd", listTemplate(), func(s *S) **Value { return &s.MayAdd }, "Globs of protected files that it may create."),
	}
}

func textOrAbsent(v *Value) *Value {
	if v == nil {
		return nil
	}
	return v.asText()
}

// itemsExpression is text, with the cure for a list that YAML took for its own.
func itemsExpression() form[Text] {
	return form[Text]{func(r *reader, e Entry) Text {
		if e.Value.IsList {
			r.Errorf(e.Value.Pos, `%q is an expression, so put a list in quotes, as in '["a", "b"]'`, e.Key.Value)
			return Text{}
		}
		return r.text(e)
	}, scalarSchema}
}
