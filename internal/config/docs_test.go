package config

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// TestDocsAreCurrent compares the manual's tables with the ones here. UPDATE_DOCS=1 rewrites them.
func TestDocsAreCurrent(t *testing.T) {
	const path = "../../docs/configuration.md"
	old, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	page := string(old)
	for name, table := range map[string]string{"settings": settingsTable(), "absences": absencesTable()} {
		begin, end := "<!-- generated: "+name+" -->\n", "<!-- end -->\n"
		before, rest, found := strings.Cut(page, begin)
		_, after, closed := strings.Cut(rest, end)
		if !found || !closed {
			t.Fatalf("%s has no place for the %s", path, name)
		}
		page = before + begin + table + "\n" + end + after
	}
	if os.Getenv("UPDATE_DOCS") != "" {
		if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if page != string(old) {
		t.Error("docs/configuration.md is stale; run UPDATE_DOCS=1 go test ./internal/config")
	}
}

// code sets each of some words as code, after a lead.
func code(lead, words string) string {
	var list []string
	for word := range strings.FieldsSeq(strings.ReplaceAll(words, prefix, "_")) {
		list = append(list, "`"+lead+word+"`")
	}
	return strings.Join(list, ", ")
}

func settingsTable() string {
	var table strings.Builder
	table.WriteString("| Flag | Variable | Key | Default | Meaning | Notes |\n|---|---|---|---|---|---|\n")
	for _, s := range Settings {
		flag := s.Flag
		if flag != "" && s.Negatable() {
			flag = "[no-]" + flag
		}
		if flag != "" {
			flag = "`--" + strings.TrimSpace(flag+" "+s.Value) + "`"
		}
		var notes []string
		if s.Strict {
			notes = append(notes, "strict")
		}
		if s.Kept {
			notes = append(notes, "kept")
		}
		fmt.Fprintf(&table, "| %s | %s | %s | %s | %s | %s |\n", strings.TrimSpace(code("-", s.Short)+" "+flag),
			code("", s.Env+" "+s.OverEnv), code("", s.Key), code("", s.Default), s.Help, strings.Join(notes, ", "))
	}
	return table.String()
}

func absencesTable() string {
	var table strings.Builder
	table.WriteString("| Flags and commands | Variables | Keys | Why |\n|---|---|---|---|\n")
	for _, a := range Absences {
		fmt.Fprintf(&table, "| %s | %s | %s | %s |\n", strings.Trim(code("--", a.Flags)+", "+code("/", a.Commands), ", "), code("_", a.Env), code("", a.Keys), a.Why)
	}
	return table.String()
}
