package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// smallDisk names the tmpfs that a test was started again with.
const smallDisk = "FLEET_TEST_SMALL_DISK"

// TestEnduranceOfAFullDisk leaves fleet's home a random amount of room, again and again. It runs
// itself in a mount namespace of its own, with a small tmpfs.
func TestEnduranceOfAFullDisk(t *testing.T) {
	t.Parallel()
	disk := os.Getenv(smallDisk)
	if disk == "" {
		onSmallDisk(t)
		return
	}
	path, random, filler := pathWithoutAgents(t), rand.New(rand.NewPCG(*endureSeed, 0)), filepath.Join(disk, "spare", "filler")
	writeFile(t, filler, "")
	leave := func(kib int) {
		_ = os.WriteFile(filler, make([]byte, 4<<20), 0o600) // as much as fits
		if info, err := os.Stat(filler); err != nil || os.Truncate(filler, max(0, info.Size()-int64(kib)<<10)) != nil {
			t.Fatal("cannot fill the disk")
		}
	}
	fresh := func() *victim {
		v := newVictim(t, path)
		v.moveHome(filepath.Join(disk, "home"))
		v.check(os.RemoveAll(v.home))
		v.check(os.RemoveAll(filler))
		return v
	}
	for stops := 0; stops < size(2, 10, 150); {
		r := newRelay(fresh())
		leave(random.IntN(200))
		r.finish(func(p *process) {
			if p.wait().code == 1 {
				stops++
				p.checkSays("disk", "no space left on device")
			}
			leave(random.IntN(400))
		})
	}

	// What could not be put back for lack of room is put back on resuming.
	v := fresh().with("endurance/filling").inRepository()
	v.env = append(v.env, "SPARE="+filepath.Dir(filler), "FLEET_SANDBOX_WRITABLE="+v.records+":"+filepath.Dir(filler))
	v.fleet("run", "filling", "--json").expect(1).checkSays("disk")
	v.fleet("resume", "last", "--json").expect(1).checkSays("disk", "no space left on device")
	v.check(os.Remove(filler))
	if reverted := v.fleet("resume", "last", "--json").expect(0).report().Reverted; len(reverted) != 1 {
		t.Errorf("these were put back: %v", reverted)
	}

	calm := newVictim(t, path).with("resume/killed").inRepository().fleet("run", "outer", "--json").expect(0)
	for range size(0, 1, 25) {
		v := fresh().with("resume/killed").inRepository()
		leave(100 + random.IntN(500))
		p := v.fleet("run", "outer", "--json").expect(0, 1)
		if v.check(os.Remove(filler)); p.code == 1 {
			p.checkSays("disk", "no space left on device")
			p = v.fleet(v.lastOr("outer")...).expect(0)
		}
		v.checkSameResult(p, calm)
	}
}

func onSmallDisk(t *testing.T) {
	const mount = `mount -t tmpfs -o size=4m tmpfs "$` + smallDisk + `" && exec "$@"`
	env := append(os.Environ(), smallDisk+"="+t.TempDir())
	inside := func(argv ...string) ([]byte, error) {
		cmd := exec.Command("unshare", append([]string{"--map-root-user", "--mount", "sh", "-c", mount, "sh"}, argv...)...)
		cmd.Env = env
		return cmd.CombinedOutput()
	}
	if out, err := inside("true"); err != nil {
		t.Skipf("no tmpfs can be mounted here, so only the limit on a file's size is tested: %v: %s", err, out)
	}
	self, _ := os.Executable()
	out, err := inside(self, "-test.run=^"+t.Name()+"$", fmt.Sprint("-test.short=", testing.Short()), fmt.Sprint("-endure=", *endure), fmt.Sprint("-endure.seed=", *endureSeed))
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

// TestEnduranceOfAFileLimit has writes fail by RLIMIT_FSIZE, which needs no privilege.
func TestEnduranceOfAFileLimit(t *testing.T) {
	t.Parallel()
	path, random := pathWithoutAgents(t), rand.New(rand.NewPCG(*endureSeed, 0))
	for stops := 0; stops < size(1, 4, 50); {
		r := newRelay(newVictim(t, path))
		most := 100 // in KiB. It grows, as the database does
		limit := func() {
			most += 30
			r.prefix = []string{"bash", "-c", fmt.Sprintf(`ulimit -f %d; exec "$@"`, 1+random.IntN(most)), "bash"}
		}
		limit()
		r.finish(func(p *process) {
			if limit(); p.wait().code == 1 {
				stops++
				p.checkSays("disk", "file too large")
			}
		})
	}
}

// checkSays sees that fleet's error has one of some texts, and that it printed no result.
func (p *process) checkSays(texts ...string) {
	p.v.Helper()
	_, message, _ := strings.Cut("\n"+p.stderr, "\nfleet: ")
	for _, text := range texts {
		if strings.Contains(strings.ToLower(message), text) && p.stdout == "" {
			return
		}
	}
	p.v.Errorf("%v does not say one of %q:\n%s\n%s", p.cmd.Args, texts, p.stderr, p.stdout)
}

// TestEnduranceOfDamage harms the database of a run that waits. Approving it
// must give a clear error, or else do exactly what is left of the run.
func TestEnduranceOfDamage(t *testing.T) {
	t.Parallel()
	r, random := newRelay(newVictim(t, pathWithoutAgents(t))), rand.New(rand.NewPCG(*endureSeed, 0))
	args := []string{"run", "relay", "--json"}
	for range 3 {
		args = r.approval(r.fleet(args...).expect(8).report().Waiting[0].Stage)
	}
	database, trace := filepath.Join(r.home, "fleet.db"), filepath.Join(r.records, "trace")
	sound, err := os.ReadFile(database)
	r.check(err)
	soFar, noticed := strings.Join(r.recorded("trace"), "\n")+"\n", 0
	harms := []func([]byte) []byte{
		func(db []byte) []byte { return bytes.ReplaceAll(db, []byte("<bottom@2="), []byte("<bottom@3=")) },
		func(db []byte) []byte { return db[:1+random.IntN(len(db)-1)] },
		func(db []byte) []byte { clear(db[random.IntN(len(db)/4096)*4096:][:4096]); return db },
		func(db []byte) []byte { copy(db, "not a database at all"); return db },
		func(db []byte) []byte {
			for range 10 {
				db[random.IntN(len(db))] ^= 1 << random.IntN(8)
			}
			return db
		},
	}
	trials := size(5, 20, 500)
	for i := range trials {
		r.shell(r.home, "rm -f fleet.db*")
		writeFile(t, database, string(harms[i%len(harms)](bytes.Clone(sound))))
		writeFile(t, trace, soFar)
		if p := r.fleet(args...).expect(0, 1, 2); p.code == 0 {
			r.judge(fmt.Sprint(p.report().Outputs["token"]), 0)
		} else {
			noticed++
			p.checkSays("damaged", "fleet.db", "has no runs", "is gone") // the last two if a path was altered
		}
	}
	t.Logf("%d of %d harms gave an error; the others touched nothing that was needed", noticed, trials)
}
