package update

import (
	"archive/zip"
	"bytes"
	"testing"
)

func TestNewer(t *testing.T) {
	for current, want := range map[string]bool{"1.9.0": true, "1.10.0": false, "1.10.0-rc.1": true, "2.0.0": false, "devel": true} {
		if got, err := Newer("1.10.0", current); got != want || err != nil {
			t.Errorf("1.10.0 after %s: %v, %v", current, got, err)
		}
	}
	if _, err := Newer("nightly", "1.0.0"); err == nil {
		t.Error("nightly was taken for a version")
	}
}

func TestZip(t *testing.T) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	f, _ := w.Create("fleet.exe")
	_, _ = f.Write([]byte("program"))
	_ = w.Close()
	if got, err := extract("a.zip", archive.Bytes(), "fleet.exe"); err != nil || string(got[0]) != "program" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := extract("a.zip", archive.Bytes(), "fleet.exe", "fleet-temporal.exe"); err == nil {
		t.Error("a missing program was not noticed")
	}
}
