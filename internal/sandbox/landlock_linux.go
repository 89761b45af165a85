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

// The rights that Landlock is asked to control. Reading and running are left alone.
const (
	fileRights   = ll.AccessFSWriteFile | ll.AccessFSTruncate
	deviceRights = ll.AccessFSMakeChar | ll.AccessFSMakeBlock // never granted: a new node could open a disk
	folderRights = fileRights | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSRefer |
		ll.AccessFSMakeDir | ll.AccessFSMakeReg | ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeSym
)

// launch takes the writable paths, "--", and the program to become.
func launch(args []string) {
	end := slices.Index(args, "--")
	if end < 0 || end == len(args)-1 {
		return
	}
	runtime.LockOSThread() // capabilities belong to a thread
	proc.Exec(args[end+1:], func() error {
		if err := restrict(args[:end]); err != nil {
			return fmt.Errorf("confining it failed (--no-sandbox does without): %w", err)
		}
		return nil
	})
}

func restrict(writable []string) error {
	var rules []landlock.Rule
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
		rules = append(rules, landlock.PathAccess(rights, path).IgnoreIfMissing())
	}
	if err := dropCapabilities(); err != nil {
		return err
	}
	return landlock.Config{HandledAccessFS: folderRights | deviceRights}.RestrictPaths(rules...)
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
