package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/fleet/fleet/internal/proc"
)

// leastABI is the first version of Landlock that lets files move between
// folders, as builds need, and also controls truncation.
const leastABI = 3

func status() (enforced bool, detail string) {
	switch abi, err := ll.LandlockGetABIVersion(); {
	case err != nil:
		return false, fmt.Sprintf("this kernel offers no Landlock (%v)", err)
	case abi < leastABI:
		return false, fmt.Sprintf("this kernel has Landlock ABI %d, and fleet needs %d (Linux 6.2)", abi, leastABI)
	default:
		return true, fmt.Sprintf("Landlock ABI %d", abi)
	}
}

// The rights that Landlock is asked to control. Reading is among them only if something is hidden.
const (
	fileRights   = ll.AccessFSWriteFile | ll.AccessFSTruncate
	deviceRights = ll.AccessFSMakeChar | ll.AccessFSMakeBlock // never granted: a new node could open a disk
	folderRights = fileRights | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSRefer |
		ll.AccessFSMakeDir | ll.AccessFSMakeReg | ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeSym
)

// launch takes the writable paths, hideArgument, the hidden ones, "--", and the program to become.
func launch(args []string) {
	hide, end := slices.Index(args, hideArgument), slices.Index(args, "--")
	if hide < 0 || end < hide || end == len(args)-1 {
		return
	}
	runtime.LockOSThread() // capabilities belong to a thread
	proc.Exec(args[end+1:], func() error {
		if err := restrict(args[:hide], args[hide+1:end]); err != nil {
			return fmt.Errorf("confining it failed (--no-sandbox does without): %w", err)
		}
		return nil
	})
}

func restrict(writable, hidden []string) error {
	var rules []landlock.Rule
	var read landlock.AccessFSSet
	if len(hidden) > 0 {
		read = ll.AccessFSReadFile
		rules = append(rules, landlock.PathAccess(read, allBut(hidden)...).IgnoreIfMissing())
	}
	for _, path := range writable {
		// The paths were free of links when they were chosen. One that has become a link may lead anywhere.
		info, err := os.Stat(path)
		if target, _ := filepath.EvalSymlinks(path); err != nil || target != path {
			continue
		}
		rights := landlock.AccessFSSet(fileRights)
		if info.IsDir() {
			rights = folderRights
		}
		rules = append(rules, landlock.PathAccess(rights|read, path).IgnoreIfMissing())
	}
	if err := dropCapabilities(); err != nil {
		return err
	}
	return landlock.Config{HandledAccessFS: folderRights | deviceRights | read}.RestrictPaths(rules...)
}

// allBut returns the trees that hold every file except some: the neighbours of each, and of the folders above it.
func allBut(hidden []string) (trees []string) {
	var above []string
	for _, path := range hidden {
		for ; path != filepath.Dir(path); path = filepath.Dir(path) {
			above = append(above, filepath.Dir(path))
		}
	}
	for _, dir := range sorted(above) {
		neighbours, _ := os.ReadDir(dir) // what cannot be listed is not granted
		for _, neighbour := range neighbours {
			tree := filepath.Join(dir, neighbour.Name())
			if info, err := os.Lstat(tree); err == nil && info.Mode()&os.ModeSymlink == 0 && !holdsAny(tree, hidden) && !withinAny(hidden, tree) {
				trees = append(trees, tree)
			}
		}
	}
	return trees
}

// dropCapabilities gives up those with which root could read the environment of
// a process outside the sandbox. Under Landlock, no exec brings them back.
func dropCapabilities() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return os.NewSyscallError("capget", err)
	}
	for _, capability := range []int{unix.CAP_SYS_ADMIN, unix.CAP_PERFMON} {
		set, bit := &sets[capability/32], uint32(1)<<(capability%32)
		set.Effective, set.Permitted, set.Inheritable = set.Effective&^bit, set.Permitted&^bit, set.Inheritable&^bit
	}
	return os.NewSyscallError("capset", unix.Capset(&header, &sets[0]))
}
