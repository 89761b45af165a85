package definitions_test

import (
	"io/fs"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/fleet/fleet/bundled"
	"github.com/fleet/fleet/definitions"
)

func validate(t *testing.T, kind definitions.Kind, source string) error {
	t.Helper()
	schema := definitions.JSONSchema(kind)
	if kind == definitions.KindTest {
		schema = definitions.TestSchema()
	}
	resolved, err := schema.Resolve(nil)
	var data any
	if err == nil {
		err = yaml.Unmarshal([]byte(source), &data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return resolved.Validate(data)
}

func TestEveryBundledFileMeetsItsSchema(t *testing.T) {
	paths, err := fs.Glob(bundled.FS, "*/*.*.*")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files: %v", err)
	}
	for _, path := range paths {
		text, _ := fs.ReadFile(bundled.FS, path)
		head, _, _ := strings.Cut(string(text), "\n---\n")
		if err := validate(t, definitions.Kind(strings.Split(path, ".")[1]), head); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestTheTestSchemaAgreesWithTheParser(t *testing.T) {
	for keys, valid := range map[string]bool{
		`expect: { refused: true }, x-note: free`:                                                      true,
		`expect: { stages: { a: skipped, b: { output: { lacks: x } } }, prompts: { a: [x, y] } }`:      true,
		`expect: { reason: gate }, stubs: { a: { items: [{ gates: [{}] }, { stubs: { b: [{}] } }] } }`: true,
		`expect: { reason: gate }, stubs: { a: [{ items: [{ okay: true }] }] }`:                        false,
		`expect: { visits: { a: two } }`:                                                               false,
		`expect: { status: green }`:                                                                    false,
		`run: { branch: main }`:                                                                        false,
	} {
		source := "cases: [{ name: it, " + keys + " }]"
		err, problems := validate(t, definitions.KindTest, source), definitions.ParseTest("w.test.yaml", source).Problems
		if (err == nil) != valid || (problems == nil) != valid {
			t.Errorf("%s\nschema: %v\nparser: %v", source, err, problems)
		}
	}
}
