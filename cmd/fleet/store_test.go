package main

import (
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleet/fleet/internal/runs"
)

// madeIn is where the stores of testdata/store were written.
const madeIn = "/tmp/fleet-v1"

// TestReleasedStore opens what an earlier release wrote, and carries its unfinished runs on.
// Showing a run compiles its frozen definitions, among which is each workflow that the release bundled.
func TestReleasedStore(t *testing.T) {
	t.Parallel()
	v, root := unpackStore(t, "../../testdata/store/format-1.tar.gz")
	moved := strings.NewReplacer(madeIn, root)
	printed, _ := filepath.Glob(filepath.Join(root, "printed", "*.json"))
	if len(printed) != 2+2*26 {
		t.Fatalf("the archive has %d answers", len(printed))
	}
	for _, file := range printed {
		args := append(strings.Split(strings.TrimSuffix(filepath.Base(file), ".json"), "-"), "--json")
		if args[0] == "runs" {
			args = append(args, "--all")
		}
		then, err := os.ReadFile(file)
		v.check(err)
		var want, got any
		v.check(json.Unmarshal([]byte(moved.Replace(string(then))), &want))
		v.check(json.Unmarshal([]byte(moved.Replace(v.fleet(args...).expect(0).stdout)), &got))
		if difference := lacks(got, want); difference != "" {
			t.Errorf("fleet %s differs at %s", strings.Join(args, " "), difference)
		}
	}

	var listed []runs.Listing
	v.check(json.Unmarshal([]byte(v.fleet("runs", "--json").expect(0).stdout), &listed))
	draining, killed, asking := listed[0].Run, listed[2].Run, listed[3].Run
	v.fleet("gc", "--older-than=0").expect(0)
	writeFile(t, filepath.Join(v.dir, "mended"), "")
	const rest = "work b\nbefore c\nwork c\nlast\n"
	for _, c := range []struct{ command, outputs, trace string }{
		{"resume " + killed, "map[greeting:hello parts:[work a work b work c] size:100000]", rest},
		{"approve " + asking + " --choice=quickly", "map[greeting:hello parts:[work a work bquickly work c] size:100000]", rest},
		{"approve " + draining, "map[]", "item 2\nitem 3\n"},
	} {
		report := v.fleet(strings.Fields(c.command + " --json")...).expect(0).report()
		if trace := v.shell(v.dir, "cat trace; rm trace"); fmt.Sprint(report.Outputs) != c.outputs || trace != c.trace {
			t.Errorf("fleet %s gave %v, and ran %q", c.command, report.Outputs, trace)
		}
	}
	if items := v.fleet("items").expect(0).stdout; strings.Count(items, " done ") != 3 {
		t.Errorf("the items are:\n%s", items)
	}
}

// TestReleasedRunHasNoBudgetOnItsCalls gives the workflow that a stored run calls a budget that no call could keep.
func TestReleasedRunHasNoBudgetOnItsCalls(t *testing.T) {
	t.Parallel()
	v, _ := unpackStore(t, "../../testdata/store/format-1.tar.gz")
	db, err := sql.Open("sqlite", filepath.Join(v.home, "fleet.db"))
	v.check(err)
	var killed, files string
	v.check(db.QueryRow("SELECT id, files FROM runs JOIN definitions ON hash = header ->> 'definitions' WHERE status = 'running'").Scan(&killed, &files))
	before, after, found := strings.Cut(files, "params: { name:")
	if !found {
		t.Fatal("the run does not call the workflow part")
	}
	edited := []byte(before + `budget: { time: 1ms }\nparams: { name:` + after)
	_, err = db.Exec(`INSERT INTO definitions VALUES (?1, ?2); UPDATE runs SET header = json_set(header, '$.definitions', ?1) WHERE status = 'running'`,
		fmt.Sprintf("%x", sha256.Sum256(edited)), edited)
	v.check(err)
	v.check(db.Close())
	v.fleet("resume", killed).expect(0)
}

// unpackStore changes nothing in a store but where its workspaces are.
func unpackStore(t *testing.T, archive string) (v *victim, root string) {
	v = newVictim(t, pathWithoutAgents(t))
	root, err := filepath.EvalSymlinks(t.TempDir())
	v.check(err)
	v.check(v.command("tar", "-xzf", absolute(t, archive), "--no-same-owner", "-C", root).Run())
	v.dir = filepath.Join(root, "project")
	v.moveHome(filepath.Join(root, "home"))
	db, err := sql.Open("sqlite", filepath.Join(v.home, "fleet.db"))
	v.check(err)
	defer db.Close()
	_, err = db.Exec(`UPDATE runs SET project = replace(project, ?1, ?2), header = replace(header, ?1, ?2);
		UPDATE items SET project = replace(project, ?1, ?2)`, madeIn, root)
	v.check(err)
	return v, root
}

func absolute(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// lacks says where got differs from want. Objects may have gained fields.
func lacks(got, want any) string {
	switch want := want.(type) {
	case map[string]any:
		if got, ok := got.(map[string]any); ok {
			for key := range want {
				if difference := lacks(got[key], want[key]); difference != "" {
					return "." + key + difference
				}
			}
			return ""
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i, item := range want {
				if difference := lacks(got[i], item); difference != "" {
					return fmt.Sprintf("[%d]%s", i, difference)
				}
			}
			return ""
		}
	default:
		if got == want {
			return ""
		}
	}
	return fmt.Sprintf(": %.200v, which was %.200v", got, want)
}
