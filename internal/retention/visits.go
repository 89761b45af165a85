package retention

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// pastVisits returns the files and folders under dir that are named for a visit which a later one of its stage has followed.
// That visit is over, and neither resuming nor forking reads what it printed.
func pastVisits(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // a run that has printed nothing has none
	latest := map[string]int{}
	for _, e := range entries {
		stage, visit := visitOf(e.Name())
		latest[stage] = max(latest[stage], visit)
	}
	for _, e := range entries {
		if stage, visit := visitOf(e.Name()); visit < latest[stage] {
			paths = append(paths, filepath.Join(dir, e.Name()))
		} else if e.IsDir() {
			paths = append(paths, pastVisits(filepath.Join(dir, e.Name()))...)
		}
	}
	return paths
}

// visitOf reads a name that begins with one part of a step's address, as in fix@3[0]#2.log.
func visitOf(name string) (stage string, visit int) {
	if end := strings.IndexAny(name, "[#."); end >= 0 {
		name = name[:end]
	}
	stage, number, _ := strings.Cut(name, "@")
	visit, _ = strconv.Atoi(number) // the first has none
	return stage, visit
}
