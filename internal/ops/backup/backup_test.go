package backup

import (
	"os"
	"runtime"
	"testing"
)

// A file system without modes, such as FAT, shows every folder as open.
func TestAFolderThatOthersCanOpenIsRefused(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	for mode, private := range map[os.FileMode]bool{0o700: true, 0o750: false, 0o755: false} {
		dir := t.TempDir()
		if err := os.Chmod(dir, mode); err != nil {
			t.Fatal(err)
		}
		if err := checkPrivate(dir); (err == nil) != private {
			t.Errorf("mode %o: %v", mode, err)
		}
	}
}
